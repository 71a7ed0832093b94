"""Keep jobs off an offline GPU by allocating it to a placeholder job that root owns.

Changing the GPUs in Slurm's configuration would kill the running jobs, and a job cannot request a specific GPU. So one
placeholder is submitted for every device of that type, at the top of the queue. Each calls `settle` when it starts, and
once the right device is held, the others are cancelled.
"""

from __future__ import annotations

import os
import re
import shlex
from collections import Counter
from collections.abc import Container, Mapping
from typing import NamedTuple

from ...slurm import paths
from ...slurm.answers import Job
from ...slurm.client import SlurmError
from . import dead_jobs
from .allocations import Allocation, Allocations
from .node import Node

# Slurm's pending reasons that keep a placeholder from starting even though its device is free.
HELD_BACK = re.compile(r"QOS|Assoc|Partition|BadConstraints|JobHeld")


class Group(NamedTuple):
    """Placeholders that ask for a device of this type once the job `after` has ended, or at once if that is 0."""

    type: str
    after: int

    @property
    def comment(self) -> str:
        return f"{self.type} after {self.after}"


class Plan(NamedTuple):
    submit: dict[Group, int]
    cancel: list[int]
    obstacle: str | None  # why no placeholder can hold the GPU, so that the node must be drained


def plan(node: Node, offline: Container[str], held: Mapping[Job, Allocation], waiting: list[Job]) -> Plan:
    """Choose the placeholders to submit and cancel. `held` has the running jobs, `waiting` pending placeholders."""
    holder = {at: job for job, allocation in held.items() for at in allocation.devices}
    sharded = {at for allocation in held.values() for at in allocation.shards}
    ours = {at for at, job in holder.items() if job.is_placeholder}
    wanted = {at for at, device in enumerate(node.devices) if device["gpu_uuid"] in offline}
    needed: Counter[Group] = Counter()
    for target in wanted - ours - sharded:
        group = Group(node.devices[target]["type"], holder[target].id if target in holder else 0)
        alike = {at for at, device in enumerate(node.devices) if device["type"] == group.type} - ours
        # With preemption, a placeholder for a device that is in use would preempt the job on that device.
        taken = {at for at in alike if at in sharded or (at in holder and holder[at].id != group.after)}
        needed[group] = len(alike - taken if node.preempts else alike)
    searched = {group.type for group in needed if not group.after}
    kept = {holder[at] for at in ours if at in wanted or node.devices[at]["type"] in searched}
    queued = Counter(job.comment for job in waiting)
    comments = {group.comment for group in needed}
    cancel = [job.id for job in held if job.is_placeholder and job not in kept]
    obstacles = ["jobs still run on its shards"] if wanted & sharded else []
    obstacles += [f"Slurm holds back its job ({job.reason})" for job in waiting if HELD_BACK.match(job.reason)]
    return Plan(
        submit={group: count - queued[group.comment] for group, count in needed.items()},
        cancel=cancel + [job.id for job in waiting if job.comment not in comments],
        obstacle=obstacles[0] if obstacles and wanted - ours else None,
    )


def submit(node: Node, group: Group, count: int) -> str | None:
    """Submit placeholders, and return Slurm's error if there is one.

    Each requests one minute, which any partition accepts, and removes its own time limit when it starts.
    """
    tiers = node.slurm.partition_tiers(node.name)
    script = (
        f"{shlex.quote(node.slurm.programs['scontrol'])} update JobId=$SLURM_JOB_ID TimeLimit=UNLIMITED; "
        f"{paths.COMMAND} settle; exec sleep infinity"
    )
    options = [
        *(f"--job-name={paths.PLACEHOLDER_JOB}", f"--comment={group.comment}", f"--nodelist={node.name}", "--nodes=1"),
        f"--partition={','.join(name for name, tier in tiers.items() if tier == max(tiers.values()))}",
        *(f"--gres=gpu:{group.type}:1", "--cpus-per-task=1", f"--mem={paths.PLACEHOLDER_MIB}", "--time=1"),
        *("--priority=TOP", "--no-requeue", "--output=/dev/null", f"--wrap={script}"),
        *([f"--dependency=afterany:{group.after}"] if group.after else []),
    ]
    qos = [f"--qos={paths.PLACEHOLDER_QOS}"] if "accountingstorageenforce" in node.settings else []
    try:
        for _number in range(count):
            # A site that manages its own accounting does not have the placeholder QOS, so retry without it.
            if not (qos and node.slurm.tell("sbatch", *options, *qos)):
                node.slurm.submit(*options)
    except SlurmError as error:
        return f"Slurm refuses its job ({' '.join(error.output.split())[-100:]})"
    return None


def settle(node: Node, offline: Container[str], listed: list[Job], cache: Allocations) -> tuple[list[int], str | None]:
    """Submit and cancel placeholders. Return the ids of those that remain, and why a GPU cannot be held (or None)."""
    own = [job for job in listed if job.is_placeholder and node.name in job.nodes]
    if not (own or offline):
        return [], None
    running = node.running(listed)
    dead = dead_jobs.from_before_the_boot(running)
    held = {job: allocation for job, allocation in cache.of(node, running).items() if job not in dead}
    planned = plan(node, offline, held, [job for job in own if job.is_waiting])
    errors = [submit(node, group, count) for group, count in planned.submit.items() if count > 0]
    # This code may be running in one of these placeholders, so that job is cancelled last.
    caller = os.environ.get("SLURM_JOB_ID")
    cancel = [str(job) for job in planned.cancel]
    for ids in ([job for job in cancel if job != caller], [job for job in cancel if job == caller]):
        if ids:
            node.slurm.cancel(*ids)
    return [job.id for job in own if job.id not in planned.cancel], next(filter(None, errors), planned.obstacle)
