"""Visit the files below a folder slowly, in constant memory, and without leaving it, whatever its users do."""

from __future__ import annotations

import contextlib
import os
import stat
import time
from collections.abc import Container, Iterator

from ...system import disks

# Each level keeps two descriptors open, and a process usually may have 1024.
DEEPEST = 256
WORK_SECONDS, LONGEST_REST = 0.02, 5


@contextlib.contextmanager
def opened(name: str, parent: int | None = None) -> Iterator[int]:
    """Open a folder, unless it is a link. Root leaves its access time alone, by which systemd cleans /tmp."""
    flags = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW | (0 if os.geteuid() else os.O_NOATIME)
    folder = os.open(name, flags, dir_fd=parent)
    try:
        yield folder
    finally:
        os.close(folder)


def entries(folder: int, path: str, skipped: Container[str], depth: int = 1) -> Iterator[tuple[str, os.stat_result]]:
    """Files may vanish or change their type at any moment, so an error skips only one entry."""
    with contextlib.suppress(OSError), os.scandir(folder) as listing:
        for entry in listing:
            own = f"{path}/{entry.name}"
            if own in skipped:
                continue
            with contextlib.suppress(OSError):
                found = entry.stat(follow_symlinks=False)
                yield own, found
                if stat.S_ISDIR(found.st_mode) and depth < DEEPEST:
                    with opened(entry.name, folder) as inner:
                        yield from entries(inner, own, skipped, depth + 1)


def walk(top: str, rest: float, skipped: tuple[str, ...] = ()) -> Iterator[tuple[str, os.stat_result]]:
    """Yield the path and the status of everything below `top`. Mount points are not touched: their server may be dead.

    The walk rests `rest` times as long as it has worked. Unlike a low priority, that works across cgroups and with any
    I/O scheduler, and a disk that jobs keep busy makes the rests longer.
    """
    with opened(top) as folder:
        began = time.monotonic()
        for each in entries(folder, top.rstrip("/"), {*skipped, *disks.mount_points()}):
            yield each
            worked = time.monotonic() - began
            if rest and worked > WORK_SECONDS:
                time.sleep(min(worked * rest, LONGEST_REST))
                began = time.monotonic()
