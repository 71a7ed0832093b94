"""Attribute the driver's measurements to the jobs that Slurm has allocated the GPUs to."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence

from ...hardware import occupants
from ...hardware.readings import GpuProcess, Reading
from ...slurm.answers import Job
from ...system import files
from .allocations import Allocation
from .model import Card, HealthState, Holding
from .node import Node

# A GPU that only holds a program's memory shows 0 or 1%.
IDLE_PERCENT = 1
MIG_SLICES = 7


def holding(node: Node, card: Card, job: Job, allocation: Allocation) -> Holding | None:
    """Return the job's share of this GPU, without measurements, or None if it has no share."""
    devices = [node.devices[at] for at in allocation.devices if node.devices[at]["index"] == card["index"]]
    shards = sum(count for at, count in allocation.shards.items() if node.devices[at]["index"] == card["index"])
    if job.is_placeholder or not (devices or shards):
        return None
    profiles = [device["type"] for device in devices if device["mig"]]
    slices = sum(int(found[0]) if found else 1 for found in (re.match(r"\d+", profile) for profile in profiles))
    part = shards / max(1, card["shards"]) if shards else slices / MIG_SLICES if profiles else 1.0
    return Holding(
        id=job.id,
        start=job.start,
        mig=profiles,
        shards=shards,
        part=part,
        utilization=None,
        memory_used_mib=None,
        idle_since=None,
    )


def add_health(card: Card, known: HealthState) -> None:
    uuid = card["uuid"] or ""
    card.update({"faults": known["faults"].get(uuid, []), "offline": known["offline"].get(uuid)})
    card["occupied"] = known["occupied"].get(uuid)


def add_holdings(node: Node, card: Card, held: Mapping[Job, Allocation]) -> None:
    card["jobs"] += filter(None, (holding(node, card, job, allocation) for job, allocation in held.items()))


def instances(node: Node, card: Card, allocation: Allocation) -> list[tuple[int | None, int | None]]:
    slices = (node.devices[at]["mig"] for at in allocation.devices if node.devices[at]["index"] == card["index"])
    return [(each["gpu_instance_id"], each["compute_instance_id"]) for each in slices if each]


def add_measurements(
    node: Node, card: Card, reading: Reading, held: Mapping[Job, Allocation], job_of: Mapping[int, int], now: float
) -> None:
    """Add a reading to the GPU and its jobs. `job_of` maps process ids to job ids. Idle jobs get `idle_since=now`."""
    card.update({"utilization": reading.utilization, "temperature": reading.temperature, "power_w": reading.power_w})
    card.update({"memory_used_mib": reading.memory_used_mib, "memory_mib": reading.memory_mib or card["memory_mib"]})
    card["outside"] = occupants.find(reading, job_of, has_job=bool(card["jobs"])).processes
    unknown = [
        each for each in reading.processes if each.pid not in job_of and not (job_of and occupants.outsider(each))
    ]
    allocations, own = {job.id: allocation for job, allocation in held.items()}, {}
    for job in card["jobs"]:
        places = instances(node, card, allocations[job["id"]])
        own[job["id"]] = [each for each in reading.processes if job_of.get(each.pid) == job["id"]]
        own[job["id"]] += [each for each in unknown if not places or each.instance in places]
    suspended = {job.id for job in held if job.state in ("SUSPENDED", "STOPPED")}
    active = sum(job["part"] for job in card["jobs"] if own[job["id"]])
    for job in card["jobs"]:
        measure(job, reading, own[job["id"]], active, now)
        if job["id"] in suspended:
            job["idle_since"] = None


def measure(job: Holding, reading: Reading, own: Sequence[GpuProcess], active: float, now: float) -> None:
    """Estimate one job's utilization and memory from a reading of the whole GPU.

    A MIG device counts as fully busy while it has a process. On a sharded GPU, the jobs with processes share the
    utilization. `active` is the fraction of the GPU that those jobs hold.
    """
    is_whole = not (job["mig"] or job["shards"])
    names_no_process = is_whole and not reading.processes
    job["memory_used_mib"] = reading.memory_used_mib if names_no_process else sum(each.memory_mib for each in own)
    if job["mig"]:
        job["utilization"] = 100 * bool(own)
    elif reading.utilization is not None:
        job["utilization"] = min(100, round(reading.utilization / (active or 1), 1)) if own or names_no_process else 0
    # Work that a job has handed to a Docker daemon is outside Slurm, so a whole GPU is idle only if nothing runs on it.
    load = reading.utilization if is_whole else job["utilization"]
    job["idle_since"] = now if load is not None and load <= IDLE_PERCENT else None


def resident_mib(job_of: Mapping[int, int]) -> dict[int, int]:
    """Sum the resident memory of each job's processes. Shared pages are counted once per process."""
    pages: dict[int, int] = {}
    for pid, job in job_of.items():
        pages[job] = pages.get(job, 0) + int([*files.read_stripped(f"/proc/{pid}/statm").split(), "0", "0"][1])
    return {job: count * os.sysconf("SC_PAGE_SIZE") >> 20 for job, count in pages.items()}
