"""Add up each user's use of a disk, and keep the result for `gpunode disk`."""

from __future__ import annotations

import contextlib
import pwd
import stat
import time
from collections import defaultdict
from typing import TypedDict

from ...system import records
from . import quotas, tree

RECORD = "disk-use"
BLOCKS_PER_MIB = 2048
# In the background, a walk takes a tenth of one core and of the disk's time.
REST = 9


class UserUse(TypedDict):
    user: str
    used_mib: int
    files: int
    limit_mib: int | None


class DiskUse(TypedDict):
    time: int
    source: str  # "quotas" or "scan"
    users: list[UserUse]  # the largest first


def count(top: str, rest: float) -> dict[int, quotas.Use]:
    """Each name of a file with hard links counts for its part, so that no list of inodes is needed."""
    sums: dict[int, list[float]] = defaultdict(lambda: [0, 0])
    for _path, found in tree.walk(top, rest):
        names, own = 1 if stat.S_ISDIR(found.st_mode) else found.st_nlink or 1, sums[found.st_uid]
        own[0] += found.st_blocks / names
        own[1] += 1 / names
    return {uid: quotas.Use(round(blocks / BLOCKS_PER_MIB), round(files)) for uid, (blocks, files) in sums.items()}


def user_name(uid: int) -> str:
    with contextlib.suppress(KeyError):
        return pwd.getpwuid(uid).pw_name
    return str(uid)


def measure(mount: str, rest: float) -> DiskUse:
    reported = quotas.report(mount)
    users = [
        UserUse(user=user_name(uid), used_mib=use.mib, files=use.files, limit_mib=use.limit_mib or None)
        for uid, use in (reported or count(mount, rest)).items()
    ]
    users.sort(key=lambda each: (-each["used_mib"], each["user"]))
    return DiskUse(time=int(time.time()), source="quotas" if reported else "scan", users=users)


def save(by_mount: dict[str, DiskUse], is_private: bool) -> None:
    """The record is kept in memory, because it is needed most when the disk is full."""
    records.save(RECORD, records.MONITOR_FOLDER, 0o600 if is_private else 0o644, disks=by_mount)


def latest() -> dict[str, DiskUse]:
    return dict(records.load(RECORD, records.MONITOR_FOLDER).get("disks", {}))
