"""What Slurm knows of one job beyond its place in the queue: where its output goes, and how it ended."""

from __future__ import annotations

import os
import re
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from . import answers
from .client import Slurm, SlurmError

ENDED = (
    *("COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "OUT_OF_MEMORY"),
    *("NODE_FAIL", "BOOT_FAIL", "PREEMPTED", "DEADLINE"),
)
QUEUE_FIELDS = (
    *("JobID", "JobArrayID", "UserName", "Name", "Partition", "State", "NodeList", "SubmitTime", "StartTime"),
    *("EndTime", "TimeLimit", "exit_code", "tres-alloc", "WorkDir", "admin_comment", "RestartCnt"),
    *("BatchFlag", "BatchHost", "StdOut", "StdErr"),
)
# The first fifteen mean the same as those of squeue.
ACCOUNTED_FIELDS = (
    *("JobIDRaw", "JobID", "User", "JobName", "Partition", "State", "NodeList", "Submit", "Start"),
    *("End", "Timelimit", "ExitCode", "AllocTRES", "WorkDir", "AdminComment"),
    *("TotalCPU", "MaxRSS"),
)


class Details(NamedTuple):
    """One run of a job. A time is 0 if it has not come."""

    id: int
    label: str
    user: str
    name: str
    partition: str
    state: str
    nodes: str = ""
    submitted: int = 0
    start: int = 0
    end: int = 0
    minutes: int | None = None
    exit_code: int = 0
    signal: int = 0
    cpus: int = 0
    memory_mib: int = 0
    gpus: int = 0  # or shards
    work_dir: str = ""
    note: str = ""  # Slurm's AdminComment
    # Only slurmctld knows these.
    restarts: int = 0
    output: str | None = None  # empty for an interactive job
    errors: str | None = None
    # Only the accounting knows these.
    cancelled_by: int | None = None
    cpu_seconds: float | None = None
    peak_mib: int = 0

    @property
    def has_ended(self) -> bool:
        return self.state in ENDED or self.state == "COMPLETING"

    @property
    def is_own(self) -> bool:
        """Whether the collection submitted this job, as a placeholder or as a test."""
        run_seconds = (self.end or time.time()) - self.start if self.start else 0
        return answers.is_own_job(self.user, self.name, run_seconds)

    @property
    def group(self) -> int:
        """The id of the job's array, or else its own."""
        return int(re.split("[_+]", self.label)[0])


def exit_status(shown: str) -> tuple[int, int]:
    """Return the exit code and the signal. The squeue of Slurm 22.05 prints them as one number, like wait()."""
    code, colon, signal = shown.partition(":")
    if colon:
        return int(code), int(signal)
    status = int(code) if code.isdigit() else 0
    return (0, status & 127) if status & 127 else (status >> 8 & 255, 0)


def common(cells: Sequence[str]) -> Details:
    number, label, user, name, partition, state, nodes, submitted, start, end, limit, status, tres = cells[:13]
    state, nodes = state.partition(" ")[0], nodes.replace("None assigned", "")
    amounts = dict(re.findall(r"\b(cpu|gres/gpu|gres/shard)=(\d+)", tres))
    return Details(
        *(int(number), label, user, name, partition, state, nodes, answers.timestamp(submitted)),
        answers.timestamp(start) if nodes else 0,
        answers.timestamp(end) if state not in ("PENDING", "RUNNING", "SUSPENDED") else 0,
        answers.minutes(limit),
        *exit_status(status),
        int(amounts.get("cpu", 0)),
        answers.memory_mib(tres),
        int(amounts.get("gres/gpu") or amounts.get("gres/shard", 0)),
        cells[13],
        cells[14].replace("(null)", ""),
    )


def file_name(pattern: str, job: Details, node: str) -> str:
    """Fill in a pattern of sbatch's --output."""
    index = job.label.partition("_")[2]
    # Slurm 22.05 gives this default for the elements of an array too.
    if pattern == f"{job.work_dir}/slurm-{job.id}.out" and index:
        pattern = "slurm-%A_%a.out"
    task = int(index) if index.isdigit() else 0xFFFFFFFE
    numbers = {"j": job.id, "J": job.id, "A": job.group if index else job.id, "a": task, "b": task % 10, "n": 0, "t": 0}
    words = {"u": job.user, "x": job.name, "N": node, "s": "batch", "%": "%"}

    def fill(found: re.Match[str]) -> str:
        return words.get(found[2]) or str(numbers[found[2]]).zfill(min(int(found[1] or 0), 10))

    # A backslash turns the patterns off.
    named = pattern.replace("\\", "") if "\\" in pattern else re.sub(r"%(\d{0,9})([jJAabntuxNs%])", fill, pattern)
    return os.path.join(job.work_dir, named)


def from_queue(cells: Sequence[str]) -> Details:
    job = common(cells)
    restarts, is_batch, node, output, errors = cells[15:]
    output, errors = (
        file_name(each, job, node) if is_batch != "0" else ""
        for each in (output, errors.replace("(null)", "") or output)
    )
    return job._replace(restarts=int(restarts or 0), output=output, errors=errors)


def in_queue(slurm: Slurm, *options: str, states: str = "all") -> list[Details]:
    """Return jobs that slurmctld has. It keeps a job for five minutes after its end."""
    try:
        return list(map(from_queue, slurm.queue_rows(QUEUE_FIELDS, states, *options)))
    except SlurmError as error:
        if "Invalid job id" in error.output:
            return []
        raise


def seconds(shown: str) -> float:
    """Read a time such as 1-02:03:04 or 03:04.567."""
    parts = reversed(re.findall(r"[\d.]+", shown))
    return sum(float(part) * unit for part, unit in zip(parts, (1, 60, 3600, 86400)))


def peak_mib(shown: str) -> int:
    found = re.fullmatch(r"([\d.]+)([KMGT]?)", shown)
    return int(float(found[1]) * 1024 ** " KMGT".index(found[2] or " ")) >> 20 if found else 0


def from_accounting(cells: Sequence[str], peaks: Mapping[tuple[str, int], int]) -> Details:
    job, canceller = common(cells), cells[5].partition(" by ")[2]
    return job._replace(
        cancelled_by=int(canceller) if canceller.isdigit() else None,
        cpu_seconds=seconds(cells[15]) if job.end else None,
        peak_mib=peaks.get((cells[1], job.start), 0),
    )


def accounted(slurm: Slurm, *options: str) -> list[Details]:
    """Return each run of the jobs that these options of sacct select. sacct lists a run's steps after it."""
    runs: list[Sequence[str]] = []
    peaks: dict[tuple[str, int], int] = defaultdict(int)
    for cells in slurm.accounted_rows(ACCOUNTED_FIELDS, "--duplicates", *options):
        if "." not in cells[0]:
            runs.append(cells)
        elif runs and cells[16]:
            run = (runs[-1][1], answers.timestamp(runs[-1][8]))
            peaks[run] = max(peaks[run], peak_mib(cells[16]))
    return [from_accounting(cells, peaks) for cells in runs]
