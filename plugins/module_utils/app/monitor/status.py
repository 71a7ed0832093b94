"""Gather what `gpunode status` shows: the nodes' latest samples, brought up to date with Slurm's queue."""

from __future__ import annotations

import time
from collections.abc import Mapping
from typing import TypedDict

from ...slurm import syntax
from ...slurm.answers import Job, Maintenance, NodeState
from . import attribution, boosts, oom_kills, sharing, state
from .allocations import Allocations
from .model import Card, Holding, Measured, Sample
from .node import Node


class JobStatus(TypedDict):
    id: int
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


class Waiting(TypedDict):
    id: int
    user: str
    name: str
    partition: str
    gpus: int
    shards: int
    reason: str


class Status(TypedDict):
    nodes: list[NodeStatus]
    gpus: list[GpuStatus]
    waiting: list[Waiting]
    killed: list[oom_kills.Kill]  # the caller's own processes
    maintenance: list[Maintenance]
    boosts: list[boosts.Boost]


def describe_job(holding: Holding, job: Job | None, sample: Sample | None) -> JobStatus:
    """Describe a job's use of one GPU. `sample` is None if the latest sample is missing or stale."""
    idle_seconds = int(sample["time"] - holding["idle_since"]) if sample and holding["idle_since"] else 0
    return JobStatus(
        id=holding["id"],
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


def why_closed(known: NodeState) -> str | None:
    return None if known.takes_jobs else ": ".join(filter(None, [known.state.lower(), known.reason]))


def gather(node: Node) -> Status:
    listed = node.slurm.jobs()
    by_id, runs = {job.id: job for job in listed}, {job.run for job in listed if not job.is_waiting}
    status = Status(
        nodes=[],
        gpus=[],
        waiting=[],
        killed=oom_kills.of_caller(),
        maintenance=node.slurm.maintenance(),
        boosts=boosts.current(),
    )
    # Under PrivateData, Slurm may list no node.
    nodes = {node.name: NodeState(node.name, ("MIXED",)), **{each.name: each for each in node.slurm.nodes()}}
    for name, known in sorted(nodes.items()):
        if not (syntax.gres_counts(known.gres)["gpu"] or (name == node.name and node.cards())):
            continue
        sample = state.latest_sample() if name == node.name else sharing.decode(known.extra)
        fresh = None if not sample or state.is_stale(sample) else sample
        age = max(0, int(time.time() - sample["time"])) if sample else None
        problems = fresh["problems"] if fresh else []
        on = NodeStatus(name=name, closed=why_closed(known), sample_age_seconds=age, stale=not fresh, problems=problems)
        status["nodes"].append(on)
        # Without a fresh sample, only Slurm can tell which GPUs the jobs hold, and only for this node's visible jobs.
        is_known = bool(fresh) or known.has("IDLE") or (name == node.name and not node.is_private)
        otherwise = "unavailable" if on["closed"] else "free" if is_known else "unknown"
        sampled_cards = sample["gpus"] if sample else []
        for card in local_cards(node, sample, listed) if name == node.name else sampled_cards:
            # Under PrivateData, a job that squeue does not list may be somebody else's.
            card["jobs"] = [each for each in card["jobs"] if (each["id"], each["start"]) in runs or node.is_private]
            status["gpus"].append(describe_gpu(card, name, otherwise, by_id, fresh))
    for job in sorted(listed, key=lambda job: -job.priority):
        if job.is_waiting and job.is_gpu_job:
            status["waiting"].append(
                Waiting(
                    id=job.id,
                    user=job.user,
                    name=job.name,
                    partition=job.partition,
                    gpus=job.gpus,
                    shards=job.shards,
                    reason=job.reason,
                )
            )
    return status
