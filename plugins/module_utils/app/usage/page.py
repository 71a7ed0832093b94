"""Render the usage as one HTML page, which has no script and loads nothing."""

from __future__ import annotations

import html
from collections.abc import Callable, Iterable, Iterator, Sequence

from ... import text
from . import wording
from .figures import Usage, Week

# Each of the largest users has a colour. The others share the last one.
COLOURS = ("#3b7dd8", "#e8862e", "#2f9e6e", "#c9527f", "#8a67cf", "#d1b021", "#3fb1c4", "#8c959f")
PLAIN = "#54729a"
USE_COLOURS = {"Used": PLAIN, "Held, and not used": "#e5bd83", "Held, and not measured": "var(--line)"}
DATES_ON_AXIS = 4
STYLE = """
:root { color-scheme: light dark; --paper: #fff; --ink: #1c2228; --soft: #59636e; --line: #d0d7de; --panel: #f3f5f7; }
@media (prefers-color-scheme: dark) {
  :root { --paper: #11161c; --ink: #e4eaf0; --soft: #9ba6b2; --line: #39424c; --panel: #1c232b; }
}
* { box-sizing: border-box; print-color-adjust: exact; }
body {
  max-width: 60rem; margin: 0 auto; padding: 1rem; background: var(--paper); color: var(--ink);
  font: 15px/1.4 system-ui, sans-serif; overflow-wrap: anywhere;
}
h1 { margin: 0; font-size: 1.4rem; }
h2 { margin: 1.8rem 0 .4rem; font-size: 1.1rem; }
p { margin: .2rem 0; }
i { display: block; }
section { break-inside: avoid; }
.tiles { display: grid; grid-template-columns: repeat(auto-fit, minmax(9.5rem, 1fr)); gap: .5rem; margin: 1rem 0; }
.tiles p { margin: 0; padding: .6rem .8rem; border-radius: 6px; background: var(--panel); }
.tiles b { display: block; font-size: 1.6rem; }
.scale, .dates, .legend, th { color: var(--soft); font-size: .8rem; }
.scale { border-bottom: 1px dashed var(--line); margin: 0; }
.columns, .dates { display: grid; grid-template-columns: repeat(var(--weeks), minmax(0, 1fr)); }
.columns { height: 6rem; border-bottom: 1px solid var(--soft); }
#held .columns { height: 14rem; }
.columns > div { position: relative; display: flex; flex-direction: column-reverse; margin: 0 8%; }
.columns i { position: relative; flex: none; }
.columns .capacity { position: absolute; width: 100%; background: var(--line); opacity: .5; }
.legend { display: flex; flex-wrap: wrap; gap: 0 1rem; margin-top: .4rem; }
.legend i { display: inline-block; width: .7rem; height: .7rem; margin-right: .3rem; }
.bars { display: grid; grid-template-columns: fit-content(30%) 1fr auto; gap: .2rem .6rem; align-items: center; }
.bars div { display: flex; height: .9rem; }
.bars b { font-weight: 400; text-align: right; }
.table { margin-top: 1rem; overflow-x: auto; }
table { width: 100%; border-collapse: collapse; white-space: nowrap; font-variant-numeric: tabular-nums; }
th, td { padding: .25rem .5rem; border-bottom: 1px solid var(--line); text-align: right; }
tr > :first-child { padding-left: 0; text-align: left; }
summary { margin-top: 1rem; cursor: pointer; }
"""


def escaped(value: object) -> str:
    return html.escape(text.printable(value))


def legend(colours: Iterable[tuple[str, str]]) -> str:
    keys = (f'<span><i style="background:{colour}"></i>{escaped(name)}</span>' for name, colour in colours)
    return f'<p class="legend">{"".join(keys)}</p>'


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    head = "".join(f"<th>{cell}</th>" for cell in header)
    body = "\n".join(f"<tr>{''.join(f'<td>{escaped(cell)}</td>' for cell in row)}</tr>" for row in rows)
    return f'<div class="table"><table><tr>{head}</tr>\n{body}</table></div>'


def block(share: float, colour: str, title: str, side: str = "height") -> str:
    return f'<i style="{side}:{share:.2%};background:{colour}" title="{escaped(title)}"></i>'


