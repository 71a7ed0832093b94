"""Parse and compare the versions of packages and kernels."""

from __future__ import annotations

import re


def numbers(version: str | None) -> tuple[int, ...]:
    found = re.search(r"\d+(\.\d+)*", version or "")
    return tuple(map(int, found[0].split("."))) if found else ()


def upstream(version: str) -> str:
    """A package's version without its epoch and its packager's revision."""
    return re.sub(r"^\d+:|[-~+].*", "", version)


def order(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]


TERM = re.compile(r"(>=|<=|==|<|>|=|)\s*v?(\d+(?:\.\d+)*)(?:\.[x*])?", re.IGNORECASE)


def terms(span: str) -> list[tuple[str, tuple[int, ...]]] | None:
    """Parse a version range such as '>=8.4, <11' or '12' into its conditions. Return None if it is invalid."""
    found = [TERM.fullmatch(term.strip()) for term in span.split(",") if term.strip()]
    return [(term[1], numbers(term[2])) for term in found if term] if all(found) else None


def within(version: str, span: str) -> bool:
    """Whether the version is in the range. Only a bound's own places are compared: 12.4 matches '<=12', not '>12'."""
    for sign, bound in terms(span) or []:
        own = (*numbers(version), *[0] * len(bound))[: len(bound)]
        relation = "=" if own == bound else "<" if own < bound else ">"
        if relation not in (sign or "="):
            return False
    return True


def series(version: str, places: int = 2) -> str:
    return ".".join(map(str, numbers(version)[:places]))


def is_in(version: str, series: str) -> bool:
    """Whether a version belongs to a series, as 4.1.8 does to 4.1 and to 4."""
    return numbers(version)[: len(numbers(series))] == numbers(series)
