"""`gpunode job`: why a job waits or how it has ended, or a list of the caller's recent jobs."""

from __future__ import annotations

import os
import pwd
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from ... import text
from ...slurm.client import Slurm, SlurmError
from ...slurm.details import Details
from ..explain import efficiency, logs, lookup, story
from ..monitor.node import Node
from ..shared import cli

SUMMARY = "say why a job waits or has ended, or list your recent jobs"
JOBS_LISTED, LOG_LINES = 20, 10


def list_recent(asked: Namespace) -> None:
    user = pwd.getpwuid(os.getuid()).pw_name
    groups = lookup.recent(Slurm.find(), user)
    entries, rows = [], []
    for jobs in groups[-JOBS_LISTED:]:
        job, state, is_array = jobs[-1], lookup.array_state(jobs), "_" in jobs[-1].label
        start = min((each.start for each in jobs if each.start), default=0)
        end = max(each.end or time.time() for each in jobs)
        progress = lookup.progress(lookup.tally(jobs)) if is_array else None
        started = text.exact_moment(start) if start else None
        entries.append({"id": job.group, "name": job.name, "state": state, "start": started, "progress": progress})
        times = [text.moment(start), text.duration(end - start)] if start else ["", ""]
        rows.append([job.group, state, *times, job.name, progress or ""])
    lines = [f"You have had no jobs in the last {lookup.RECENT_DAYS} days. To start one, see: gpunode help"]
    if rows:
        lines = text.table([["JOB", "STATE", "STARTED", "TIME", "NAME", "ARRAY"], *rows], (0, 3))
        lines += [f"These are the last {JOBS_LISTED} of {len(groups)} jobs."] * (len(groups) > JOBS_LISTED)
        lines.append(f"To see why a job waits or has ended, run: gpunode job {rows[-1][0]}")
    cli.show(asked, {"jobs": entries}, lines)


def find(slurm: Slurm, given: str) -> lookup.Found:
    try:
        return lookup.find(slurm, given)
    except (lookup.UnknownJob, SlurmError):
        number, label = lookup.read_id(given)
        measured = None if label else efficiency.from_measurements(number)
        if not measured:
            raise
        return lookup.Found([measured], [], is_array=False)


def times(job: Details) -> str:
    if not job.start:
        return f"Submitted {text.moment(job.submitted)}"
    ended = f", ended after {text.duration(job.end - job.start)}" if job.end else ""
    return f"Started {text.moment(job.start)}{job.nodes and f' on {job.nodes}'}{ended}"


def log_lines(tails: Sequence[logs.Tail]) -> list[str]:
    shown = []
    for tail in tails:
        heading = f"The log {text.printable(tail.path)} {'ends with:' if tail.lines else 'is empty.'}"
        shown += ["", *(text.paragraph(tail.problem) or [heading])]
        shown += [f"  {text.cut(text.printable(line), text.WIDTH - 2)}" for line in tail.lines[-LOG_LINES:]]
    return shown


def describe(asked: Namespace) -> None:
    node = Node(Slurm.find())
    found = find(node.slurm, asked.id)
    job = found.jobs[0]
    told = story.of_array(node, found) if found.is_array else story.of_job(node, job, found.earlier_runs)
    label = str(job.group) if found.is_array else lookup.read_id(asked.id)[1] or job.label
    state, use = lookup.array_state(found.jobs), efficiency.gather(job)
    paths = [tail.path for tail in told.tails] or ([] if found.is_array else logs.paths_of(job))
    data = {
        "id": job.group if found.is_array else job.id,
        "label": label,
        "user": job.user,
        "name": job.name,
        "partition": job.partition,
        "state": state,
        "cause": told.cause,
        "explanation": " ".join(told.sentences),
        "blocked_by": told.blocked_by,
        "expected_start": told.expected_start and text.exact_moment(told.expected_start),
        "suggestion": told.suggestion,
        "start": text.exact_moment(job.start) if job.start else None,
        "end": text.exact_moment(job.end) if job.end and not found.is_array else None,
        "exit_code": job.exit_code if job.end and not found.is_array else None,
        "log": paths[0] if paths else None,
        "log_lines": [line for tail in told.tails for line in tail.lines[-LOG_LINES:]],
        "elements": lookup.tally(found.jobs) if found.is_array else None,
        **use,
    }
    lines = text.paragraph(f"Job {label} ({job.name}) of {job.user}, in the queue {job.partition}: {state}")
    lines += [] if found.is_array else [times(job)]
    lines += ["", *(line for each in told.sentences for line in text.paragraph(each))]
    measured = [] if found.is_array or not job.start else efficiency.lines(job, use, node.name)
    cli.show(asked, data, [*lines, *([""] * bool(measured)), *measured, *log_lines(told.tails)])


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("id", nargs="?", metavar="ID", help="such as 12, or 9_1 for one element of an array")


def run(asked: Namespace) -> None:
    (list_recent if asked.id is None else describe)(asked)
