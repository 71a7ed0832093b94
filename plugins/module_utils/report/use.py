"""Check the GPUs for faults and for use outside Slurm, and read the last week of their recorded use."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Sequence
from typing import TypedDict

from .. import text
from ..access import rules
from ..app import interface as app
from ..errors import Refusal
from ..hardware import readings, xid
from ..hardware.model import Gpu
from ..hardware.readings import Readings
from ..slurm.client import Slurm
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
        new = (each for each in logged if each.sequence > known["sequence"] and each.pci_address == gpu["pci_address"])
        codes = sorted({*known["xids"].get(uuid, ()), *(each.code for each in new)})
        found = [*(seen.by_uuid[uuid].faults if uuid in seen.by_uuid else ()), *map(xid.describe, codes)]
        accepted = [fault for fault in found if fault in known["accepted"].get(uuid, ())]
        faults += [f"{label}: {fault}" for fault in found if fault not in accepted]
        notes += [f"{label} was put back into service despite this: {fault}" for fault in accepted]
        notes += [f"{label} is offline: {by_admin[uuid]}"] if uuid in by_admin else []
    result = failed("gpu.health", faults, RESET_FIX) if faults else []
    result += [each for note in notes for each in not_provable("gpu.health", note)]
    return result or passed("gpu.health", "no uncorrectable ECC error, pending reset or serious Xid code")


def outside(slurm: Slurm, gpus: Sequence[Gpu], seen: Readings) -> list[Finding]:
    """Report the compute processes on the GPUs that belong to no Slurm job."""
    busy = [
        (gpu, each) for gpu in gpus if gpu["uuid"] in seen.by_uuid for each in seen.by_uuid[gpu["uuid"] or ""].processes
    ]
    job_of = slurm.job_of_each_process(slurm.config().node) if busy else {}
    found = []
    for gpu, process in ((gpu, each) for gpu, each in busy if each.pid not in job_of and not each.draws):
        known = readings.outsider(process)
        # A process that is not visible in /proc may belong to a job, so it is reported only if no job is running.
        if known or not job_of:
            who = (
                f"{known['user']}'s process {process.pid} ({known['name']})" if known else f"The process {process.pid}"
            )
            found.append(text.printable(f"{who} has {process.memory_mib} MiB on GPU {gpu['index']}, and is in no job."))
    fix = "End it, or run it as a job. gpu_access_only_through_slurm=true keeps logins off the GPUs."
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
    seen = readings.take(gpu["uuid"] or "" for gpu in gpus)
    found = health(gpus, seen, xid.since_boot()) if seen.by_uuid else []
    if seen.by_uuid and slurm.installed and slurm.config().node:
        found += outside(slurm, gpus, seen)
    return [*found, *sampler(), *access()]
