"""The types that describe a host's operating system, and the changes that a role makes to its files."""

from __future__ import annotations

from typing import TypedDict


class FileState(TypedDict):
    content: str
    owner: str
    mode: str


class PendingFile(TypedDict):
    path: str
    content: str
    mode: str
    backup: bool


class Folder(TypedDict):
    path: str
    owner: str
    mode: str


class SystemChanges(TypedDict):
    """What differs from the wanted state. The task files of the role `common` apply it."""

    packages: list[str]
    accounts: list[str]
    folders: list[Folder]
    files: list[PendingFile]
    obsolete: list[str]


class Kernel(TypedDict):
    release: str
    headers: bool


class SecureBoot(TypedDict):
    key: str | None
    enrolled: bool | None  # None if there is no key yet, or mokutil is missing


class PackageSource(TypedDict):
    file: str
    url: str
    suite: str
    components: list[str]
    options: str


class System(TypedDict, total=False):
    """An entry of the table of systems in a role's vars/main.yml."""

    packages: list[str]
    other_families: dict[str, list[str]]  # alternative package lists, keyed by a package that shows they are in use
    version: str
    source: str  # "upstream" if a new host builds the software
    for_build: dict[str, str]  # the packages that a build needs, each with a program or file that it provides


class ServiceFacts(TypedDict):
    """A service of the collection, with its files."""

    systemd: bool
    files: dict[str, FileState]
    folders: dict[str, str]
    is_current: bool  # it is running with the current settings, and starts at boot
    is_active: bool  # it is running, or starts at boot
