"""Join what Slurm's accounting and this node's sampler have recorded, by week and by user."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime, timedelta
from typing import NamedTuple, TypedDict

from ... import text
from ...errors import Refusal
from ...slurm.client import Slurm
from ..monitor import store
from ..monitor.store import HOUR
from . import sizes
from .history import History, Sums

QUERY = "SELECT user, sum(held), sum(used), sum(outside) FROM hours WHERE hour >= ? AND hour < ? GROUP BY user"


class Figures(TypedDict):
    """What is not known is None."""

    held_gpu_hours: float
    used_gpu_hours: float
    outside_gpu_hours: float  # hours in which the user had a process on a GPU outside any job
    measured_gpu_hours: float  # the held hours that this node's sampler saw, of which the used hours are a part
    capacity_percent: float | None
    started_jobs: int | None
    median_wait_seconds: int | None
    longest_wait_seconds: int | None


class UserUsage(Figures):
    user: str


class Span(TypedDict):
    capacity_gpu_hours: float
    full_hours: float | None  # in which all GPUs were held while jobs waited
    total: Figures
    users: list[UserUsage]


class Week(Span):
    week: str  # the date of its Monday


class Usage(Span):
    since: str
    until: str
    recorded_since: str  # the capacity is counted from then
    weeks: list[Week]
    notes: list[str]


class Tally:
    """The sums of one or several users, in seconds."""

    def __init__(self, parts: Iterable[Tally] = ()) -> None:
        self.held = self.measured = self.used = self.outside = 0.0
        self.waits: list[int] = []
        for each in parts:
            self.held += each.held
            self.measured += each.measured
            self.used += each.used
            self.outside += each.outside
            self.waits += each.waits

    def figures(self, capacity: float, knows_waits: bool) -> Figures:
        self.waits.sort()
        waits, middle = self.waits if knows_waits else [], len(self.waits) // 2
        return Figures(
            held_gpu_hours=hours(self.held),
            used_gpu_hours=hours(self.used),
            outside_gpu_hours=hours(self.outside),
            measured_gpu_hours=hours(self.measured),
            capacity_percent=round(100 * self.held / capacity, 2) if capacity else None,
            started_jobs=len(waits) if knows_waits else None,
            median_wait_seconds=(waits[middle] + waits[~middle]) // 2 if waits else None,
            longest_wait_seconds=waits[-1] if waits else None,
        )


class WeekTally(NamedTuple):
    first: int
    capacity: float
    sums: Sequence[Sums]
    users: dict[str, Tally]


def hours(seconds: float) -> float:
    return round(seconds / HOUR, 4)


def monday(timestamp: int) -> datetime:
    day = date.fromtimestamp(timestamp)
    return datetime(day.year, day.month, day.day) - timedelta(day.weekday())


def weeks(first: int, last: int) -> Iterator[tuple[int, int]]:
    """Split a period into calendar weeks. In every time zone, a week ends with one of the sampler's hours."""
    while first < last:
        end = int((monday(first) + timedelta(7)).timestamp())
        end = min(last, end + -end % HOUR)
        yield first, end
        first = end


