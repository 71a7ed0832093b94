"""Let root's tools reach the GPUs from a restricted login. sudo does not help: it stays in its caller's cgroup."""

from __future__ import annotations

import os
import re

from . import files, process

DROP_IN = "10-gpunode-no-gpus.conf"
# The units whose processes are denied the GPUs. A drop-in for user-.slice applies to every user's slice.
UNITS = ("user-.slice", "cron.service", "crond.service", "atd.service")


def drop_in(unit: str, name: str = DROP_IN) -> str:
    return f"/etc/systemd/system/{unit}.d/{name}"


def section(unit: str) -> str:
    """The section of the unit's file that takes the device rules: Slice or Service."""
    return unit.rpartition(".")[2].capitalize()


def is_restricted() -> bool:
    """Whether the rules are installed and this process runs in one of the UNITS."""
    inside = re.search(r"/(user-\d+\.slice|(crond?|atd)\.service)\b", files.read_stripped("/proc/self/cgroup"))
    return bool(inside) and os.path.exists(drop_in(UNITS[0]))


def leave_login() -> None:
    """Move this process into a new systemd scope, as systemd-run --scope does for a command."""
    if os.geteuid() == 0 and is_restricted():
        manager = ["org.freedesktop.systemd1", "/org/freedesktop/systemd1", "org.freedesktop.systemd1.Manager"]
        scope = [f"gpunode-{os.urandom(6).hex()}.scope", "fail", "1", "PIDs", "au", "1", str(os.getpid()), "0"]
        if process.run(["busctl", "call", *manager, "StartTransientUnit", "ssa(sv)a(sa(sv))", *scope]).ok:
            process.wait_until(lambda: not is_restricted(), 30)
