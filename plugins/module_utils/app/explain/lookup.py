"""Find a job in what slurmctld, the sampler's records and the accounting know of it."""

from __future__ import annotations

import re
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ... import values
from ...errors import Refusal
from ...slurm import answers, details, paths
from ...slurm.client import DaemonError, Slurm, unless_down
from ...slurm.details import Details
from ..monitor import ended

RECENT_DAYS = 7


class UnknownJob(Refusal):
    pass


class Found(NamedTuple):
    jobs: list[Details]  # one job, or the elements of an array
    earlier_runs: list[Details]  # of jobs that were requeued
    is_array: bool


def has_accounting(slurm: Slurm) -> bool:
    return slurm.first_settings.get("accountingstoragetype") == paths.ACCOUNTING_STORAGE


def latest(active: Sequence[Details], stored: Sequence[Details], accounted: Sequence[Details]) -> list[Details]:
    """Return the last run of each job, with what only the accounting knows of it."""
    runs = [*sorted([*accounted, *stored], key=lambda job: (job.submitted, bool(job.end))), *active]
    measured = {(job.id, job.user, job.start): job for job in accounted}
    found = []
    for job in {job.id: job for job in runs}.values():
        more = measured.get((job.id, job.user, job.start), job)
        found.append(job._replace(cancelled_by=more.cancelled_by, cpu_seconds=more.cpu_seconds, peak_mib=more.peak_mib))
    return found


def covers(label: str, wanted: str) -> bool:
    array, _mark, index = wanted.partition("_")
    is_inside = label.startswith(f"{array}_[") and any(
        int(index or -1) in each for each in answers.element_ranges(label)
    )
    return label == wanted or is_inside


def read_id(given: str) -> tuple[int, str]:
    """Return the number, and the label if one element of an array or one component is meant."""
    found = re.fullmatch(r"([1-9][0-9]{0,8})(?:([_+][0-9]{1,9})|_\[[-0-9,:%]*\])?", given.strip())
    if not found:
        raise values.refuse("The job's id", given, "give a number such as 12, or 9_1 for one element of an array.")
    return int(found[1]), found[0] if found[2] else ""


def find(slurm: Slurm, given: str, with_accounting: bool = True) -> Found:
    """Slurm's daemons need not answer if the job has been recorded."""
    number, label = read_id(given)
    stored, active, accounted, error = ended.with_id(number), [], [], None
    try:
        active = details.in_queue(slurm, f"--jobs={number}")
        has_past = not active or any(job.has_ended or job.restarts or job.label != str(number) for job in active)
        if has_accounting(slurm) and (has_past if with_accounting else not (active or stored)):
            accounted = details.accounted(slurm, "--allusers", f"--jobs={label or number}")
    except DaemonError as down:
        error = down
    jobs = [job for job in latest(active, stored, accounted) if number in (job.id, job.group)]
    # The ids begin again if Slurm has lost its state, so an old job may have the same one.
    newest = max(jobs, key=lambda job: (job.submitted, job.id == number), default=None)
    jobs = [job for job in jobs if newest and (job.user, job.group) == (newest.user, newest.group)]
    is_array = not label and any(job.label.startswith(f"{number}_") for job in jobs)
    if not is_array:
        jobs = [job for job in jobs if (covers(job.label, label) if label else job.id == number)][:1]
    if not jobs:
        raise error or UnknownJob(f"There is no job {given.strip()} that you may see. List yours with: gpunode job")
    last = {(job.id, job.user): job.submitted for job in jobs}
    earlier = [job for job in accounted if job.start and job.submitted < last.get((job.id, job.user), 0)]
    return Found(sorted(jobs, key=lambda job: (not job.start, job.start, job.id)), earlier, is_array)


def one(slurm: Slurm, given: str) -> Details:
    """Find a job that is not a whole array."""
    found = find(slurm, given, with_accounting=False)
    if len(found.jobs) > 1:
        example = found.jobs[0].label
        raise values.refuse("The job's id", given, f"this is an array. Name one of its elements, such as {example}.")
    return found.jobs[0]


def recent(slurm: Slurm, user: str) -> list[list[Details]]:
    """Return a user's jobs in the order of their submission. The elements of an array are one entry."""
    active, since = details.in_queue(slurm, f"--user={user}"), f"--starttime=now-{RECENT_DAYS}days"
    own = ("--allocations", f"--user={user}", since)
    accounted = unless_down(details.accounted, slurm, *own) if has_accounting(slurm) else None
    stored = [] if accounted else ended.of_user(user, time.time() - RECENT_DAYS * ended.DAY)
    groups: dict[int, list[Details]] = {}
    for job in sorted(latest(active, stored, accounted or []), key=lambda job: job.group):
        groups.setdefault(job.group, []).append(job)
    return list(groups.values())


def phase(state: str) -> str:
    named = {"COMPLETED": "completed", "CANCELLED": "cancelled", "PENDING": "waiting"}
    return named.get(state) or ("failed" if state in details.ENDED else "running")


def tally(jobs: Iterable[Details]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for job in jobs:
        counts[phase(job.state)] += answers.element_count(job.label)
    return counts


def progress(counts: Counter[str]) -> str:
    total = sum(counts.values())
    return f"{total - counts['waiting'] - counts['running']} of {total} done"


def array_state(jobs: Sequence[Details]) -> str:
    order = ("running", "waiting", "failed", "cancelled", "completed")
    return min(jobs, key=lambda job: order.index(phase(job.state))).state
