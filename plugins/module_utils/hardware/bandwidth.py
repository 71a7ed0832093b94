"""Time copies to, from and between GPUs, and verify the data. Call these functions through `isolated.call`."""

from __future__ import annotations

import ctypes
import os
import statistics
import time
from collections.abc import Callable

from .cuda import Memory

SIZE = 128 << 20
ROUNDS = 9
PATTERN = 1 << 20


def rate(copy: Callable[[], None]) -> float:
    """The median bandwidth in GB/s. The first rounds are slow, while the link leaves power saving."""
    times = []
    for _round in range(ROUNDS):
        start = time.perf_counter()
        copy()
        times.append(time.perf_counter() - start)
    return round(SIZE / statistics.median(times) / 1e9, 1)


def random_data() -> bytes:
    return os.urandom(PATTERN) * (SIZE // PATTERN)


def require_intact(arrived: bytes, sent: bytes) -> None:
    if arrived != sent:
        raise RuntimeError("the data arrived damaged")


def with_host(uuid: str) -> dict[str, list[float]]:
    memory, pinned, data, size = Memory(uuid, SIZE), ctypes.c_void_p(), random_data(), ctypes.c_size_t(SIZE)
    memory.call("cuMemAllocHost_v2", ctypes.byref(pinned), size)
    ctypes.memmove(pinned, data, SIZE)
    up = rate(lambda: memory.call("cuMemcpyHtoD_v2", memory.pointer, pinned, size))
    ctypes.memset(pinned, 0, SIZE)
    down = rate(lambda: memory.call("cuMemcpyDtoH_v2", pinned, memory.pointer, size))
    require_intact(ctypes.string_at(pinned, SIZE), data)
    return {"rates": [up, down]}


def between(sender: str, receiver: str) -> dict[str, list[float]]:
    both, data = f"{sender},{receiver}", random_data()
    target, origin = Memory(both, SIZE, 1), Memory(both, SIZE, 0)
    origin.call("cuCtxEnablePeerAccess", target.context, 0)
    origin.write(data)

    def copy() -> None:
        ends = (target.pointer, target.context, origin.pointer, origin.context)
        origin.call("cuMemcpyPeer", *ends, ctypes.c_size_t(SIZE))
        origin.call("cuCtxSynchronize")

    measured = rate(copy)
    target.call("cuCtxSetCurrent", target.context)
    require_intact(target.read(), data)
    return {"rates": [measured]}
