"""The devices and shards that each job has on this node."""

from __future__ import annotations

import re
from collections import Counter
from typing import NamedTuple

from ...hardware.topology import cpu_set
from ...slurm.answers import Job
from ...slurm.client import SlurmError
from .node import Node


class Allocation(NamedTuple):
    """The devices and shards that a job holds on this node, by Slurm's device index."""

    devices: list[int]
    shards: dict[int, int]


def parse_allocation(own: str, node: Node) -> Allocation:
    """`own` is the result of `Slurm.allocated_gres`."""
    devices: list[int] = []
    shards: Counter[int] = Counter()
    for kind, count, places in re.findall(r"(gpu|shard)(?::[^:(]+)?:(\d+)\(([^)]*)\)", own):
        indexes = sorted(cpu_set(places[4:])) if re.fullmatch(r"IDX:[-,\d]+", places) else []
        if kind == "gpu":
            devices += indexes
        # Newer releases give the shards on each GPU, as in 0/4,3/4. Older ones name the GPUs.
        elif indexes:
            shards.update({node.whole[at]: int(count) // len(indexes) for at in indexes if at < len(node.whole)})
        else:
            shards.update(dict(zip(node.whole, map(int, re.findall(r"(\d+)/", places)))))
    return Allocation([at for at in devices if at < len(node.devices)], dict(+shards))


class Allocations:
    """A cache of allocations. An allocation does not change while its job runs, so Slurm is asked only once."""

    def __init__(self) -> None:
        self.known: dict[tuple[int, int], Allocation] = {}

    def of(self, node: Node, running: list[Job]) -> dict[Job, Allocation]:
        self.known = {job.run: self.known[job.run] for job in running if job.run in self.known}
        for job in (job for job in running if job.run not in self.known):
            try:
                self.known[job.run] = parse_allocation(node.slurm.allocated_gres(job, node.name), node)
            except SlurmError as error:
                # A job that has just ended holds nothing.
                if "Invalid job id" not in error.output:
                    raise
        return {job: self.known[job.run] for job in running if job.run in self.known}
