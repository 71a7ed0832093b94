"""Gather what `gpunode status` shows: the nodes' latest samples, brought up to date with Slurm's queue."""

from __future__ import annotations

import os
import re
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TypedDict

from ... import text
from ...slurm import answers, syntax
from ...slurm.answers import Job, Maintenance, NodeState
from ...slurm.details import ENDED
from ...system import files
from ..monitor import attribution, boosts, disks, ended, oom_kills, sharing, state
from ..monitor.allocations import Allocations
from ..monitor.model import Card, Holding, Measured, Sample
from ..monitor.node import Node
from . import waiting
from .queue import Queue, is_competing

# The cause and the start are worked out for this many of the first waiting jobs.
EXPLAINED = 10
GONE = frozenset({*ENDED, "COMPLETING"})


class JobStatus(TypedDict):
    id: int
    label: str  # as squeue shows it
    user: str | None  # None where Slurm's PrivateData hides it
    name: str | None
    minutes_left: int | None
    mig: list[str]
    shards: int
    utilization: float | None
    memory_used_mib: int | None
    idle: bool
    idle_seconds: int


class GpuStatus(Measured):
    node: str
    state: str  # free, allocated, occupied, offline, unavailable, unknown or unscheduled
    jobs: list[JobStatus]


class NodeStatus(TypedDict):
    name: str
    closed: str | None  # why the node accepts no jobs; None if it accepts them
    sample_age_seconds: int | None
    stale: bool
    problems: list[str]
    cpus: int
    held_cpus: int
    load: float
    memory_mib: int
    held_memory_mib: int
    used_memory_mib: int | None  # only for this host


class Waiting(TypedDict):
    id: int
    label: str
    elements: int  # the waiting elements of an array are one entry
    user: str
    name: str
    partition: str
    gpus: int
    shards: int
    reason: str
    why: str | None
    expected_start: str | None


class Array(TypedDict):
    id: int
    done: int
    total: int


class Status(TypedDict):
    nodes: list[NodeStatus]
    gpus: list[GpuStatus]
    waiting: list[Waiting]
    arrays: list[Array]
    disks: list[disks.DiskWarning]
    killed: list[oom_kills.Kill]  # the caller's own processes
    maintenance: list[Maintenance]
    boosts: list[boosts.Boost]


def describe_job(holding: Holding, job: Job | None, sample: Sample | None) -> JobStatus:
    """Describe a job's use of one GPU. `sample` is None if the latest sample is missing or stale."""
    idle_seconds = int(sample["time"] - holding["idle_since"]) if sample and holding["idle_since"] else 0
    return JobStatus(
        id=holding["id"],
        label=job.label if job else str(holding["id"]),
        user=job.user if job else None,
        name=job.name if job else None,
        minutes_left=job.minutes_left if job else None,
        mig=holding["mig"],
        shards=holding["shards"],
        utilization=holding["utilization"] if sample else None,
        memory_used_mib=holding["memory_used_mib"] if sample else None,
        idle=bool(sample and idle_seconds >= state.IDLE_SAMPLES * sample["interval"]),
        idle_seconds=idle_seconds,
    )


def describe_gpu(card: Card, node: str, otherwise: str, by_id: Mapping[int, Job], sample: Sample | None) -> GpuStatus:
    """Describe one GPU. `sample` is None if the latest sample is missing or stale, which omits the measurements.

    `otherwise` is the state of a GPU that is in service and has no job.
    """
    states = {"unscheduled": not card["type"], "offline": card["offline"], "allocated": card["jobs"]}
    states["occupied"] = card["occupied"]
    return GpuStatus(
        node=node,
        index=card["index"],
        uuid=card["uuid"],
        name=card["name"],
        type=card["type"],
        state=next((name for name, holds in states.items() if holds), otherwise),
        mig=card["mig"],
        shards=card["shards"],
        utilization=card["utilization"] if sample else None,
        memory_used_mib=card["memory_used_mib"] if sample else None,
        memory_mib=card["memory_mib"],
        temperature=card["temperature"] if sample else None,
        power_w=card["power_w"] if sample else None,
        faults=card["faults"],
        offline=card["offline"],
        occupied=card["occupied"],
        jobs=[describe_job(each, by_id.get(each["id"]), sample) for each in card["jobs"]],
        outside=card["outside"] if sample else [],
    )


def local_cards(node: Node, sample: Sample | None, listed: list[Job]) -> list[Card]:
    """Return this node's GPUs, adding the jobs that have started since the sample was taken."""
    cards = sample["gpus"] if sample and not state.is_stale(sample) else node.cards()
    known = state.health()
    sampled = {(each["id"], each["start"]) for card in cards for each in card["jobs"]}
    new_jobs = [job for job in node.running(listed) if job.is_gpu_job and job.run not in sampled]
    held = Allocations().of(node, new_jobs)
    for card in cards:
        attribution.add_health(card, known)
        attribution.add_holdings(node, card, held)
    return cards


