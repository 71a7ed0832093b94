"""The record of which variables each role was given in its last run. It has their names, and not their values."""

from __future__ import annotations

import contextlib
import socket

from . import records


def place(prefix: str | None) -> tuple[str, str]:
    """The roles that build software keep the record in their prefix, because they also run without root."""
    return (f"settings-{socket.gethostname()}", f"{prefix}/var") if prefix else ("settings", records.FOLDER)


def read(prefix: str | None) -> dict[str, dict[str, list[str]]]:
    return {"settings": records.load(*place(prefix)).get("names", {})}


def write(prefix: str | None, names: dict[str, list[str]]) -> dict[str, object]:
    """Replace the entries of these roles. A full disk is reported by the steps that follow."""
    with contextlib.suppress(OSError):
        records.save(*place(prefix), names={**read(prefix)["settings"], **names})
    return {}
