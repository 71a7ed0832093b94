"""Gather what `gpunode status` shows: the nodes' latest samples, brought up to date with Slurm's queue."""

from __future__ import annotations

import time
from collections.abc import Mapping
from typing import TypedDict

from ...errors import Refusal
from ...slurm import syntax
from . import attribution, jobs, sharing, state
from .jobs import Allocations, Job
from .model import Card, Holding, Outsider, Sample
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


class GpuStatus(TypedDict):
    node: str
    index: int | None
    uuid: str | None
    name: str | None
    type: str | None
    state: str  # free, allocated, offline, unavailable or unscheduled
    mig: list[str]
    shards: int
    utilization: int | None
    memory_used_mib: int | None
    memory_mib: int | None
    temperature: int | None
    power_w: int | None
    faults: list[str]
    offline: str | None
    jobs: list[JobStatus]
    outside: list[Outsider]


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
        idle=bool(sample and idle_seconds >= attribution.IDLE_SAMPLES * sample["interval"]),
        idle_seconds=idle_seconds,
    )


def describe_gpu(card: Card, on: NodeStatus, by_id: Mapping[int, Job], sample: Sample | None) -> GpuStatus:
    """Describe one GPU. `sample` is None if the latest sample is missing or stale, which omits the measurements."""
    states = {"unscheduled": not card["type"], "offline": card["offline"], "allocated": card["jobs"]}
    return GpuStatus(
        node=on["name"],
        index=card["index"],
        uuid=card["uuid"],
        name=card["name"],
        type=card["type"],
        state=next((name for name, holds in states.items() if holds), "unavailable" if on["closed"] else "free"),
        mig=card["mig"],
        shards=card["shards"],
        utilization=card["utilization"] if sample else None,
        memory_used_mib=card["memory_used_mib"] if sample else None,
        memory_mib=card["memory_mib"],
        temperature=card["temperature"] if sample else None,
        power_w=card["power_w"] if sample else None,
        faults=card["faults"],
        offline=card["offline"],
        jobs=[describe_job(each, by_id.get(each["id"]), sample) for each in card["jobs"]],
        outside=card["outside"] if sample else [],
    )


def local_cards(node: Node, sample: Sample | None, listed: list[Job]) -> list[Card]:
    """Return this node's GPUs, adding the jobs that have started since the sample was taken."""
    cards = sample["gpus"] if sample and not state.is_stale(sample) else node.cards()
    known = state.health()
    sampled = {(each["id"], each["start"]) for card in cards for each in card["jobs"]}
    new_jobs = [job for job in jobs.running_on(node, listed) if job.is_gpu_job and job.run not in sampled]
    held = Allocations().of(node, new_jobs)
    for card in cards:
        attribution.add_health(card, known)
        attribution.add_holdings(node, card, held)
    return cards


def gpu_nodes(node: Node) -> dict[str, tuple[str | None, str]]:
    """Return, for each node with GPUs, the reason why it accepts no jobs (or None) and its Extra field."""
    layout = "--Format=NodeList:|,StateComplete:|,Gres:|,Extra:|,Reason:|"
    listed = node.slurm.run("sinfo", "--all", "--noheader", "--Node", layout, seconds=20).stdout
    found: dict[str, tuple[str | None, str]] = {node.name: (None, "")} if node.devices or node.left_out else {}
    rows = (line[:-1].split("|", 4) for line in listed.splitlines() if line.count("|") >= 5)
    for name, flags, gres, extra, reason in rows:
        is_closed = any(flag in flags.lower() for flag in ("drain", "down", "fail", "not_responding", "inval", "*"))
        if name in found or syntax.gres_counts(gres)["gpu"]:
            found[name] = (f"{flags.lower()}: {reason}" if is_closed else None, extra)
    return dict(sorted(found.items()))


def gather(node: Node) -> Status:
    listed = jobs.listed(node.slurm)
    if listed is None:
        raise Refusal("slurmctld does not answer, so the jobs are unknown. Tell the admin, who can run site.yml.")
    by_id, runs = {job.id: job for job in listed}, {job.run for job in listed if not job.is_waiting}
    status = Status(nodes=[], gpus=[], waiting=[])
    for name, (closed, extra) in gpu_nodes(node).items():
        sample = state.latest_sample() if name == node.name else sharing.decode(extra)
        fresh = None if not sample or state.is_stale(sample) else sample
        age = max(0, int(time.time() - sample["time"])) if sample else None
        problems = fresh["problems"] if fresh else []
        on = NodeStatus(name=name, closed=closed, sample_age_seconds=age, stale=not fresh, problems=problems)
        status["nodes"].append(on)
        sampled_cards = sample["gpus"] if sample else []
        for card in local_cards(node, sample, listed) if name == node.name else sampled_cards:
            # Under PrivateData, a job that squeue does not list may be somebody else's.
            card["jobs"] = [each for each in card["jobs"] if (each["id"], each["start"]) in runs or node.is_private]
            status["gpus"].append(describe_gpu(card, on, by_id, fresh))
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
