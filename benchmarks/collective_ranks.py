"""What collective_ranks.c does on a GPU, through mpi4py and CuPy. The arguments are the sizes in bytes."""

from __future__ import annotations

import itertools
import os
import statistics
import sys
from collections.abc import Callable
from typing import Any

import cupy

cupy.cuda.Device(int(os.environ["OMPI_COMM_WORLD_LOCAL_RANK"]) % cupy.cuda.runtime.getDeviceCount()).use()
cupy.zeros(1)

from mpi4py import MPI  # noqa: E402

WORLD, RANK = MPI.COMM_WORLD, MPI.COMM_WORLD.rank
CALLS = itertools.count()


def round_trip(sent: Any, received: Any) -> None:
    if RANK == 0:
        WORLD.Send(sent, 1)
    WORLD.Recv(received, 1 - RANK)
    if RANK == 1:
        WORLD.Send(sent, 0)


def timed(call: Callable[[], None]) -> float:
    until = MPI.Wtime() + next(CALLS) * 37 % 300 * 1e-6
    while MPI.Wtime() < until:
        continue
    WORLD.Barrier()
    started = MPI.Wtime()
    call()
    return float(WORLD.allreduce(MPI.Wtime() - started, MPI.MAX))


def median(call: Callable[[], None], size: int) -> float:
    times: list[float] = []
    batch = 8 if size <= 1 << 20 else 1
    while len(times) < 3 or (len(times) < 41 and batch * sum(times) < 0.05):
        times.append(statistics.fmean(timed(call) for _call in range(batch)))
    return statistics.median(times)


def measure(size: int) -> None:
    half, base = size // 8, (cupy.arange(size // 4) % 1021 + 1).astype(cupy.float32)
    sent, received, own = base * (RANK + 1), cupy.empty_like(base), slice(RANK * half, (RANK + 1) * half)
    first_half, own_half = received[:half], sent[own]
    gathered, swapped = cupy.concatenate([base[:half], 2 * base[half:]]), cupy.concatenate([base[own], 2 * base[own]])
    cells: dict[str, tuple[Callable[[], None], Any]] = {
        "Send": (lambda: round_trip(sent, received), base * (2 - RANK)),
        "Allreduce": (lambda: WORLD.Allreduce(sent, received), 3 * base),
        "Allreduce/in-place": (lambda: WORLD.Allreduce(MPI.IN_PLACE, received), 3 * base),
        "Bcast": (lambda: WORLD.Bcast(received), base),
        "Allgather": (lambda: WORLD.Allgather(own_half, received), gathered),
        "Allgather/in-place": (lambda: WORLD.Allgather(MPI.IN_PLACE, received), gathered),
        "Reduce_scatter_block": (lambda: WORLD.Reduce_scatter_block(sent, first_half), 3 * base[own]),
        "Reduce_scatter_block/in-place": (lambda: WORLD.Reduce_scatter_block(MPI.IN_PLACE, received), 3 * base[own]),
        "Alltoall": (lambda: WORLD.Alltoall(sent, received), swapped),
        "Alltoall/in-place": (lambda: WORLD.Alltoall(MPI.IN_PLACE, received), swapped),
    }
    if MPI.get_vendor()[1] < (5, 0, 11):
        del cells["Reduce_scatter_block/in-place"]
    for name, (call, expected) in cells.items():
        is_timed = "/" not in name or name.startswith("Allreduce")
        if not (is_timed or "CHECK_IN_PLACE" in os.environ):
            continue
        received[:] = sent if name.endswith(("in-place", "Bcast")) else 0
        cupy.cuda.Device().synchronize()
        call()
        if not (received[: expected.size] == expected).all():
            sys.stderr.write(f"{name} of {size} bytes is wrong\n")
            WORLD.Abort(1)
        seconds = median(call, size) if is_timed else None
        if seconds and RANK == 0:
            print("cell", name, size, seconds, flush=True)


if __name__ == "__main__":
    for word in sys.argv[1:]:
        measure(int(word))
