"""Find the variables that look like ours and are not."""

from __future__ import annotations

import difflib
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

# Set by a role for others to read.
OUTPUTS = ("munge_socket", "*_plan", "*_result")
MAX_TYPO_EDITS = 2


class Stray(NamedTuple):
    name: str
    nearest: str
    certain: bool  # it has our prefix, and is a slip of the hand away


def edits(one: str, other: str) -> int:
    steps = difflib.SequenceMatcher(None, one, other).get_opcodes()
    return sum(max(end - start, last - first) for kind, start, end, first, last in steps if kind != "equal")


def strays(
    names: Iterable[str], known: Sequence[str], prefixes: tuple[str, ...], foreign: Sequence[str]
) -> list[Stray]:
    """`foreign` has the patterns of names that belong to someone else."""
    found, ours = [], [name for name in known if name.startswith(prefixes)]
    for name in sorted(set(names) - set(known)):
        if name.startswith(("_", "ansible_")) or any(fnmatchcase(name, pattern) for pattern in (*OUTPUTS, *foreign)):
            continue
        plain = name.lower().lstrip("\ufeff").replace("-", "_")
        prefixed = plain.startswith(prefixes)
        for nearest in difflib.get_close_matches(plain, ours, 1, 0 if prefixed else 0.85):
            near = edits(plain, nearest) <= MAX_TYPO_EDITS
            if prefixed or near:
                found.append(Stray(name, nearest, prefixed and near))
    return found
