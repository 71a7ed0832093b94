"""Tell which accounts can log in, and which of them runs Ansible."""

from __future__ import annotations

import contextlib
import os
import pwd
import time

from . import files


def admins() -> set[str]:
    """Return root and the account that became root for this run, from SUDO_USER and the kernel's login uid."""
    found = {"root", os.environ.get("SUDO_USER", "root")}
    with contextlib.suppress(KeyError, ValueError, OverflowError):
        found.add(pwd.getpwuid(int(files.read_stripped("/proc/self/loginuid"))).pw_name)
    return found


def expiry_days() -> dict[str, int | None]:
    """For each local account, the day since 1970 on which it expires."""
    rows = (line.split(":") for line in files.read_stripped("/etc/shadow").splitlines())
    return {row[0]: int(row[7]) if row[7].isdigit() else None for row in rows if len(row) > 7}


def expired() -> set[str]:
    return {name for name, day in expiry_days().items() if day and day * 86400 <= time.time()}


def has_login_shell(user: pwd.struct_passwd) -> bool:
    return os.path.basename(user.pw_shell) not in ("nologin", "false")
