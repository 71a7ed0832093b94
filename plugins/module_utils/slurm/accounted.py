"""What Slurm's accounting knows of the cluster's past: its GPUs, and the runs of its jobs."""

from __future__ import annotations

import os
import pwd
import re
from collections.abc import Iterator
from typing import NamedTuple, Tuple

from .client import SECONDS, Slurm, new_separator

# Slurm refuses an earlier timestamp.
FIRST_TIME = 1000000
RUN_FIELDS = ("Eligible", "Start", "End", "User", "JobName", "NodeList", "AllocTRES", "ReqTRES")
# The RUN_FIELDS of one run. A year has too many runs to make an object of each.
Run = Tuple[int, int, int, str, str, str, str, str]


class Period(NamedTuple):
    """A time in which the cluster's resources did not change."""

    start: int
    end: int  # 0 for the current one
    gres: dict[str, int]


def gres_of(tres: str) -> dict[str, int]:
    """Return the counts by names such as gpu, gpu:1g.10gb and shard. The count of gpu includes those of its types."""
    return {name: int(count) for name, count in re.findall(r"gres/([^=,]+)=(\d+)", tres)}


def timestamps(cells: list[str]) -> list[int]:
    """Slurm prints None or Unknown for a time that has not come, and this returns 0 for it."""
    return [int(cell) if cell.isdigit() else 0 for cell in cells]


def periods(slurm: Slurm) -> list[Period]:
    words = ("event=cluster", slurm.cluster_filter, f"start=uts{FIRST_TIME}", "format=TimeStart,TimeEnd,TRES")
    rows = (row.split("|") for row in slurm.accounting("list", "event", *words, seconds=SECONDS))
    found = (Period(int(start), timestamps([end])[0], gres_of(tres)) for start, end, tres in rows)
    return sorted(found, key=lambda period: period.start)


def shows_all_jobs(slurm: Slurm) -> bool:
    """Whether PrivateData, in slurm.conf or in slurmdbd.conf, lets the caller see other users' jobs."""
    if os.getuid() == 0:
        return True
    shown = slurm.ask("sacctmgr", "show", "config", daemon="slurmdbd")
    if not re.search(r"^PrivateData .*(jobs|usage)", shown, re.MULTILINE):
        return True
    name = pwd.getpwuid(os.getuid()).pw_name
    levels = slurm.accounting("list", "user", f"name={name}", "format=AdminLevel", seconds=SECONDS)
    return bool({"Operator", "Administrator"} & set(levels))


def sacct(slurm: Slurm, first: int, last: int, everyone: bool, *options: str) -> str:
    """List the runs that waited or ran between two times. Without --duplicates, only a job's last run is listed."""
    period = (f"--starttime=uts{max(first, FIRST_TIME)}", f"--endtime=uts{max(last, FIRST_TIME + 1)}")
    users = "--allusers" if everyone else f"--user={os.getuid()}"
    words = ("--noheader", "--parsable", "--allocations", "--duplicates", users, *period, *options)
    return slurm.ask("sacct", *words, daemon="slurmdbd", seconds=120)


def first_run(slurm: Slurm, first: int, last: int, everyone: bool) -> int:
    """Return since when the runs that ended between two times are recorded, or `last` if there is none."""
    ended = re.findall(r"(\d+)\|(\d+)", sacct(slurm, first, last, everyone, "--format=Eligible,End"))
    return min([last, *(int(eligible) for eligible, end in ended if int(end) < last)])


def parse_runs(listed: str, separator: str) -> Iterator[Run]:
    cells, width = listed.split(separator), len(RUN_FIELDS)
    eligible, start, end, *others = (cells[at:-1:width] for at in range(width))
    yield from zip(map(int, eligible), timestamps(start), timestamps(end), *others)


def runs(slurm: Slurm, first: int, last: int, everyone: bool) -> Iterator[Run]:
    """Slurm is asked at once, and its answer is parsed when the result is read. Held jobs are not listed."""
    separator = new_separator()
    listed = sacct(slurm, first, last, everyone, f"--delimiter={separator}", f"--format={','.join(RUN_FIELDS)}")
    return parse_runs(listed, separator)
