"""`gpunode usage`: the GPU hours that each user has held and used, and how long jobs have waited."""

from __future__ import annotations

import csv
import io
import re
import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from pathlib import Path

from ... import text, values
from ...slurm.client import Slurm
from ..monitor.settings import DATABASE
from ..monitor.store import HOUR
from ..shared import cli, dates
from ..usage import page, wording
from ..usage.figures import Figures, Report, Usage

SUMMARY = "show each user's GPU hours and waiting times"
BAR = 40


def gather(since: str, until: str | None, user: str | None, now: float, path: str = DATABASE) -> Usage:
    """The sampler's records are hourly totals, so the period is widened to whole hours."""
    first, last = dates.ago("--since", since, now), dates.ago("--until", until, now) if until else int(now) + 1
    if first >= last:
        raise values.refuse("--since", since, f"give a time before {until or 'now'}.")
    if user is not None and not user.isprintable():
        raise values.refuse("--user", user, "give the name of a user.")
    first, last = max(0, first - first % HOUR), max(0, last + -last % HOUR)
    return Report(Slurm.find(), first, min(last, int(now) + 1), user, path).usage(first, last)


def sentences(usage: Usage) -> list[str]:
    return ["", *(line for sentence in wording.sentences(usage) for line in text.paragraph(sentence))]


def table(usage: Usage) -> list[str]:
    def part(
        header: Sequence[str], cells: Callable[[Figures], list[str]], rows: list[tuple[str, Figures]]
    ) -> list[str]:
        listed = [["USER", *map(str.upper, header)], *([name, *cells(each)] for name, each in rows)]
        return text.table(listed, range(1, len(header) + 1)) if rows else []

    rows = wording.named_rows(usage)
    waits = part(wording.WAITS_HEADER, wording.waits_cells, [row for row in rows if row[1]["started_jobs"]])
    hours = part(wording.HOURS_HEADER, wording.hours_cells, rows)
    return [wording.heading(usage), *hours, *(["", *waits] if waits else ()), *sentences(usage)]


def chart(usage: Usage) -> list[str]:
    most, rows = max((each["held_gpu_hours"] for each in usage["users"]), default=0) or 1, []
    for each in usage["users"]:
        held, used, drawn = each["held_gpu_hours"], each["used_gpu_hours"], ""
        for hours, mark in ((used, "#"), (each["measured_gpu_hours"], "."), (held, "?")):
            drawn = drawn.ljust(round(BAR * hours / most), mark)
        rows.append([each["user"], drawn.ljust(BAR), f"{used:.1f} of {held:.1f}"])
    bars = [*text.table(rows, (1, 2)), "# used   . held, and not used   ? held, and not measured"] if rows else []
    return [wording.heading(usage), *bars, *sentences(usage)]


def as_csv(usage: Usage) -> list[str]:
    """Format the usage as CSV. A name that a spreadsheet would read as a formula gets a leading apostrophe."""
    written = io.StringIO()
    writer = csv.DictWriter(written, ["user", *Figures.__annotations__])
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
    formats.add_argument("--html", nargs="?", const="-", metavar="FILE", help="write a page with charts, or print it")


def run(asked: Namespace) -> None:
    found = gather(asked.since, asked.until, asked.user, time.time(), DATABASE)
    lines = (page.render if asked.html else as_csv if asked.csv else chart if asked.chart else table)(found)
    if asked.html and asked.html != "-":
        Path(asked.html).write_text("\n".join([*lines, ""]), encoding="ascii")
        lines = [f"Wrote {text.printable(asked.html)}"]
    cli.show(asked, found, lines)
    if asked.csv:
        # CSV has no place for what the figures leave out.
        sys.stderr.writelines(f"gpunode: {text.printable(note)}\n" for note in found["notes"])
