"""Observe what a build depends on, and what it may use: system, CPU, compiler, memory and disk."""

from __future__ import annotations

import os
import platform
import re
import shlex
from collections.abc import Iterable
from pathlib import Path

from ..hardware import topology
from ..system import files, host, process
from .model import Machine

# The CPU flags that name instruction sets. The other flags change with the kernel and the microcode.
INSTRUCTIONS = re.compile(
    r"sse|ssse|avx|amx|fma|f16c|bmi|adx|abm|aes|vaes|sha|gfni|v?pclmul|popcnt|movbe|rdrand|rdseed"
    r"|asimd|sve|sme2|atomics|bf16|i8mm|crc32|fphp"
)


def system() -> str:
    release = host.os_release()
    version = release.get("VERSION_ID") or release.get("VERSION_CODENAME", "")
    return f"{release.get('ID', 'linux')} {version.split('.')[0]} {'-'.join(platform.libc_ver())}"


def instruction_sets() -> list[str]:
    listed = re.search(r"^(?:flags|Features)\s*:(.*)", files.read_stripped("/proc/cpuinfo"), re.MULTILINE)
    return sorted(flag for flag in (listed[1].split() if listed else []) if INSTRUCTIONS.match(flag))


def compiler(command: str) -> str | None:
    """The compiler's family and version, such as 'gcc 12.2.0'. A distribution's security update does not change it."""
    said = process.run([*shlex.split(command), "-dM", "-E", "-x", "c", "-"], env={"PATH": process.search_path()})
    macros = dict(re.findall(r"^#define (\w+) (\d+)$", said.stdout, re.MULTILINE))
    for name, parts in (
        ("clang", ("__clang_major__", "__clang_minor__", "__clang_patchlevel__")),
        ("gcc", ("__GNUC__", "__GNUC_MINOR__", "__GNUC_PATCHLEVEL__")),
    ):
        if all(part in macros for part in parts):
            return f"{name} {'.'.join(macros[part] for part in parts)}"
    return None


def observe(compilers: Iterable[str]) -> Machine:
    return {
        "system": system(),
        "architecture": platform.machine(),
        "cpu": instruction_sets(),
        "compilers": {command: compiler(command) for command in set(compilers)},
    }


def cores() -> int:
    allowed = len(os.sched_getaffinity(0))
    return topology.cpu_limit(Path("/sys/fs/cgroup"), allowed) or allowed


def within_limits(memory_mib: int) -> int:
    """Cap an amount of memory at the cgroup limit of the container or Slurm job that this process runs in."""
    own = re.search(r"^0::/(.*)", files.read_stripped("/proc/self/cgroup"), re.MULTILINE)
    group = Path(own[1] if own else "")
    limits = (topology.memory_limit("/sys/fs/cgroup" / part, memory_mib) for part in (group, *group.parents))
    return min(limit or memory_mib for limit in limits)


def total_memory_mib() -> int:
    return within_limits(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") >> 20)


def free_memory_mib() -> int:
    found = re.search(r"MemAvailable:\s*(\d+)", files.read_stripped("/proc/meminfo"))
    return within_limits(
        int(found[1]) // 1024 if found else os.sysconf("SC_AVPHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") >> 20
    )


def free_disk_mib(path: str) -> int:
    disk = os.statvfs(files.nearest_existing(path))
    return disk.f_bavail * disk.f_frsize >> 20


def used_disk_mib(folder: str) -> int:
    said = process.run(["du", "-sm", folder]).stdout.split() if os.path.isdir(folder) else []
    return int(said[0]) if said else 0
