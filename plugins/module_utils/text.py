"""Format text for an 80-column terminal. Control characters in names that users chose are replaced."""

from __future__ import annotations

import textwrap
import time
import unicodedata
from collections.abc import Iterable, Sequence

WIDTH = 80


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


def table(rows: Iterable[Sequence[object]], numeric: Sequence[int] = ()) -> list[str]:
    """Format a table. The columns in `numeric` are right-aligned, and the widest others are cut until it fits."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(columns, column)) for column in zip(*cells)]
    while sum(widths) + 2 * (len(widths) - 1) > WIDTH:
        widths[max((at for at in range(len(widths)) if at not in numeric), key=widths.__getitem__)] -= 1

    def aligned(at: int, cell: str) -> str:
        shown = cut(cell, widths[at])
        padding = " " * (widths[at] - columns(shown))
        return padding + shown if at in numeric else shown + padding

    return ["  ".join(aligned(*each) for each in enumerate(row)).rstrip() for row in cells]


def paragraph(text: str) -> list[str]:
    shown = printable(text)
    return textwrap.wrap(shown, max(WIDTH // 2, WIDTH - (columns(shown) - len(shown))), subsequent_indent="  ")


def duration(seconds: float) -> str:
    """Format a duration compactly, such as 2d 5h, 3h 20m, 7m or 45s."""
    minutes, hours, days = int(seconds) // 60, int(seconds) // 3600, int(seconds) // 86400
    if hours:
        return f"{days}d {hours % 24}h" if days else f"{hours}h {minutes % 60}m"
    return f"{minutes}m" if minutes else f"{int(seconds)}s"


def moment(timestamp: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(timestamp))


def gib(mib: float) -> str:
    return f"{mib / 1024:.{0 if mib >= 10 * 1024 or not mib else 1}f}"


def percent(value: float | None) -> str:
    return "-" if value is None else f"{value:.0f}%"
