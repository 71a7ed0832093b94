"""The sentences and the table cells that the terminal and the page have in common."""

from __future__ import annotations

from collections.abc import Iterator

from ... import text
from .figures import Figures, Usage

HOURS_HEADER = ("Held", "Used", "Used/held", "Outside Slurm", "Capacity")
WAITS_HEADER = ("Jobs started", "Median wait", "Longest wait")


def heading(usage: Usage) -> str:
    return f"GPU hours from {usage['since']} to {usage['until']}{'' if usage['users'] else ': none'}"


def named_rows(usage: Usage) -> list[tuple[str, Figures]]:
    rows: list[tuple[str, Figures]] = [(each["user"], each) for each in usage["users"]]
    return [*rows, ("(all)", usage["total"])] if len(rows) > 1 else rows


def hours_cells(figures: Figures) -> list[str]:
    held, used, measured = figures["held_gpu_hours"], figures["used_gpu_hours"], figures["measured_gpu_hours"]
    return [
        f"{held:.2f}",
        "-" if held and not measured else f"{used:.2f}",
        text.percent(100 * used / measured if measured else None),
        f"{figures['outside_gpu_hours']:.2f}",
        text.percent(figures["capacity_percent"]),
    ]


def waits_cells(figures: Figures) -> list[str]:
    jobs, waits = figures["started_jobs"], (figures["median_wait_seconds"], figures["longest_wait_seconds"])
    return ["-" if jobs is None else str(jobs), *("-" if each is None else text.duration(each) for each in waits)]


def sentences(usage: Usage) -> Iterator[str]:
    if usage["capacity_gpu_hours"]:
        yield f"The capacity since {usage['recorded_since']} was {usage['capacity_gpu_hours']:.1f} GPU hours."
    if usage["full_hours"] is not None:
        yield f"For {usage['full_hours']:.1f} hours, all GPUs were held while jobs waited."
    yield from usage["notes"]
