"""Find what uses a GPU outside Slurm. The sampler, the check at a job's start and the report share this rule."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple, TypedDict

from .. import text
from ..system import files
from .readings import GpuProcess, Reading

# A desktop may have this much of a GPU's memory, but no more than a quarter.
DESKTOP_MIB = 2048
# The server of NVIDIA's Multi-Process Service holds a little memory while it waits for clients.
MPS_SERVER = "nvidia-cuda-mps"


class Outsider(TypedDict):
    """A process that computes on a GPU and belongs to no job. Its command line is never read."""

    pid: int
    user: str
    name: str
    memory_used_mib: int


class Occupants(NamedTuple):
    processes: list[Outsider]
    unowned_mib: int  # memory that belongs to no job and to no process that is visible here
    instances: set[tuple[int | None, int | None]]  # the MIG devices on which the processes run

    def describe(self) -> str:
        """Say what uses the GPU, or return an empty string if it is empty."""
        named = [
            f"{each['user']}'s process {each['pid']} ({each['name']}) has {text.gib(each['memory_used_mib'])} GiB"
            for each in self.processes
        ]
        unowned = [f"{text.gib(self.unowned_mib)} GiB belong to no job and no visible process"] * bool(self.unowned_mib)
        return text.printable("; ".join([*named, *unowned]))


def outsider(found: GpuProcess) -> Outsider | None:
    """Describe a process that belongs to no job.

    Return None if it is not visible here. In a container, for example, the driver reports the host's process ids.
    """
    folder = f"/proc/{found.pid}"
    name = files.read_stripped(f"{folder}/comm")
    if found.pid <= 1 or not name:
        return None
    try:
        user = files.owner(folder)
    except OSError:
        return None
    return Outsider(pid=found.pid, user=user, name=name, memory_used_mib=found.memory_mib)


def find(reading: Reading, of_jobs: Collection[int], has_job: bool, is_divided: bool = False) -> Occupants:
    """`of_jobs` has the ids of all jobs' processes on this host, and `has_job` says whether a job works on this GPU.

    Memory without a visible process may be that job's. On a GPU that MIG divides, the driver's total means nothing.
    """
    # If Slurm lists no processes at all, a job's cannot be told from others.
    strangers = [each for each in reading.processes if each.pid not in of_jobs and (of_jobs or not has_job)]
    visible = {each: found for each in strangers if (found := outsider(each))}
    small_mib = min(DESKTOP_MIB, (reading.memory_mib or 4 * DESKTOP_MIB) // 4)
    light = [each for each in visible if each.draws or visible[each]["name"] == MPS_SERVER]
    is_desktop = sum(each.memory_mib for each in light) <= small_mib
    largest = max((each.memory_mib for each in light), default=0)
    counted = [each for each in visible if each not in light or not (is_desktop or each.memory_mib < largest / 4)]
    hidden = [each for each in strangers if each not in visible]
    owned_mib = sum(each.memory_mib for each in reading.processes if each not in hidden)
    unowned_mib = max((reading.memory_used_mib or 0) - owned_mib, sum(each.memory_mib for each in hidden))
    is_unowned = not (has_job or is_divided) and (unowned_mib > small_mib or not all(each.draws for each in hidden))
    return Occupants([visible[each] for each in counted], unowned_mib * is_unowned, {each.instance for each in counted})
