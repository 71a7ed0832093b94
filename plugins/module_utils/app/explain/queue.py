"""What is free on each node, and the order in which the waiting jobs will get it."""

from __future__ import annotations

import functools
import heapq
import re
import time
from collections import Counter
from collections.abc import Iterable, Sequence

from ...slurm import config, paths, syntax
from ...slurm.answers import Job, Maintenance, NodeState, Request
from ...slurm.config import Config
from ...slurm.model import Line

# Slurm takes a job without a time limit for one that runs for a year.
YEAR = 365 * 86400
# The reasons of the jobs that wait for nothing but free resources.
COMPETING = ("None", "Resources", "Priority", "SchedDefer", "Cleaning", "ReqNodeNotAvail", "Nodes required for job")
# The start is estimated for this many of the first waiting jobs.
ESTIMATED = 1000


@functools.lru_cache(maxsize=1024)
def needs(request: Request) -> Counter[str]:
    """Return what a job takes on each of its nodes: cpu, memory, and kinds such as gpu, gpu:h100 and shard."""
    amounts = {**dict(request.gres), "memory": request.memory_mib, "cpu": request.cpus}
    return Counter({kind: -(-amount // request.node_count) for kind, amount in amounts.items() if amount})


def free_on(node: NodeState) -> Counter[str]:
    """A job's shards must be on one GPU, and a GPU with shards in use cannot be had as a whole."""
    total = syntax.gres_counts(node.gres)
    free = total - syntax.gres_counts(node.held_gres)
    shared = [int(size) - int(held) for held, size in re.findall(r"\b([1-9]\d*)/(\d+)", node.held_gres)]
    free -= Counter({kind: len(shared) for kind in total if kind != "shard"})
    free["shard"] = total["shard"] // total["gpu"] if free["gpu"] else max(shared, default=0)
    free.update({"cpu": node.free_cores * node.threads, "memory": node.free_memory_mib})
    return free


def is_competing(job: Job) -> bool:
    return job.is_waiting and job.reason.startswith(COMPETING) and job.priority > 0 and not job.dependency


class Queue:
    def __init__(
        self, conf: Config, jobs: Sequence[Job], nodes: Sequence[NodeState], reservations: Sequence[Maintenance]
    ) -> None:
        self.now, self.settings, self.nodes, self.reservations = int(time.time()), conf.settings, nodes, reservations
        self.partitions = config.entities(conf.lines, "partitionname")
        self.running = [job for job in jobs if not job.is_waiting]
        tiers = {name: self.tier(name) for name in {job.partition for job in jobs}}
        waiting = (job for job in jobs if job.is_waiting and not job.is_placeholder)
        self.waiting = sorted(waiting, key=lambda job: (-tiers[job.partition], -job.priority, job.id))
        self.competing = list(filter(is_competing, self.waiting))
        bound = re.search(r"bf_min_age_reserve=(\d+)", conf.settings.get("schedulerparameters", ""))
        self.passing_seconds = int(bound[1]) if bound else 0

    def keys_of(self, partitions: str) -> Line:
        return self.partitions.get(partitions.partition(",")[0], {})

    def tier(self, partitions: str) -> int:
        return max(int(self.keys_of(name).get("prioritytier", 1)) for name in partitions.split(","))

    def nodes_of(self, partitions: str) -> list[NodeState]:
        return [node for node in self.nodes if not set(node.partitions).isdisjoint(partitions.split(","))]

    def nodes_for(self, job: Job) -> list[NodeState]:
        """Return the nodes that the job could run on if they were empty and in service."""
        found = self.nodes_of(job.partition)
        if len(job.nodes) >= job.request.node_count:
            found = [node for node in found if node.name in job.nodes]
        if re.fullmatch(r"[-\w.&]+", job.request.features):
            found = [node for node in found if set(job.request.features.split("&")) <= set(node.features)]
        return [node for node in found if all(syntax.gres_counts(node.gres)[kind] for kind, _count in job.request.gres)]

    def running_on(self, nodes: Iterable[NodeState]) -> list[Job]:
        names = {node.name for node in nodes}
        return [job for job in self.running if not names.isdisjoint(job.nodes)]

    def free_for(self, job: Job, node: NodeState) -> Counter[str]:
        """A queue may have only some of a node's CPUs."""
        free, cap = free_on(node), self.keys_of(job.partition).get("maxcpuspernode", "")
        if cap.isdigit():
            held = sum(
                needs(each.request)["cpu"] for each in self.running_on([node]) if each.partition == job.partition
            )
            free["cpu"] = max(0, min(free["cpu"], int(cap) - held))
        return free

    def rivals(self, job: Job) -> list[Job]:
        """Return the waiting jobs that compete with this one, in their order. This one is among them if it competes."""
        own, is_cpu_job = {node.name for node in self.nodes_of(job.partition)}, job.partition == paths.CPU_PARTITION
        shared = {
            name
            for name in {each.partition for each in self.competing}
            if (name == paths.CPU_PARTITION) == is_cpu_job and any(node.name in own for node in self.nodes_of(name))
        }
        return [each for each in self.competing if each.partition in shared]

    def ahead(self, job: Job) -> list[Job]:
        rivals = self.rivals(job)
        return rivals[: next((at for at, each in enumerate(rivals) if each.id == job.id), 0)]

    def may_be_passed(self, job: Job) -> bool:
        return not job.eligible or self.now - job.eligible < self.passing_seconds

    def reservation_on(self, node: NodeState) -> Maintenance | None:
        return next((each for each in self.reservations if node.name in syntax.host_list(each["nodes"])), None)

    def plausible(self, start: int) -> int | None:
        return start if self.now < start < self.now + YEAR * 0.9 else None

    def slurms_start(self, job: Job) -> int | None:
        return self.plausible(job.start)

    def expected_start(self, job: Job) -> int | None:
        """Return Slurm's estimate. If it has none, assume that jobs start in order and run to their time limits."""
        nodes = [node for node in self.nodes_for(job) if node.takes_jobs]
        if self.slurms_start(job) or not is_competing(job) or job.request.is_exclusive:
            return self.slurms_start(job)

        def taken(each: Job) -> tuple[int, ...]:
            return each.gpus, each.request.cpus, each.request.memory_mib

        free = [sum(free_on(node)[kind] for node in nodes) for kind in ("gpu", "cpu", "memory")]
        limited = (each for each in self.running_on(nodes) if each.minutes_left is not None and not each.is_placeholder)
        ends = sorted((self.now + 60 * (each.minutes_left or 0), taken(each)) for each in limited)
        order = [each for each in self.ahead(job)[:ESTIMATED] for _element in range(min(each.elements, ESTIMATED))]
        clock = self.now
        for each in [*order, job] if len(order) < ESTIMATED else ():
            while any(wanted > left for wanted, left in zip(taken(each), free)):
                if not ends:
                    return None
                clock, released = heapq.heappop(ends)
                free = [left + more for left, more in zip(free, released)]
            free = [left - wanted for left, wanted in zip(free, taken(each))]
            if each.request.minutes:
                heapq.heappush(ends, (clock + 60 * each.request.minutes, taken(each)))
        return self.plausible(clock)
