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


def limit(host: Mapping[str, int], zfs: Mapping[str, int], logins: Mapping[str, int], logins_total: int) -> int:
    """Return the limit in bytes. The kernel does not count ZFS's cache as available, although it is."""
    spared = min(MOST_SPARED, host["MemTotal"] // 25)
    available = host["MemAvailable"] + max(0, zfs.get("size", 0) - zfs.get("c_min", 0))
    held = logins_total - sum(logins.get(name, 0) for name in ("active_file", "inactive_file", "slab_reclaimable"))
    return max(spared, held + available - spared) // STEP * STEP


class Limiter:
    def __init__(self) -> None:
        self.written, self.of_site = "", 0

    def step(self) -> None:
        present, used = (files.read_stripped(f"{SLICE}/memory.{name}") for name in ("max", "current"))
        if not (present and used):
            return
        # systemd has written the limit that the site has configured, which is never exceeded.
        if present != self.written:
            configured = process.run(["systemctl", "show", "--value", "--property=MemoryMax", "user.slice"], 5).stdout
            self.of_site = int(configured) if configured.strip().isdigit() else 1 << 62
        host, zfs = amounts("/proc/meminfo", 1024), amounts("/proc/spl/kstat/zfs/arcstats")
        wanted = str(min(self.of_site, limit(host, zfs, amounts(f"{SLICE}/memory.stat"), int(used))))
        if wanted != present:
            with contextlib.suppress(OSError):
                Path(SLICE, "memory.max").write_text(wanted, encoding="ascii")
        self.written = files.read_stripped(f"{SLICE}/memory.max")
