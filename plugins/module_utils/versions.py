"""Compare versions as packages and kernels spell them."""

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
    """The conditions in a span such as '>=8.4, <11' or '12'; None if it is no span."""
    found = [TERM.fullmatch(term.strip()) for term in span.split(",") if term.strip()]
    return [(term[1], numbers(term[2])) for term in found if term] if all(found) else None


def within(version: str, span: str) -> bool:
    """A bound counts for as many places as it has: 12.4 is within '12' and '<=12', but not '>12'."""
    for sign, bound in terms(span) or []:
        own = (*numbers(version), *[0] * len(bound))[: len(bound)]
        relation = "=" if own == bound else "<" if own < bound else ">"
        if relation not in (sign or "="):
            return False
    return True


def series(version: str, places: int = 2) -> str:
    return ".".join(map(str, numbers(version)[:places]))
