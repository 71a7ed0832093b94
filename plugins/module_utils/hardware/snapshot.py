"""Limit the size of a snapshot's files, because they are read into memory."""

from __future__ import annotations

from pathlib import Path

from .. import values

LARGEST_MIB = 16


def check_sizes(folder: Path) -> None:
    for path in (*folder.glob("*.*"), folder / "proc/meminfo"):
        if (
            path.suffix.lower() in (".json", ".xml", ".csv", ".txt", "")
            and path.is_file()
            and path.stat().st_size > LARGEST_MIB << 20
        ):
            raise values.refuse(
                "snapshot", str(folder), f"its {path.name} is larger than {LARGEST_MIB} MiB. Capture it again."
            )