def by_week(name: str, title: str, top: str, weeks: Sequence[Week], columns: Iterable[str], below: str = "") -> str:
    step = -(-len(weeks) // DATES_ON_AXIS)
    dates = (
        f'<span style="grid-column:span {step}">{each["week"]}</span>' for each in weeks[: 1 - step or None : step]
    )
    return (
        f'<section id="{name}" style="--weeks:{len(weeks)}"><h2>{title}</h2><p class="scale">{top}</p>\n'
        f'<div class="columns">{"".join(f"<div>{column}</div>" for column in columns)}</div>\n'
        f'<div class="dates">{"".join(dates)}</div>{below}</section>'
    )


def held_by_week(usage: Usage) -> str:
    weeks, names = usage["weeks"], [each["user"] for each in usage["users"] if each["held_gpu_hours"]]
    colours = dict(zip(names, COLOURS[:-1]))
    top = max(max(week["capacity_gpu_hours"], week["total"]["held_gpu_hours"]) for week in weeks) or 1

    def column(week: Week) -> str:
        held, capacity = {each["user"]: each["held_gpu_hours"] for each in week["users"]}, week["capacity_gpu_hours"]
        parts = [(name, held.pop(name, 0), colour) for name, colour in colours.items()]
        parts.append(("Others", sum(held.values()), COLOURS[-1]))
        return (
            f'<i class="capacity" style="height:{capacity / top:.2%}" title="Capacity: {capacity:.0f}"></i>'
            + "".join(
                block(part / top, colour, f"{week['week']}, {name}: {part:.1f}") for name, part, colour in parts if part
            )
        )

    others = [("Others", COLOURS[-1])] * (len(names) > len(colours))
    keys = legend([*colours.items(), *others, ("Capacity", "var(--line)")])
    return by_week("held", "GPU hours held, by week", f"{top:,.1f} GPU hours", weeks, map(column, weeks), keys)


def figure_by_week(
    name: str, title: str, weeks: Sequence[Week], figures: Sequence[float | None], shown: Callable[[float], str]
) -> str:
    """Return no chart for a figure that is unknown or zero in every week."""
    top = max(each or 0 for each in figures)
    columns = (
        block(figure / top, PLAIN, f"{week['week']}: {shown(figure)}") if figure else ""
        for week, figure in zip(weeks, figures)
    )
    return by_week(name, title, shown(top), weeks, columns) if top else ""


def by_user(usage: Usage) -> str:
    top, bars = usage["users"][0]["held_gpu_hours"] or 1, []
    for each in usage["users"]:
        held, used, measured = each["held_gpu_hours"], each["used_gpu_hours"], each["measured_gpu_hours"]
        parts = zip(USE_COLOURS.items(), (used, measured - used, held - measured))
        blocks = "".join(block(part / top, colour, f"{name}: {part:.1f}", "width") for (name, colour), part in parts)
        bars.append(f"<span>{escaped(each['user'])}</span><div>{blocks}</div><b>{held:,.1f}</b>\n")
    rows = ([name, *wording.hours_cells(each), *wording.waits_cells(each)] for name, each in wording.named_rows(usage))
    return (
        f'<section id="users"><h2>GPU hours held, by user</h2><div class="bars">{"".join(bars)}</div>'
        f"{legend(USE_COLOURS.items())}{table(['User', *wording.HOURS_HEADER, *wording.WAITS_HEADER], rows)}</section>"
    )


def in_hours(figure: float | None) -> str:
    return "-" if figure is None else f"{figure:,.1f} h"


def charts(usage: Usage) -> Iterator[str]:
    weeks, total = usage["weeks"], usage["total"]
    tiles = {
        "GPU hours held": f"{total['held_gpu_hours']:,.1f}",
        "of the capacity held": text.percent(total["capacity_percent"]),
        "median wait": wording.waits_cells(total)[1],
        "with all GPUs held and jobs waiting": in_hours(usage["full_hours"]),
    }
    yield f'<div class="tiles">{"".join(f"<p><b>{figure}</b>{name}</p>" for name, figure in tiles.items())}</div>'
    yield held_by_week(usage)
    full, waits = [week["full_hours"] for week in weeks], [week["total"]["median_wait_seconds"] for week in weeks]
    yield figure_by_week("full", "Hours in which all GPUs were held while jobs waited", weeks, full, in_hours)
    yield figure_by_week("wait", "Median wait for GPUs", weeks, waits, text.duration)
    header = ["Week of", *wording.HOURS_HEADER, *wording.WAITS_HEADER, "All held"]
    rows = (
        [each["week"], *wording.hours_cells(each["total"]), *wording.waits_cells(each["total"]), in_hours(hours)]
        for each, hours in zip(weeks, full)
    )
    yield f"<details><summary>The figures of each week</summary>{table(header, rows)}</details>"
    yield by_user(usage)


def render(usage: Usage) -> list[str]:
    """The page is ASCII, so it is the same in every locale."""
    title = wording.heading(usage)
    lines = [
        '<!DOCTYPE html>\n<html lang="en"><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{title}</title><style>{STYLE}</style><h1>{title}</h1>",
        *(f"<p>{escaped(sentence)}</p>" for sentence in wording.sentences(usage)),
        *(charts(usage) if usage["users"] else ()),
        "</html>",
    ]
    return [line.encode("ascii", "xmlcharrefreplace").decode() for line in lines]
