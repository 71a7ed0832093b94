"""The last configurations that were applied, with the variables that they came from."""

from __future__ import annotations

import itertools
import time
from pathlib import Path

from ..system import records
from .model import Applied

FOLDER = f"{records.FOLDER}/slurm-history"
LENGTH = 20


def numbers() -> list[int]:
    return sorted((int(path.stem) for path in Path(FOLDER).glob("*.json") if path.stem.isdigit()), reverse=True)


def latest(count: int) -> list[Applied]:
    """Entries in a row with the same variables count as one, because a rollback between them would change nothing."""
    found = filter(None, (records.load(str(number), FOLDER).get("applied") for number in numbers()))
    alike = itertools.groupby(found, lambda entry: entry["variables"])
    return [next(entries) for _variables, entries in itertools.islice(alike, count)]


def add(entry: Applied) -> None:
    known = numbers()
    records.save(str(max(known, default=0) + 1), FOLDER, applied={**entry, "time": time.strftime("%Y-%m-%d %H:%M:%S")})
    for number in known[LENGTH - 1 :]:
        records.forget(str(number), FOLDER)
