"""The types of the facts that a host returns to the munge planner."""

from __future__ import annotations

from typing import TypedDict

from ..system.model import FileState


class KeyFile(TypedDict):
    """A description of the key file. It does not contain the key, which must not appear in a module's result."""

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
    works: bool  # munged runs with the current key, starts at boot, and has just passed the check
