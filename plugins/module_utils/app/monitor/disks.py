"""Measure the free space of the disks that jobs and Slurm need. This takes no settings, and works for any user."""

from __future__ import annotations

import contextlib
import os
import threading
import time
from typing import TypedDict

from ... import text
from ...slurm import paths
from ...slurm.install import Install
from ...slurm.model import Line
from ...system import disks, files, records
from ...system.host import NOBODY
from ..storage import settings

MIB = 1 << 20
# A disk is filling when less than a tenth of it is free. A very large disk may go down to 1 TiB.
LOW_PART, AMPLE_MIB = 0.1, 1 << 20
FULL_MIB, FULL_INODES = 16, 16
SECONDS = 1.0
# The latest query of each folder. One that hangs on a dead NFS server is not repeated until it has returned.
QUERIES: dict[str, threading.Thread] = {}


class DiskWarning(TypedDict):
    """The state of one disk. The free amounts are those that an ordinary user can take."""

    path: str  # the mount point
    holds: list[str]  # such as "the homes"
    size_mib: int
    free_mib: int
    inodes: int  # 0 if the file system has no fixed number
    free_inodes: int


def watched(slurm_keys: Line | None = None) -> dict[str, str]:
    """Return what each watched folder holds. Only local accounts are read, because a directory server may be slow."""
    accounts = (line.split(":") for line in files.read_stripped("/etc/passwd").splitlines())
    homes = [
        row[5] for row in accounts if len(row) == 7 and row[2].isdigit() and settings.FIRST_UID <= int(row[2]) < NOBODY
    ]
    slurm, storage = slurm_keys or Install.find().config().settings, settings.load()
    logs = (slurm.get(f"{daemon}logfile", f"{paths.LOG_FOLDER}/") for daemon in paths.DAEMONS)
    state = (slurm.get("statesavelocation", paths.STATE_FOLDER), slurm.get("slurmdspooldir", paths.SPOOL_FOLDER))
    found = {
        **dict.fromkeys(["/home", *map(os.path.dirname, homes)], "the homes"),
        **({storage.folder: "the storage folder"} if storage else {}),
        "/tmp": "/tmp",
        **dict.fromkeys([*state, records.FOLDER], "Slurm's state"),
        **dict.fromkeys(map(os.path.dirname, logs), "Slurm's logs"),
    }
    return {folder: holds for folder, holds in found.items() if folder.startswith("/")}


def query(folder: str, answers: dict[str, tuple[int, DiskWarning]]) -> None:
    with contextlib.suppress(OSError):
        path = disks.mount_point(folder)
        disk = os.statvfs(path)
        if disk.f_blocks and not disk.f_flag & os.ST_RDONLY:
            size, free = (blocks * disk.f_frsize // MIB for blocks in (disk.f_blocks, disk.f_bavail))
            answers[folder] = (
                os.stat(path).st_dev,
                DiskWarning(
                    path=path, holds=[], size_mib=size, free_mib=free, inodes=disk.f_files, free_inodes=disk.f_favail
                ),
            )


def measure(slurm_keys: Line | None = None) -> list[DiskWarning]:
    """Return each watched disk once. A disk that does not answer within a second is left out.

    A caller that has already read slurm.conf can pass its settings.
    """
    folders, deadline = watched(slurm_keys), time.monotonic() + SECONDS
    answers: dict[str, tuple[int, DiskWarning]] = {}
    asked = [folder for folder in folders if not (folder in QUERIES and QUERIES[folder].is_alive())]
    for folder in asked:
        QUERIES[folder] = threading.Thread(target=query, args=(folder, answers), daemon=True)
        QUERIES[folder].start()
    for folder in asked:
        QUERIES[folder].join(max(0, deadline - time.monotonic()))
    by_device: dict[int, DiskWarning] = {}
    for folder in (folder for folder in folders if folder in answers):
        disk = by_device.setdefault(*answers[folder])
        disk["holds"] = list(dict.fromkeys([*disk["holds"], folders[folder]]))
    return list(by_device.values())


def lacks_space(disk: DiskWarning) -> bool:
    return disk["free_mib"] < min(disk["size_mib"] * LOW_PART, AMPLE_MIB)


def is_filling(disk: DiskWarning) -> bool:
    return lacks_space(disk) or disk["free_inodes"] < disk["inodes"] * LOW_PART


def is_full(disk: DiskWarning) -> bool:
    """Whether jobs can no longer write their logs there."""
    has_no_inodes = bool(disk["inodes"]) and disk["free_inodes"] < FULL_INODES
    return has_no_inodes or (lacks_space(disk) and disk["free_mib"] < FULL_MIB)


def filling(slurm_keys: Line | None = None) -> list[DiskWarning]:
    return [disk for disk in measure(slurm_keys) if is_filling(disk)]


def describe(warning: DiskWarning) -> str:
    *others, last = warning["holds"]
    holds = f"{', '.join(others)} and {last}" if others else last
    left = (
        f"{text.gib(warning['free_mib'])} of {text.gib(warning['size_mib'])} GiB are free"
        if lacks_space(warning)
        else f"it has room for {warning['free_inodes']} more files (inodes)"
    )
    return f"The disk {warning['path']}, with {holds}, is {'' if is_full(warning) else 'nearly '}full: {left}."
