"""The transfer and the sum of exchange.c, through mpi4py. GPU buffers are handed over as CuPy and PyTorch do it."""

from __future__ import annotations

import ctypes
import os
import sys
from array import array
from pathlib import Path
from typing import Any

COUNT = 1 << 20
BYTES = ctypes.c_size_t(4 * COUNT)


class NoGpuError(Exception):
    pass


class Driver:
    def __init__(self) -> None:
        try:
            self.library = ctypes.CDLL("libcuda.so.1")
        except OSError as error:
            raise NoGpuError("nodriver") from error
        local = int(os.environ.get("OMPI_COMM_WORLD_LOCAL_RANK", os.environ.get("SLURM_LOCALID", "0")))
        count, device, context = ctypes.c_int(), ctypes.c_int(), ctypes.c_void_p()
        self.call("cuInit", 0)
        self.call("cuDeviceGetCount", ctypes.byref(count))
        self.call("cuDeviceGet", ctypes.byref(device), local % max(count.value, 1))
        self.call("cuDevicePrimaryCtxRetain", ctypes.byref(context), device)
        self.call("cuCtxSetCurrent", context)

    def call(self, name: str, *arguments: object) -> None:
        error = getattr(self.library, name)(*arguments)
        if error:
            raise NoGpuError(f"cuda{error}")


class GpuBuffer:
    def __init__(self, driver: Driver) -> None:
        self.driver, self.address = driver, ctypes.c_void_p()
        driver.call("cuMemAlloc_v2", ctypes.byref(self.address), BYTES)
        self.__cuda_array_interface__ = {
            "shape": (COUNT,),
            "typestr": "<i4",
            "data": (self.address.value, False),
            "version": 2,
        }

    def fill(self, values: array[int]) -> None:
        self.driver.call("cuMemcpyHtoD_v2", self.address, ctypes.c_void_p(values.buffer_info()[0]), BYTES)
        self.driver.call("cuCtxSynchronize")

    def read(self) -> array[int]:
        values = array("i", bytes(BYTES.value))
        self.driver.call("cuMemcpyDtoH_v2", ctypes.c_void_p(values.buffer_info()[0]), self.address, BYTES)
        return values


def multiples(factor: int) -> array[int]:
    return array("i", range(factor, factor * COUNT + 1, factor))


def exchange(world: Any, sent: Any, received: Any) -> str:
    def holds(factor: int) -> bool:
        return bool((received.read() if isinstance(received, GpuBuffer) else received) == multiples(factor))

    peer = 1 - world.rank
    world.Sendrecv(sent, peer, recvbuf=received, source=peer)
    swapped = holds(peer + 1)
    world.Allreduce(sent, received)
    return "ok" if swapped and holds(3) else "wrong"


def main() -> None:
    buffers, host, gpu = [], "skipped", "peer"
    try:
        driver = Driver()
        buffers = [GpuBuffer(driver), GpuBuffer(driver)]
    except NoGpuError as reason:
        gpu = str(reason)

    # The import starts MPI, which looks for the rank's CUDA context.
    from mpi4py import MPI

    world = MPI.COMM_WORLD
    both_ready = all(world.allgather(bool(buffers)))
    if world.size == 2:
        host = exchange(world, multiples(world.rank + 1), array("i", bytes(BYTES.value)))
        if both_ready:
            buffers[0].fill(multiples(world.rank + 1))
            gpu = exchange(world, *buffers)
    mapped = {line.split(None, 5)[-1] for line in Path("/proc/self/maps").read_text().splitlines()}
    library = " and ".join(sorted(path for path in mapped if "/libmpi.so" in path))
    sys.stdout.write(f"proof rank={world.rank} size={world.size} host={host} gpu={gpu} library={library}\n")


if __name__ == "__main__":
    main()