class Report:
    """The usage between two times, which are not in the future. `user` limits it to one user."""

    def __init__(self, slurm: Slurm, first: int, last: int, user: str | None, path: str) -> None:
        self.config, self.user, self.path = slurm.config(), user, path
        self.cluster = sizes.Cluster(self.config)
        self.has_other_nodes = bool(set(self.config.nodes) - {self.config.node})
        # If a source cannot be used, these say why.
        self.no_samples = self.no_history = ""
        try:
            sampled = self.first_hour(last)
        except Refusal as error:
            self.no_samples, sampled = str(error), last
        try:
            history = History(slurm, self.cluster, first)
            self.accounted_since, self.has_everyone = history.periods[0].start, history.has_everyone
            self.first = max(first, sampled if sampled + HOUR < self.accounted_since else self.accounted_since)
            spans = list(weeks(self.first, last))
            self.weeks = [self.week(*span, sums) for sums, span in zip(history.by_week(spans), spans)]
        except Refusal as error:
            if self.no_samples:
                raise Refusal(f"{self.no_samples} {error}") from error
            self.no_history, self.has_everyone, self.first = str(error), False, max(first, sampled)
            self.weeks = [self.week(*span, []) for span in weeks(self.first, last)]

    def first_hour(self, default: int) -> int:
        with store.reading(self.path) as connection:
            return int(connection.execute("SELECT min(hour) FROM hours").fetchone()[0] or default)

    def week(self, first: int, last: int, sums: Sequence[Sums]) -> WeekTally:
        """Each source may lack jobs that the other has, and neither counts too much. So the larger sum is taken."""
        found: dict[str, Tally] = defaultdict(Tally)
        for each in sums:
            for user, seconds in each.held.items():
                found[user].held += seconds
                found[user].waits += each.waits.get(user, ())
        if not self.no_samples:
            with store.reading(self.path) as connection:
                for user, measured, used, outside in connection.execute(QUERY, (first - first % HOUR, last)):
                    tally = found[user]
                    tally.held = max(tally.held, measured)
                    tally.measured, tally.used, tally.outside = measured, used, outside
        only_sampled = last - first - sum(each.length for each in sums)
        capacity = sum(each.capacity for each in sums) + self.cluster.gpus_here * only_sampled
        return WeekTally(first, capacity, sums, {user: found[user] for user in found if self.user in (None, user)})

    def span(self, parts: Sequence[WeekTally]) -> Span:
        capacity, sums = sum(part.capacity for part in parts), [each for part in parts for each in part.sums]
        users = {user for part in parts for user in part.users}
        tallies = {user: Tally(part.users[user] for part in parts if user in part.users) for user in users}
        knows_queue, accounted = self.has_everyone and bool(sums), {user for each in sums for user in each.held}
        # Under PrivateData, the other users' hours are those of this node, which are no share of the whole cluster.
        is_partial = not (self.no_history or self.has_everyone) and (self.has_other_nodes or bool(self.no_samples))

        def figures(tally: Tally, user: str | None) -> Figures:
            is_accounted = user in accounted
            return tally.figures(0 if is_partial and not is_accounted else capacity, knows_queue or is_accounted)

        ordered = sorted(tallies, key=lambda user: (-tallies[user].held, user))
        return Span(
            capacity_gpu_hours=hours(capacity),
            full_hours=hours(sum(each.full for each in sums)) if knows_queue else None,
            total=figures(Tally(tallies.values()), self.user),
            users=[{"user": user, **figures(tallies[user], user)} for user in ordered],
        )

    def notes(self) -> Iterator[str]:
        here = (
            f"the node {self.config.node} only"
            if self.has_other_nodes and self.config.node
            else "the sampler's records"
        )
        if self.no_history:
            yield f"{self.no_history} So the figures are from {here}, and waiting times are unknown."
            return
        if not self.has_everyone:
            others = "are left out" if self.no_samples else f"are from {here}, without waiting times"
            yield (
                f"Slurm's PrivateData shows you only your own jobs, so other users' figures {others}. "
                "For the full report, run: sudo gpunode usage"
            )
        if self.accounted_since > self.first:
            start = text.moment(self.accounted_since)
            yield f"Accounting has recorded the GPUs since {start}. Earlier figures are from {here}."
        if self.no_samples:
            yield f"The used hours are unknown. {self.no_samples}"
        elif self.has_other_nodes:
            yield f"The used hours and those outside Slurm are from {here}, because each node keeps its own records."

    def usage(self, since: int, until: int) -> Usage:
        return {
            "since": text.moment(since),
            "until": text.moment(until),
            "recorded_since": text.moment(self.first),
            **self.span(self.weeks),
            "weeks": [{"week": monday(week.first).date().isoformat(), **self.span([week])} for week in self.weeks],
            "notes": list(self.notes()),
        }
