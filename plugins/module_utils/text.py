"""Format text for an 80-column terminal. Control characters in names that users chose are replaced."""

from __future__ import annotations

import textwrap
import time
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

WIDTH = 80
# The codes of a terminal's colours.
BOLD, DIM, RED, GREEN, YELLOW, CYAN = "1", "2", "31", "32", "33", "36"


class Styled(NamedTuple):
    """A cell of a table that is shown in a colour."""

    text: object
    code: str

    def __str__(self) -> str:
        return str(self.text)


def paint(text: str, code: str) -> str:
    return f"\x1b[{code}m{text}\x1b[0m" if code and text else text


def printable(value: object) -> str:
    return "".join(character if character.isprintable() else "?" for character in str(value))


def columns(text: str) -> int:
    """The display width of the text. East Asian wide characters take two columns."""
    return len(text) + sum(unicodedata.east_asian_width(character) in "WF" for character in text)


def cut(text: str, width: int) -> str:
    if columns(text) <= width:
        return text
    text = text[:width]
    while columns(text) >= width:
        text = text[:-1]
    return text + "+"


def table(rows: Iterable[Sequence[object]], numeric: Sequence[int] = (), in_colour: bool = False) -> list[str]:
    """Format a table. The columns in `numeric` are right-aligned, and the widest others are cut until it fits."""
    given = list(rows)
    cells = [[printable(cell) for cell in row] for row in given]
    widths = [max(map(columns, column)) for column in zip(*cells)]
    while sum(widths) + 2 * (len(widths) - 1) > WIDTH:
        widths[max((at for at in range(len(widths)) if at not in numeric), key=widths.__getitem__)] -= 1

    def aligned(at: int, cell: object) -> str:
        shown = cut(printable(cell), widths[at])
        padding = " " * (widths[at] - columns(shown))
        shown = paint(shown, cell.code) if in_colour and isinstance(cell, Styled) else shown
        return padding + shown if at in numeric else shown + padding

    return ["  ".join(aligned(*each) for each in enumerate(row)).rstrip() for row in given]


def paragraph(text: str) -> list[str]:
    shown = printable(text)
    return textwrap.wrap(
        shown, max(WIDTH // 2, WIDTH - (columns(shown) - len(shown))), subsequent_indent="  ", break_on_hyphens=False
    )


def duration(seconds: float) -> str:
    """Format a duration compactly, such as 2d 5h, 3h 20m, 7m or 45s."""
    minutes, hours, days = int(seconds) // 60, int(seconds) // 3600, int(seconds) // 86400
    if hours:
        return f"{days}d {hours % 24}h" if days else f"{hours}h {minutes % 60}m"
    return f"{minutes}m" if minutes else f"{int(seconds)}s"


def moment(timestamp: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(timestamp))


def exact_moment(timestamp: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(timestamp))


def clock(minutes: int) -> str:
    """Format a length of time as Slurm's option --time takes it."""
    return f"{minutes // 1440}-" * (minutes >= 1440) + f"{minutes % 1440 // 60:02}:{minutes % 60:02}:00"


def gib(mib: float) -> str:
    return f"{mib / 1024:.{0 if mib >= 10 * 1024 or not mib else 1}f}"


def percent(value: float | None) -> str:
    return "-" if value is None else f"{value:.0f}%"
