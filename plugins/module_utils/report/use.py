"""Check the GPUs for faults and for use outside Slurm, and read the last week of their recorded use."""

from __future__ import annotations

import contextlib
import os
import time
from collections.abc import Sequence
from typing import TypedDict

from .. import text
from ..access import logins, rules
from ..app import interface as app
from ..errors import Refusal
from ..hardware import occupants, readings, xid
from ..hardware.model import Gpu
from ..hardware.readings import Readings
from ..slurm.client import Slurm
from ..system import host
from ..values import plural
from . import findings
from .findings import Finding, failed, not_provable, passed

HOUR, TIMELINE_HOURS = 3600, 7 * 24
RESET_FIX = (
    "Reset the GPU or reboot; if it recurs, have the card replaced. To ignore the fault, use: gpunode gpu online"
)


class GpuTimeline(TypedDict):
    """For each hour, the fraction from 0 to 1 in which the GPU was allocated to a job (`held`) and busy (`used`)."""

    index: int
    held: list[float]
    used: list[float]


class Timeline(TypedDict):
    start: str
    gpus: list[GpuTimeline]


def health(gpus: Sequence[Gpu], seen: Readings, logged: Sequence[xid.Xid]) -> list[Finding]:
    """Report ECC errors, pending resets and Xid codes. Lost GPUs are reported by the check gpu.driver."""
    known, by_admin, faults, notes = app.health(), app.offline_by_admin(), [], []
    for gpu in gpus:
        uuid, label = gpu["uuid"] or "", f"GPU {gpu['index']} at {gpu['pci_address']}"
        new = (each for each in logged if each.sequence > known["sequence"])
        codes = sorted(xid.in_force(known["xids"].get(uuid, ()), new, gpu["pci_address"]))
        found = [*(seen.by_uuid[uuid].faults if uuid in seen.by_uuid else ()), *map(xid.describe, codes)]
        accepted = [fault for fault in found if fault in known["accepted"].get(uuid, ())]
        faults += [f"{label}: {fault}" for fault in found if fault not in accepted]
        notes += [f"{label} was put back into service despite this: {fault}" for fault in accepted]
        notes += [f"{label} is offline: {by_admin[uuid]}"] if uuid in by_admin else []
    result = failed("gpu.health", faults, RESET_FIX) if faults else []
    result += [each for note in notes for each in not_provable("gpu.health", note)]
    return result or passed("gpu.health", "no uncorrectable ECC error, pending reset or serious Xid code")


def outside(slurm: Slurm, gpus: Sequence[Gpu], seen: Readings) -> list[Finding]:
    """Report what uses the GPUs and belongs to no Slurm job."""
    of_jobs, occupied, found = slurm.job_of_each_process(slurm.config().node), app.health()["occupied"], []
    # Placeholder jobs have processes too.
    jobs_work = bool(set(of_jobs.values()) - set(app.health()["placeholders"]))
    for gpu, reading in ((gpu, seen.by_uuid[gpu["uuid"] or ""]) for gpu in gpus if gpu["uuid"] in seen.by_uuid):
        # Memory without a process may belong to a job, unless the sampler has seen that this GPU has none.
        has_job = jobs_work and gpu["uuid"] not in occupied
        users, where = occupants.find(reading, of_jobs, has_job, bool(gpu["mig"]["enabled"])), f"GPU {gpu['index']}"
        for each in users.processes:
            who = text.printable(f"{each['user']}'s process {each['pid']} ({each['name']})")
            found.append(f"{who} has {each['memory_used_mib']} MiB on {where}, and is in no job.")
        if users.unowned_mib:
            found.append(f"{users.unowned_mib} MiB on {where} belong to no job and no visible process.")
    fix = (
        "End it, or run it as a job; fuser -v /dev/nvidia* lists the processes. "
        "gpu_access_only_through_slurm=true keeps logins off the GPUs."
    )
    return (
        failed("gpu.outside", found, fix)
        if found
        else passed("gpu.outside", "every process on the GPUs belongs to a job")
    )


def sampler() -> list[Finding]:
    sample = app.latest_sample()
    if not app.settings.load():
        return []
    if not sample or app.is_stale(sample):
        age = (
            f"last sample is {text.duration(time.time() - sample['time'])} old" if sample else "first sample is missing"
        )
        return failed("gpu.sampler", f"The sampler's {age}.", "Run site.yml, which starts it.")
    if sample["problems"]:
        return not_provable("gpu.sampler", " ".join(sample["problems"]), "Remove that cause. Jobs are not affected.")
    idle = [
        f"job {job['id']} has left GPU {card['index']} idle for {text.duration(sample['time'] - job['idle_since'])}"
        for card in sample["gpus"]
        for job in card["jobs"]
        if job["idle_since"] and sample["time"] - job["idle_since"] >= app.IDLE_SAMPLES * sample["interval"]
    ]
    return passed("gpu.sampler", f"the sampler watches {plural(len(sample['gpus']), 'GPU')}", *idle)


def access() -> list[Finding]:
    if not rules.is_on():
        return []
    ways = [each for way in rules.bypasses() for each in not_provable("gpu.access", way)]
    return [*findings.run("gpu.access", rules.check), *ways]


def login_limits(slurm: Slurm) -> list[Finding]:
    if os.path.exists(logins.UNIT):
        return findings.run("host.logins", logins.check)
    evidence = "Logins are not limited, so they can take a job's memory, and a logout can delete its shared memory."
    is_exposed = host.has_systemd() and slurm.config().node
    return (
        not_provable("host.logins", evidence, "Run site.yml, without login_limits_enabled=false.") if is_exposed else []
    )


def timeline(gpus: Sequence[Gpu], now: float, path: str = app.DATABASE) -> Timeline | None:
    """The hourly use of each GPU in the last week, or None if the sampler has recorded nothing."""
    start = (int(now) // HOUR + 1 - TIMELINE_HOURS) * HOUR
    with contextlib.suppress(Refusal):
        sums = app.hourly_use(start, now, path)

        def series(index: int, column: int) -> list[float]:
            return [
                round(min(1, sums.get((index, start + at * HOUR), (0, 0))[column] / HOUR), 3)
                for at in range(TIMELINE_HOURS)
            ]

        lines = [
            GpuTimeline(index=gpu["index"], held=series(gpu["index"], 0), used=series(gpu["index"], 1)) for gpu in gpus
        ]
        return Timeline(start=time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(start)), gpus=lines)
    return None


def examine(slurm: Slurm, gpus: Sequence[Gpu]) -> list[Finding]:
    """`gpus` are the GPUs that Slurm should schedule."""
    seen = readings.take([gpu["uuid"] or "" for gpu in gpus])
    found = health(gpus, seen, xid.since_boot()) if seen.by_uuid else []
    if seen.by_uuid and slurm.installed and slurm.config().node:
        found += outside(slurm, gpus, seen)
    return [*found, *sampler(), *access()]
