"""Keep the details of the jobs that have ended. slurmctld soon forgets them, and the accounting lacks the log's path.

Each file has the jobs of a thousand ids, one on each line, so finding a job reads one file. An element of an array is
filed both under its own id and under the array's.
"""

from __future__ import annotations

import contextlib
import json
import os
import re
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from ...slurm import details
from ...slurm.answers import Job
from ...slurm.details import Details
from ...slurm.paths import FAULT_MARK
from ...system import files, records
from .model import Sample
from .node import Node

IDS_PER_FILE, DAY = 1000, 86400


def folder() -> Path:
    return Path(records.FOLDER, "jobs")


def path_of(job_id: int) -> Path:
    return folder() / f"{job_id // IDS_PER_FILE}.jsonl"


def read(path: Path, *marks: str) -> Iterator[Details]:
    """Yield the jobs whose lines have one of the marks. A line that a full disk or a crash has cut off is skipped."""
    for line in (files.read(path) or "").splitlines():
        if any(mark in line for mark in marks):
            with contextlib.suppress(ValueError, TypeError):
                stored = json.loads(line)
                if stored.pop("format") == records.FORMAT:
                    yield Details(**stored)


def with_id(job_id: int) -> list[Details]:
    """Return the job, or the elements of the array."""
    return list(read(path_of(job_id), f'"id": {job_id},', f'"label": "{job_id}_'))


def labels_in_array(array_id: int) -> set[str]:
    return set(re.findall(rf'"label": "({array_id}_[^"]*)"', files.read(path_of(array_id)) or ""))


def of_user(user: str, since: float) -> list[Details]:
    recent = (path for path in folder().glob("*.jsonl") if path.stat().st_mtime > since)
    return [job for path in recent for job in read(path, f'"user": {json.dumps(user)}') if job.end > since]


def append(jobs: Sequence[Details], is_private: bool) -> None:
    lines = defaultdict(list)
    for job in jobs:
        stored = {name: value for name, value in job._asdict().items() if value is not None}
        for path in dict.fromkeys(map(path_of, (job.id, job.group))):
            lines[path].append(json.dumps({"format": records.FORMAT, **stored}))
    folder().mkdir(0o700, exist_ok=True)
    folder().chmod(0o700 if is_private else 0o755)
    for path, own in lines.items():
        with path.open("a", encoding="ascii") as stream:
            # The line break comes first, in case the last line was cut off.
            stream.write("".join(f"\n{line}" for line in own))


def prune(retention_days: int) -> None:
    """Age is counted from the last file but one, so that a clock that jumps ahead deletes nothing."""
    times = {path: path.stat().st_mtime for path in folder().glob("*.jsonl")}
    reference = min([time.time(), *sorted(times.values())[-2:]])
    for path in (path for path in times if times[path] < reference - retention_days * DAY):
        os.unlink(path)


def new_faults(before: Sample, sample: Sample) -> dict[int, str]:
    """Return a note for each job whose GPU has got a fault between the samples. The job may have died meanwhile."""
    return {
        job["id"]: f"{FAULT_MARK} appeared on GPU {card['index']} during the job: {'; '.join(card['faults'])}."
        for old, card in zip(before["gpus"], sample["gpus"])
        if set(card["faults"]) - set(old["faults"]) and old["uuid"] == card["uuid"]
        for job in (*old["jobs"], *card["jobs"])
    }


class Recorder:
    def __init__(self, retention_days: int) -> None:
        self.retention_days = retention_days
        self.written: set[Details] = set()

    def step(self, node: Node, before: Sample | None, sample: Sample, active: Sequence[Job]) -> None:
        listed = details.in_queue(node.slurm, states=",".join(details.ENDED))
        labels = {**{job.id: job.label for job in listed}, **{job.id: job.label for job in active}}
        for job_id, note in new_faults(before or sample, sample).items():
            node.slurm.update_job(labels.get(job_id, job_id), AdminComment=note.replace('"', "'"))
        new = [job for job in listed if job not in self.written]
        try:
            append([job for job in new if not job.is_own], node.is_private)
            if any(job.id % IDS_PER_FILE == 0 for job in new):
                prune(self.retention_days)
        except OSError as error:
            sample["problems"].append(f"The jobs that end are not being recorded: {error}")
        else:
            self.written = set(listed)