def used_memory_mib() -> int | None:
    found = re.findall(r"^Mem(?:Total|Available): +(\d+)", files.read_stripped("/proc/meminfo"), re.MULTILINE)
    return (int(found[0]) - int(found[1])) >> 10 if len(found) == 2 else None


def describe_node(known: NodeState, sample: Sample | None, is_local: bool) -> NodeStatus:
    is_stale = not sample or state.is_stale(sample)
    return NodeStatus(
        name=known.name,
        closed=known.why_closed,
        sample_age_seconds=max(0, int(time.time() - sample["time"])) if sample else None,
        stale=is_stale,
        problems=sample["problems"] if sample and not is_stale else [],
        cpus=known.cpus,
        held_cpus=known.held_cpus,
        load=known.load,
        memory_mib=known.memory_mib,
        held_memory_mib=known.held_memory_mib,
        used_memory_mib=used_memory_mib() if is_local else None,
    )


def describe_waiting(queue: Queue, is_private: bool) -> list[Waiting]:
    """Under PrivateData, the other users' jobs are missing, so no start can be estimated from them."""
    listed = [job for job in queue.waiting if job.is_gpu_job]
    found = [
        Waiting(
            id=job.id,
            label=job.label,
            elements=job.elements,
            user=job.user,
            name=job.name,
            partition=job.partition,
            gpus=job.gpus,
            shards=job.shards,
            reason=job.reason,
            why=None,
            expected_start=None,
        )
        for job in listed
    ]
    for job, entry in zip(listed[:EXPLAINED], found):
        wait = waiting.explain(queue, job, None, {})
        start = wait.start or (queue.expected_start(job) if is_competing(job) and not is_private else None)
        entry.update({"why": wait.brief, "expected_start": text.exact_moment(start) if start else None})
    return found


def array_id(label: str) -> int | None:
    return int(label.partition("_")[0]) if "_" in label else None


def describe_arrays(shown: Sequence[str], active: Sequence[Job], finished: Sequence[Job]) -> list[Array]:
    """Slurm soon forgets the elements that have ended, so this needs the sampler's records."""
    wanted = {array_id(label) for label in shown} if os.access(ended.folder(), os.X_OK) else set()
    left: Counter[int | None] = Counter()
    for job in active:
        left[array_id(job.label)] += job.elements
    found = []
    for number in sorted(filter(None, wanted)):
        labels = ended.labels_in_array(number) | {job.label for job in finished if array_id(job.label) == number}
        done = sum(map(answers.element_count, labels - {job.label for job in active}))
        found.append(Array(id=number, done=done, total=done + left[number]))
    return found


def gather(node: Node) -> Status:
    every, known_nodes, maintenance = node.slurm.jobs("all"), node.slurm.nodes(), node.slurm.maintenance()
    finished = [job for job in every if job.state in GONE]
    listed = [job for job in every if job.state not in GONE]
    running = {job.id: job for job in listed if not job.is_waiting}
    runs, nodes, gpus = {job.run for job in running.values()}, [], []
    # Under PrivateData, Slurm may list no node.
    by_name = {node.name: NodeState(node.name, ("MIXED",)), **{each.name: each for each in known_nodes}}
    for name, known in sorted(by_name.items()):
        is_local = name == node.name
        if not (syntax.gres_counts(known.gres)["gpu"] or (is_local and node.cards())):
            continue
        sample = state.latest_sample() if is_local else sharing.decode(known.extra)
        nodes.append(describe_node(known, sample, is_local))
        fresh = None if nodes[-1]["stale"] else sample
        # Without a fresh sample, only Slurm can tell which GPUs the jobs hold, and only for this node's visible jobs.
        is_known = bool(fresh) or known.has("IDLE") or (is_local and not node.is_private)
        otherwise = "unavailable" if known.why_closed else "free" if is_known else "unknown"
        sampled_cards = sample["gpus"] if sample else []
        for card in local_cards(node, sample, listed) if is_local else sampled_cards:
            # Under PrivateData, a job that squeue does not list may be somebody else's.
            card["jobs"] = [each for each in card["jobs"] if (each["id"], each["start"]) in runs or node.is_private]
            gpus.append(describe_gpu(card, name, otherwise, running, fresh))
    queued = describe_waiting(Queue(node.config, listed, known_nodes, maintenance), node.is_private)
    shown = [*(job.label for job in running.values()), *(job["label"] for job in queued[:EXPLAINED])]
    return Status(
        nodes=nodes,
        gpus=gpus,
        waiting=queued,
        arrays=describe_arrays(shown, listed, finished),
        disks=disks.filling(node.settings),
        killed=oom_kills.of_caller(),
        maintenance=maintenance,
        boosts=boosts.current(),
    )
