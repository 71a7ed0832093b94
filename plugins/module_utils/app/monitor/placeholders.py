"""Keep jobs off a GPU that is offline or occupied, by allocating it to a placeholder job that root owns.

Changing the GPUs in Slurm's configuration would kill the running jobs, and a job cannot request a specific GPU. So one
placeholder is submitted for every free device of that type, at the top of the queue. Each calls `settle` when it
starts, and once the right device is held, the others are cancelled.

While a job has the device, nothing is queued: its epilog does that, and Slurm starts no job on the node meanwhile.
There are never more placeholders than fit into what is free, so they preempt no job.
"""

from __future__ import annotations

import os
import re
import shlex
from collections import Counter
from collections.abc import Collection, Mapping
from typing import NamedTuple

from ...slurm import paths
from ...slurm.answers import Job
from ...slurm.client import SlurmError
from . import dead_jobs
from .allocations import Allocation, Allocations
from .node import Node

# Slurm's pending reasons that keep a placeholder from starting even though its device is free.
HELD_BACK = re.compile(r"QOS|Assoc|Partition|BadConstraints|JobHeld")


class Plan(NamedTuple):
    submit: dict[str, int]  # by the type of the device
    cancel: list[int]
    obstacle: str | None  # why no placeholder can hold the GPU, so that the node must be drained


def device_type(placeholder: Job) -> str:
    """The comment of a placeholder is TYPE@NODE."""
    return placeholder.comment.partition("@")[0]


def of_node(node: Node, listed: list[Job]) -> list[Job]:
    return [job for job in listed if job.is_placeholder and node.name in (job.nodes or [job.comment.partition("@")[2]])]


def plan(node: Node, blocked: Collection[int], held: Mapping[Job, Allocation], waiting: list[Job], room: int) -> Plan:
    """Choose the placeholders to submit and cancel.

    `held` has the running jobs, and `waiting` the pending placeholders. `room` is the number of placeholders for which
    the node has free cores and memory.
    """
    holder = {at: job for job, allocation in held.items() for at in allocation.devices}
    sharded = {at for allocation in held.values() for at in allocation.shards}
    free = [at for at in range(len(node.devices)) if at not in holder and at not in sharded]
    obstacles = ["jobs still run on its shards"] if sharded.intersection(blocked) else []
    needed: dict[str, int] = {}
    for kind in dict.fromkeys(node.devices[at]["type"] for at in free if at in blocked):
        alike = [at for at in free if node.devices[at]["type"] == kind]
        # Slurm usually gives out the free devices in order.
        if any(at in blocked for at in alike[max(room, 0) :]):
            obstacles.append("the node has no core or memory left for the job that would hold it")
        else:
            needed[kind] = min(len(alike), room)
            room -= needed[kind]
    kept = {job for at, job in holder.items() if at in blocked or node.devices[at]["type"] in needed}
    kept.update(
        job for kind, count in needed.items() for job in [job for job in waiting if device_type(job) == kind][:count]
    )
    queued = Counter(map(device_type, waiting))
    obstacles += [
        f"Slurm holds back its job ({job.reason})" for job in waiting if needed and HELD_BACK.match(job.reason)
    ]
    return Plan(
        submit={kind: count - queued[kind] for kind, count in needed.items() if count > queued[kind]},
        cancel=[job.id for job in (*held, *waiting) if job.is_placeholder and job not in kept],
        obstacle=obstacles[0] if obstacles else None,
    )


def plan_now(node: Node, blocked: Collection[int], listed: list[Job], cache: Allocations) -> Plan:
    own = of_node(node, listed)
    if not (own or blocked):
        return Plan({}, [], None)
    running = node.running(listed)
    dead = dead_jobs.from_before_the_boot(running)
    held = {job: allocation for job, allocation in cache.of(node, running).items() if job not in dead}
    state = node.slurm.node(node.name)
    room = len(node.devices) if dead else min(state.free_cores, state.free_memory_mib // paths.PLACEHOLDER_MIB)
    return plan(node, blocked, held, [job for job in own if job.is_waiting], room)


def submit(node: Node, kind: str, count: int) -> str | None:
    """Submit placeholders, and return Slurm's error if there is one.

    Each requests one minute, which any partition accepts, and removes its own time limit when it starts.
    """
    if node.slurm.room_in_queue() < count:
        return "the queue has reached MaxJobCount"
    tiers = node.slurm.partition_tiers(node.name)
    tiers = {name: tier for name, tier in tiers.items() if name != paths.CPU_PARTITION} or tiers
    script = (
        f"{shlex.quote(node.slurm.programs['scontrol'])} update JobId=$SLURM_JOB_ID TimeLimit=UNLIMITED; "
        f"{paths.COMMAND} settle; exec sleep infinity"
    )
    # For a job that requires a node, Slurm preempts others whenever that node has a completing job, even if it fits.
    others = [name for name in node.config.nodes if name != node.name]
    options = [
        *(f"--job-name={paths.PLACEHOLDER_JOB}", f"--comment={kind}@{node.name}", "--nodes=1"),
        *([f"--exclude={','.join(others)}"] if others else []),
        f"--partition={','.join(name for name, tier in tiers.items() if tier == max(tiers.values()))}",
        *(f"--gres=gpu:{kind}:1", "--cpus-per-task=1", f"--mem={paths.PLACEHOLDER_MIB}", "--time=1"),
        *("--priority=TOP", "--no-requeue", "--output=/dev/null", f"--wrap={script}"),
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


def apply(node: Node, planned: Plan) -> str | None:
    """Submit and cancel placeholders. Return why a GPU cannot be held, or None."""
    errors = [submit(node, kind, count) for kind, count in planned.submit.items()]
    # This code may be running in one of these placeholders, so that job is cancelled last.
    caller = os.environ.get("SLURM_JOB_ID")
    cancel = [str(job) for job in planned.cancel]
    for ids in ([job for job in cancel if job != caller], [job for job in cancel if job == caller]):
        if ids:
            node.slurm.cancel(*ids)
    return next(filter(None, errors), planned.obstacle)
