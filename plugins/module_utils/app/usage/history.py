"""Sum the runs in Slurm's accounting, one week at a time, because sacct needs much memory for a long answer."""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from ...errors import Refusal
from ...slurm import accounted, paths
from ...slurm.accounted import Period, Run
from ...slurm.answers import is_own_job
from ...slurm.client import Slurm
from . import sizes

QUESTIONS_AT_ONCE = 3


class Sums(NamedTuple):
    """All in seconds."""

    length: int
    capacity: float
    held: Mapping[str, float]  # by user
    waits: Mapping[str, list[int]]  # of the runs that started, by user
    full: int  # in which all GPUs were held while jobs waited


def full_seconds(gpus: float, holding: Mapping[int, float], waiting: Mapping[int, int]) -> int:
    """`holding` and `waiting` say by how much the held GPUs and the waiting jobs changed at each time."""
    total, before, held, jobs, nearly_all = 0, 0, 0.0, 0, gpus - 1e-6
    for moment in sorted(holding):
        if jobs and held > nearly_all:
            total += moment - before
        before, held, jobs = moment, held + holding[moment], jobs + waiting.get(moment, 0)
    return total


class History:
    def __init__(self, slurm: Slurm, cluster: sizes.Cluster, first: int) -> None:
        """Find out what accounting can tell the caller from `first` on. Raise a Refusal if that is nothing."""
        if slurm.config().settings.get("accountingstoragetype") != paths.ACCOUNTING_STORAGE:
            raise Refusal("Slurm's accounting is off.")
        self.slurm, self.cluster, periods = slurm, cluster, accounted.periods(slurm)
        if not periods:
            raise Refusal("Slurm's accounting does not list the cluster's GPUs for you.")
        if not cluster.is_tracked(periods[-1]):
            raise Refusal("Slurm's AccountingStorageTRES lacks gres/gpu, or the types of the MIG devices.")
        self.has_everyone = accounted.shows_all_jobs(slurm)
        # slurmdbd may keep jobs for longer than the cluster's earlier resources.
        if first < periods[0].start:
            periods[0] = periods[0]._replace(
                start=accounted.first_run(slurm, first, periods[0].start, self.has_everyone)
            )
        self.periods = list(filter(cluster.is_tracked, periods))

    def ask(self, week: tuple[int, int]) -> list[tuple[Period, int, int, Iterable[Run]]]:
        spans = ((each, max(week[0], each.start), min(week[1], each.end or week[1])) for each in self.periods)
        return [
            (period, first, last, accounted.runs(self.slurm, first, last, self.has_everyone))
            for period, first, last in spans
            if first < last
        ]

    def by_week(self, weeks: Iterable[tuple[int, int]]) -> Iterator[list[Sums]]:
        """Each week is summed while Slurm works on the next ones. It has a part for each period that it overlaps."""
        with ThreadPoolExecutor(QUESTIONS_AT_ONCE) as pool:
            for parts in pool.map(self.ask, weeks):
                yield [self.sums(*part) for part in parts]

    def sums(self, period: Period, first: int, last: int, listed: Iterable[Run]) -> Sums:
        size = functools.lru_cache(maxsize=None)(functools.partial(self.cluster.job_gpus, period))
        held: dict[str, float] = defaultdict(float)
        waits: dict[str, list[int]] = defaultdict(list)
        holding: dict[int, float] = defaultdict(float)
        waiting: dict[int, int] = defaultdict(int)
        # This runs for each job of a year, so it compares instead of calling min and max.
        for eligible, started, ended, user, name, nodes, given, asked in listed:
            gpus = size(given or asked, nodes)
            end = ended if 0 < ended < last else last
            if not gpus or end < first:
                continue
            has_started = given and 0 < started < last
            start = end if not has_started else started if started > first else first
            if start < end:
                holding[start] += gpus
                holding[end] -= gpus
            # The GPUs of these jobs are not free, but no user holds them or waits for them.
            if name in paths.OWN_JOBS and is_own_job(user, name, (ended or last) - (started or end)):
                continue
            if has_started:
                held[user] += gpus * (end - start)
                if started >= first:
                    waits[user].append(started - eligible if started > eligible else 0)
            since = eligible if eligible > first else first
            if since < start:
                waiting[since] += 1
                waiting[start] -= 1
        capacity = sizes.gpus(period.gres)
        full = full_seconds(capacity, {**dict.fromkeys(waiting, 0.0), **holding}, waiting)
        return Sums(last - first, capacity * (last - first), held, waits, full)
