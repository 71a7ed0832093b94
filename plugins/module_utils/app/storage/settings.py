"""The settings that the role storage has written."""

from __future__ import annotations

from typing import NamedTuple

from ...system import records

FOLDER = "/etc/gpunode"


class Settings(NamedTuple):
    folder: str


def load() -> Settings | None:
    """Return the settings, or None if the host has no storage folder."""
    stored = records.load("storage", FOLDER)
    return Settings(*(stored[name] for name in Settings._fields)) if stored else None
