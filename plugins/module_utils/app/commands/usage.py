"""`gpunode usage`: the GPU hours that each user has held, and has really used."""

from __future__ import annotations

import csv
import io
import re
import time
from argparse import ArgumentParser, Namespace
from datetime import datetime
from typing import TypedDict

from ... import text, values
from ..monitor import store
from ..monitor.settings import DATABASE
from ..monitor.store import HOUR
from ..shared import cli, dates

SUMMARY = "show the GPU hours that each user has held and used on this host"
BAR = 40
QUERY = """
SELECT user, sum(held), sum(used), sum(outside) FROM hours WHERE hour >= ? AND hour < ? AND user = coalesce(?, user)
GROUP BY user ORDER BY 2 DESC, 1
"""


class UserUsage(TypedDict):
    user: str
    held_gpu_hours: float
    used_gpu_hours: float
    outside_gpu_hours: float  # hours in which the user had a process on a GPU outside any job


class Usage(TypedDict):
    since: str
    until: str
    users: list[UserUsage]


def gather(since: str, until: str | None, user: str | None, now: float, path: str = DATABASE) -> Usage:
    """Sum each user's GPU hours. The records are hourly totals, so the period is widened to whole hours."""
    first, last = dates.ago("--since", since, now), dates.ago("--until", until, now) if until else int(now) + 1
    if first >= last:
        raise values.refuse("--since", since, f"give a time before {until or 'now'}.")
    first, last = first - first % HOUR, last + -last % HOUR
    with store.reading(path) as connection:
        rows = connection.execute(QUERY, (first, last, user)).fetchall()
    users = [
        UserUsage(
            user=name,
            held_gpu_hours=round(held / HOUR, 4),
            used_gpu_hours=round(used / HOUR, 4),
            outside_gpu_hours=round(outside / HOUR, 4),
        )
        for name, held, used, outside in rows
    ]
    since, until = (datetime.fromtimestamp(max(0, each)).isoformat(" ", "minutes") for each in (first, last))
    return Usage(since=since, until=until, users=users)


def heading(usage: Usage) -> str:
    return f"GPU hours from {usage['since']} to {usage['until']}{'' if usage['users'] else ': none'}"


def table(usage: Usage) -> list[str]:
    def row(name: str, held: float, used: float, outside: float) -> list[str]:
        return [name, f"{held:.2f}", f"{used:.2f}", text.percent(100 * used / held if held else None), f"{outside:.2f}"]

    figures = {
        each["user"]: (each["held_gpu_hours"], each["used_gpu_hours"], each["outside_gpu_hours"])
        for each in usage["users"]
    }
    rows = [row(name, *hours) for name, hours in figures.items()]
    rows += [row("(all)", *map(sum, zip(*figures.values())))] if len(rows) > 1 else []
    header = ["USER", "HELD", "USED", "USED/HELD", "OUTSIDE SLURM"]
    return [heading(usage), *(text.table([header, *rows], (1, 2, 3, 4)) if rows else ())]


def chart(usage: Usage) -> list[str]:
    most, rows = max((each["held_gpu_hours"] for each in usage["users"]), default=0) or 1, []
    for each in usage["users"]:
        held, used = each["held_gpu_hours"], each["used_gpu_hours"]
        drawn = ("#" * round(BAR * used / most)).ljust(round(BAR * held / most), ".")
        rows.append([each["user"], drawn.ljust(BAR), f"{used:.1f} of {held:.1f}"])
    return [heading(usage), *([*text.table(rows, (1, 2)), "# used   . held, and not used"] if rows else ())]


def as_csv(usage: Usage) -> list[str]:
    """Format the usage as CSV. A name that a spreadsheet would read as a formula gets a leading apostrophe."""
    written = io.StringIO()
    writer = csv.DictWriter(written, list(UserUsage.__annotations__))
    writer.writeheader()
    writer.writerows(
        {**each, "user": re.sub(r"^(?=\s*[=+@-])", "'", text.printable(each["user"]))} for each in usage["users"]
    )
    return written.getvalue().splitlines()


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--since", default="30d", help="such as 12h, 7d, 4w or 2026-03-01 (default: 30d)")
    parser.add_argument("--until", help="the end, in the same forms (default: now)")
    parser.add_argument("--user", help="show only this user")
    formats = parser.add_mutually_exclusive_group()
    formats.add_argument("--csv", action="store_true", help="print CSV")
    formats.add_argument("--chart", action="store_true", help="draw a bar for each user")


def run(asked: Namespace) -> None:
    found = gather(asked.since, asked.until, asked.user, time.time())
    cli.show(asked, found, (as_csv if asked.csv else chart if asked.chart else table)(found))
