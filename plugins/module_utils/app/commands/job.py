"""`gpunode job`: how well one job has used its GPUs and its memory."""

from __future__ import annotations

import re
import sqlite3
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from datetime import datetime
from typing import TypedDict

from ... import text, values
from ...errors import Refusal
from ..monitor import store
from ..monitor.settings import DATABASE
from ..shared import cli

SUMMARY = "show how well a job has used its GPUs and memory"
# Below these thresholds, the output suggests requesting fewer GPUs or less memory.
LOW_PERCENT, LOW_MEMORY_PART = 10, 0.25


class GpuUse(TypedDict):
    index: int
    name: str
    part: float
    held_seconds: int
    idle_seconds: int
    utilization: float | None
    peak_memory_mib: int
    memory_mib: int | None


class JobUse(TypedDict):
    id: int
    user: str
    name: str
    partition: str
    start: str
    last_seen: str
    runs: int  # more than 1 if the job was requeued; the figures describe the last run
    peak_memory_mib: int
    memory_mib: int
    gpus: list[GpuUse]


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


def gather(given: str, path: str = DATABASE) -> JobUse:
    if not re.fullmatch(r"[0-9]{1,10}", given):
        fix = "give the number that gpunode status shows. For an element of an array, that is its SLURM_JOB_ID."
        raise values.refuse("The job's id", given, fix)
    with store.reading(path) as connection:
        rows = connection.execute("SELECT * FROM runs WHERE job = ? ORDER BY start, gpu", [int(given)]).fetchall()
    if not rows:
        raise Refusal(
            f"There is no record of job {given} on this host. A job is recorded on the node where it holds a GPU, "
            "from the first sample after its start."
        )
    latest = [row for row in rows if row["start"] == rows[-1]["start"]]
    start, last_seen = (datetime.fromtimestamp(rows[-1][key]).isoformat(" ") for key in ("start", "last"))
    return JobUse(
        id=int(given),
        user=rows[-1]["user"],
        name=rows[-1]["name"],
        partition=rows[-1]["partition"],
        start=start,
        last_seen=last_seen,
        runs=len({row["start"] for row in rows}),
        peak_memory_mib=max(row["peak_mib"] for row in latest),
        memory_mib=rows[-1]["asked_mib"],
        gpus=[gpu_use(row) for row in latest],
    )


def remarks(job: JobUse) -> Iterator[str]:
    yield f"Main memory: at most {text.gib(job['peak_memory_mib'])} of {text.gib(job['memory_mib'])} GiB."
    if job["runs"] > 1:
        yield f"The job was started {job['runs']} times. These are the figures of its last run."
    unused = [
        str(gpu["index"]) for gpu in job["gpus"] if gpu["utilization"] is not None and gpu["utilization"] < LOW_PERCENT
    ]
    if unused:
        yield f"The job hardly used GPU {', '.join(unused)}."
    if 0 < job["peak_memory_mib"] < LOW_MEMORY_PART * job["memory_mib"]:
        yield "With a smaller --mem, it would leave more memory for other jobs."


def lines(job: JobUse) -> list[str]:
    rows = [
        [
            *(gpu["index"], gpu["name"], text.duration(gpu["held_seconds"]), text.percent(gpu["utilization"])),
            text.duration(gpu["idle_seconds"]),
            "/".join(text.gib(each) for each in (gpu["peak_memory_mib"], gpu["memory_mib"]) if each is not None)
            + " GiB",
        ]
        for gpu in job["gpus"]
    ]
    return [
        *text.paragraph(f"Job {job['id']} ({job['name']}) of {job['user']}, in the queue {job['partition']}"),
        f"Started {job['start']}, last measured {job['last_seen']}",
        *text.table([["GPU", "MODEL", "HELD", "MEAN USE", "IDLE", "PEAK MEMORY"], *rows], (0, 2, 3, 4, 5)),
        *(line for remark in remarks(job) for line in text.paragraph(remark)),
    ]


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID")


def run(asked: Namespace) -> None:
    found = gather(asked.id)
    cli.show(asked, found, lines(found))
