"""Find a folder's file system type and free space."""

from __future__ import annotations

import os
import re

from . import files

NETWORK = re.compile(r"nfs.*|cifs|smb.*|lustre|gpfs|beegfs|ceph|afs|autofs|panfs|wekafs|9p|fuse\.(?!fuse-overlayfs).*")


def mount_of(path: str, mounts: str) -> tuple[str, str]:
    """Return the file system type and the mount options of a path. `mounts` is the text of /proc/self/mounts."""
    rows = [row.split() for row in mounts.splitlines()]
    above = [row for row in rows if f"{path}/".startswith(row[1].replace("\\040", " ").rstrip("/") + "/")]
    _device, _point, kind, options = max(reversed(above), key=lambda row: len(row[1]), default=[""] * 4)[:4]
    return kind, options


def mount_point(path: str) -> str:
    """Return the mount point of the file system on which a path is, or would be created."""
    path = os.path.realpath(files.nearest_existing(path))
    while not os.path.ismount(path):
        path = os.path.dirname(path)
    return path


def mount_points() -> list[str]:
    """List all mount points without touching them. The kernel writes spaces and a few other characters in octal."""
    with open("/proc/self/mounts", "rb") as mounts:
        points = [row.split(b" ")[1] for row in mounts]
    return [os.fsdecode(re.sub(rb"\\([0-7]{3})", lambda code: bytes([int(code[1], 8)]), each)) for each in points]


def is_on_network(path: str) -> bool:
    return bool(NETWORK.fullmatch(mount_of(os.path.realpath(path), files.read_stripped("/proc/self/mounts"))[0]))


def has_room(path: str, size: int) -> bool:
    """Whether an ordinary user could write a few files of that total size there. The folder need not exist yet."""
    disk = os.statvfs(files.nearest_existing(path))
    has_inodes = not disk.f_files or disk.f_favail > 16
    return has_inodes and disk.f_bavail * disk.f_frsize >= size
