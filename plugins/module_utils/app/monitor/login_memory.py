"""Keep the logins' memory limit a little below what everything else leaves free.

Before the kernel kills a process, it drops the cached code of every program, which stalls jobs and daemons for minutes.
Under this limit, only the logins get into that state.
"""

from __future__ import annotations

import contextlib
import re
from collections.abc import Mapping
from pathlib import Path

from ...system import files, process

SLICE = "/sys/fs/cgroup/user.slice"
MOST_SPARED, STEP = 1 << 30, 16 << 20


def amounts(path: str, unit: int = 1) -> dict[str, int]:
    """Read the first word and the last number of each line."""
    found = re.findall(r"^(\w+).*?(\d+)(?: kB)?$", files.read_stripped(path), re.MULTILINE)
    return {name: int(amount) * unit for name, amount in found}


def unreclaimable(logins: Mapping[str, int], total: int) -> int:
    return total - sum(logins.get(name, 0) for name in ("active_file", "inactive_file", "slab_reclaimable"))


def limit(host: Mapping[str, int], zfs: Mapping[str, int], held: int) -> int:
    """Return the limit in bytes. The kernel does not count ZFS's cache as available, although it is."""
    spared = min(MOST_SPARED, host["MemTotal"] // 25)
    available = host["MemAvailable"] + max(0, zfs.get("size", 0) - zfs.get("c_min", 0))
    return max(spared, held + available - spared) // STEP * STEP


def soft_limit(hard: int, held: int) -> int:
    """Above this, the kernel slows logins down, so a burst cannot reach the hard limit before its user has been scored.

    It stays ahead of what they hold, because without swap they would otherwise crawl instead of being killed.
    """
    return min(hard, max(hard * 7 // 8, held + hard // 16))


class Limit:
    """One limit of the slice. It never exceeds the value that the site has given to systemd."""

    def __init__(self, name: str) -> None:
        self.path, self.option = Path(SLICE, f"memory.{name}"), f"--property=Memory{name.title()}"
        self.written, self.of_site = "", 0

    def set(self, amount: int) -> int:
        """Return the limit that is now in force."""
        present = files.read_stripped(self.path)
        # Another value means that systemd has written the site's.
        if present != self.written:
            configured = process.run(["systemctl", "show", "--value", self.option, "user.slice"], 5).stdout
            self.of_site = int(configured) if configured.strip().isdigit() else 1 << 62
        wanted = min(self.of_site, amount)
        if str(wanted) != present:
            with contextlib.suppress(OSError):
                self.path.write_text(str(wanted), encoding="ascii")
        self.written = files.read_stripped(self.path)
        return wanted


class Limiter:
    def __init__(self) -> None:
        self.hard, self.soft = Limit("max"), Limit("high")

    def step(self) -> None:
        used = files.read_stripped(f"{SLICE}/memory.current")
        if used:
            held = unreclaimable(amounts(f"{SLICE}/memory.stat"), int(used))
            host, zfs = amounts("/proc/meminfo", 1024), amounts("/proc/spl/kstat/zfs/arcstats")
            in_force = self.hard.set(limit(host, zfs, held))
            self.soft.set(soft_limit(in_force, held))
