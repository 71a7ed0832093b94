"""The types that cross from a munge host to the planner."""

from __future__ import annotations

from typing import TypedDict

from ..system.model import FileState


class KeyFile(TypedDict):
    """The key itself never leaves the host in a result."""

    size: int
    digest: str
    private: bool  # only munge can read it


class MungeFacts(TypedDict):
    prefix: str | None
    munged: str
    paths: dict[str, str]  # by the name of munged's option
    missing_packages: list[str]
    has_account: bool
    systemd: bool
    files: dict[str, FileState]
    folders: dict[str, str]
    key: KeyFile | None
    works: bool  # munged runs on its present key, starts at boot, and has just passed the check
