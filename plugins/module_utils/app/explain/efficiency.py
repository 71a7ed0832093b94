"""How well a job has used its GPUs, its CPUs and its memory."""

from __future__ import annotations

import contextlib
import sqlite3
from collections.abc import Iterator, Sequence
from typing import TypedDict

from ... import text
from ...errors import Refusal
from ...slurm import syntax
from ...slurm.details import Details
from ..monitor import settings, store

# Below these thresholds, the output suggests asking for less.
LOW_PERCENT, LOW_PART = 10, 0.25
# The measurements of a shorter job are too few to base advice on.
ADVICE_SECONDS = 600


class GpuUse(TypedDict):
    index: int
    name: str
    part: float
    held_seconds: int
    idle_seconds: int
    utilization: float | None
    peak_memory_mib: int
    memory_mib: int | None


class Use(TypedDict):
    last_seen: str | None
    runs: int  # more than 1 if the job was requeued; the figures describe the last run
    peak_memory_mib: int
    memory_mib: int  # on each node
    cpus: int
    cpu_percent: float | None
    gpus: list[GpuUse]


def read_runs(job_id: int, path: str) -> list[sqlite3.Row]:
    with store.reading(path) as connection:
        return connection.execute("SELECT * FROM runs WHERE job = ? ORDER BY start, gpu", [job_id]).fetchall()


def recorded(job_id: int) -> list[sqlite3.Row]:
    """Return this node's measurements of each run and GPU, if the caller can read them."""
    with contextlib.suppress(Refusal):
        return read_runs(job_id, settings.DATABASE)
    return []


def from_measurements(job_id: int) -> Details | None:
    """Describe a job that only the sampler's measurements still have."""
    for row in recorded(job_id)[-1:]:
        labels = (str(job_id), row["user"], row["name"], row["partition"])
        return Details(job_id, *labels, "UNKNOWN", start=row["start"], end=row["last"], memory_mib=row["asked_mib"])
    return None


def gpu_use(row: sqlite3.Row) -> GpuUse:
    return GpuUse(
        index=row["gpu"],
        name=row["model"],
        part=row["part"],
        held_seconds=round(row["held"]),
        idle_seconds=round(row["idle"]),
        utilization=round(100 * row["used"] / row["measured"], 1) if row["measured"] else None,
        peak_memory_mib=row["peak_gpu_mib"],
        memory_mib=row["gpu_mib"] if row["part"] == 1 else None,
    )


def gather(job: Details) -> Use:
    own = [row for row in recorded(job.id) if row["user"] == job.user]
    latest = [row for row in own if row["start"] == job.start]
    available = job.cpus * (job.end - job.start)
    return Use(
        last_seen=text.exact_moment(latest[-1]["last"]) if latest else None,
        runs=len({row["start"] for row in own}) if job.state == "UNKNOWN" else job.restarts + bool(job.start),
        peak_memory_mib=max([job.peak_mib, *(row["peak_mib"] for row in latest)]),
        memory_mib=job.memory_mib // max(1, len(syntax.host_list(job.nodes))),
        cpus=job.cpus,
        cpu_percent=round(100 * job.cpu_seconds / available, 1) if job.cpu_seconds and available > 0 else None,
        gpus=[gpu_use(row) for row in latest],
    )


def advice(job: Details, use: Use) -> Iterator[str]:
    """Only a whole run shows how much a job needs."""
    unused = [gpu for gpu in use["gpus"] if gpu["utilization"] is not None and gpu["utilization"] < LOW_PERCENT]
    if unused and (not job.end or job.end - job.start >= ADVICE_SECONDS):
        yield f"The job {'' if job.end else 'has '}hardly used GPU {', '.join(str(gpu['index']) for gpu in unused)}."
    if job.state != "COMPLETED" or job.end - job.start < ADVICE_SECONDS:
        return
    if 0 < use["peak_memory_mib"] < LOW_PART * use["memory_mib"] > 1024:
        yield f"With --mem={use['peak_memory_mib'] * 2 // 1024 + 1}G, it would leave more memory for other jobs."
    if use["cpu_percent"] is not None and use["cpu_percent"] < LOW_PERCENT and job.cpus > 4:
        yield "With a smaller --cpus-per-task, it would leave more CPUs for other jobs."


def gpu_table(gpus: Sequence[GpuUse]) -> list[str]:
    rows = [
        [
            *(gpu["index"], gpu["name"], text.duration(gpu["held_seconds"]), text.percent(gpu["utilization"])),
            text.duration(gpu["idle_seconds"]),
            "/".join(text.gib(each) for each in (gpu["peak_memory_mib"], gpu["memory_mib"]) if each is not None)
            + " GiB",
        ]
        for gpu in gpus
    ]
    return text.table([["GPU", "MODEL", "HELD", "MEAN USE", "IDLE", "PEAK MEMORY"], *rows], (0, 2, 3, 4, 5))


def lines(job: Details, use: Use, this_node: str) -> list[str]:
    said = []
    if use["cpu_percent"] is not None:
        said.append(f"CPUs: {text.percent(use['cpu_percent'])} of {use['cpus']}.")
    if use["peak_memory_mib"]:
        peak = max(use["peak_memory_mib"], 100)
        said.append(f"Main memory: at most {text.gib(peak)} of {text.gib(use['memory_mib'])} GiB.")
    elsewhere = [name for name in syntax.host_list(job.nodes) if name != this_node]
    if job.gpus and elsewhere:
        said.append(f"For the GPUs of {elsewhere[0]}, run: srun --nodelist={elsewhere[0]} gpunode job {job.label}")
    said += advice(job, use)
    return (gpu_table(use["gpus"]) if use["gpus"] else []) + [line for each in said for line in text.paragraph(each)]
