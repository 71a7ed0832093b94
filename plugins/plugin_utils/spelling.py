"""Find unknown variables that look like misspellings of the collection's variables."""

from __future__ import annotations

import difflib
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

# Set by a role for others to read.
OUTPUTS = ("munge_socket", "*_plan", "*_result", "*_slurm_contribution")
MAX_TYPO_EDITS = 2


class Stray(NamedTuple):
    name: str
    nearest: str
    certain: bool  # it has one of the collection's prefixes, and is within MAX_TYPO_EDITS of `nearest`


def edits(one: str, other: str) -> int:
    steps = difflib.SequenceMatcher(None, one, other).get_opcodes()
    return sum(max(end - start, last - first) for kind, start, end, first, last in steps if kind != "equal")


def strays(
    names: Iterable[str], known: Sequence[str], prefixes: tuple[str, ...], foreign: Sequence[str]
) -> list[Stray]:
    """Return the likely misspellings among `names`. Names that match a pattern in `foreign` are ignored."""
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
