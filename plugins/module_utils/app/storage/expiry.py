"""Delete unused scratch files, a week after listing them in a file that their owner is told about.

The list is the only state, and its modification time is the time of the warning.
"""

from __future__ import annotations

import contextlib
import os
import stat
from collections.abc import Iterator

from ... import text
from ...errors import Refusal
from ...system import files, rights
from . import folders, scan, settings, tree

DAY = 86400
NOTICE = 7 * DAY
# An older list is made anew, because the host was off, the expiry was off, or the clock is wrong.
OUTDATED = NOTICE + 3 * DAY
LONGEST_LINE = 1 << 17


def users(storage: str) -> dict[str, int]:
    """A folder that is not named after its owner is left alone, because nobody would get the warning."""
    return {name: uid for name, uid in folders.scratch_owners(storage).items() if scan.user_name(uid) == name}


def list_path(storage: str, user: str) -> str:
    return f"{storage}/{settings.EXPIRING}/{user}"


def due(storage: str, user: str) -> float | None:
    """Return when the files in the user's list will be deleted, or None if there is no list."""
    with contextlib.suppress(OSError):
        return os.stat(list_path(storage, user)).st_mtime + NOTICE
    return None


def warning(storage: str, user: str) -> str | None:
    deadline = due(storage, user)
    if not deadline:
        return None
    return (
        f"The unused files that {list_path(storage, user)} lists will be deleted after {text.moment(deadline)}. "
        "To keep one, read it, touch it or move it."
    )


def withdraw(storage: str, user: str) -> None:
    if due(storage, user):
        os.unlink(f"{folders.trusted(storage, settings.EXPIRING)}/{user}")


def is_unused(found: os.stat_result, since: float) -> bool:
    """The change time counts too, because an unpacked archive has old modification times."""
    return stat.S_ISREG(found.st_mode) and max(found.st_atime, found.st_mtime, found.st_ctime) < since


def unused(top: str, since: float, rest: float = 0) -> Iterator[str]:
    """The caches are left out, because a package that lacks some of its files is broken."""
    found = tree.walk(top, rest, (f"{top}/{settings.CACHES}",))
    return (path for path, status in found if is_unused(status, since) and "\n" not in path)


def delete(folder: int, names: list[str], since: float) -> None:
    """Delete a file below an open folder if it is still unused, without passing a link or a mount point."""
    with contextlib.suppress(OSError), contextlib.ExitStack() as stack:
        device = os.fstat(folder).st_dev
        for name in names[:-1]:
            folder = stack.enter_context(tree.opened(name, folder))
        found = os.stat(names[-1], dir_fd=folder, follow_symlinks=False)
        if os.fstat(folder).st_dev == device and is_unused(found, since):
            os.unlink(names[-1], dir_fd=folder)


def step(storage: str, user: str, days: int, now: float, rest: float) -> bool:
    """Delete the files of a list that is due, and make the next list. Return whether the user has a new list."""
    top = f"{folders.trusted(storage, settings.SCRATCH)}/{user}"
    path = f"{folders.trusted(storage, settings.EXPIRING)}/{user}"
    if os.statvfs(top).f_flag & os.ST_NOATIME:
        raise Refusal(f"No file expires, because {top} is mounted with noatime and so does not record reads.")
    owner, warned = os.lstat(top), (due(storage, user) or 0) - NOTICE
    if 0 <= now - warned < NOTICE:
        return False
    if NOTICE <= now - warned < OUTDATED:
        # Nothing is deleted that the user could not delete.
        with open(path, "rb") as listed, rights.borrowed(owner.st_uid, owner.st_gid), tree.opened(top) as folder:
            # The user owns the list, so a line may be anything.
            for line in map(os.fsdecode, iter(lambda: listed.readline(LONGEST_LINE), b"")):
                names = line[len(top) + 1 : -1].split("/")
                if line.startswith(f"{top}/") and ".." not in names and "\0" not in line:
                    delete(folder, names, warned - days * DAY)
    # Root writes the list, because the user may have reached the quota.
    with files.replacing(path, 0o400, owner.st_uid, follow=False) as new:
        new.writelines(os.fsencode(f"{each}\n") for each in unused(top, now - days * DAY, rest))
    os.utime(path, (now, now))
    if not os.path.getsize(path):
        os.unlink(path)
    return os.path.exists(path)
