"""Query Slurm for its jobs, and for the devices and processes that each job has on this node."""

from __future__ import annotations

import re
from collections import Counter
from typing import NamedTuple

from ...hardware.topology import cpu_set
from ...slurm import job_rows, syntax
from ...slurm.install import Install
from .node import Node

FIELDS = (*job_rows.FIELDS, "StartTime", "TimeLeft", "Reason", "PriorityLong", "Comment", "Name")


class Job(NamedTuple):
    id: int
    user: str
    name: str
    partition: str
    state: str
    nodes: tuple[str, ...]  # the allocated nodes, or for a pending job the nodes that it requires
    start: int
    minutes_left: int | None
    reason: str
    priority: int
    comment: str
    gpus: int
    shards: int
    memory_mib: int  # on each of its nodes

    @property
    def is_placeholder(self) -> bool:
        return job_rows.is_placeholder(self.user, self.name)

    @property
    def is_waiting(self) -> bool:
        return self.state == "PENDING"

    @property
    def is_gpu_job(self) -> bool:
        """Whether this is a user's job that requests GPUs or shards."""
        return bool(self.gpus or self.shards) and not self.is_placeholder

    @property
    def run(self) -> tuple[int, int]:
        """Identify one run of the job. The id alone is not enough, because a requeued job keeps it."""
        return self.id, self.start


class Allocation(NamedTuple):
    """The devices and shards that a job holds on this node, by Slurm's device index."""

    devices: list[int]
    shards: dict[int, int]


def describe(job: str, row: dict[str, str]) -> Job:
    asked = job_rows.describe([job], row)
    return Job(
        id=int(job),
        user=asked["user"],
        name=row["Name"],
        partition=row["Partition"],
        state=row["State"],
        nodes=tuple(asked["nodes"]),
        start=int(row["StartTime"]) if row["StartTime"].isdigit() else 0,
        minutes_left=syntax.minutes(row["TimeLeft"]),
        reason=row["Reason"],
        priority=int(row["PriorityLong"]),
        comment=row["Comment"],
        gpus=asked["gres"].get("gpu", 0),
        shards=asked["gres"].get("shard", 0),
        memory_mib=asked["memory_mib"] // max(1, asked["node_count"]),
    )


def listed(slurm: Install, *options: str) -> list[Job] | None:
    """Return the jobs that are pending or hold resources, or None if slurmctld does not answer."""
    rows = job_rows.read(slurm, FIELDS, "--states=PENDING,CONFIGURING,RUNNING,SUSPENDED,STOPPED", *options)
    return None if rows is None else [describe(job, dict(zip(FIELDS, row))) for job, *row in rows]


def running_on(node: Node, jobs: list[Job]) -> list[Job]:
    return [job for job in jobs if not job.is_waiting and node.name in job.nodes]


def parse_allocation(shown: str, job: Job, node: Node) -> Allocation:
    """Read `scontrol --details show job`, which lists all elements of an array if it is given the array's id."""
    record = f"\n{shown.replace(f'JobName={job.name}', '')}".partition(f"\nJobId={job.id} ")[2]
    lines = re.findall(r"^ +Nodes=(\S+) .* GRES=(\S*)", record.partition("MinCPUsNode=")[0], re.MULTILINE)
    own = next((gres for names, gres in lines if node.name in syntax.host_list(names)), "")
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
            shown = node.slurm.run("scontrol", "--details", "show", "job", str(job.id), seconds=20)
            if shown.ok:
                self.known[job.run] = parse_allocation(shown.stdout, job, node)
        return {job: self.known[job.run] for job in running if job.run in self.known}


def job_of_each_process(node: Node) -> dict[int, int]:
    shown = node.slurm.run("scontrol", "listpids", seconds=10, node=node.name).stdout
    return {int(pid): int(job) for pid, job in re.findall(r"^(\d+) +(\d+) ", shown, re.MULTILINE)}
