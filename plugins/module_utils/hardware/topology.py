"""Read the processors and memory from sysfs, and count them the way slurmd does."""

from __future__ import annotations

import re
from pathlib import Path

from .. import values
from ..system.files import read_stripped
from .model import Topology


def cpu_set(text: str) -> set[int]:
    """Read a kernel CPU list such as 0-3,8."""
    spans = re.findall(r"(\d+)(?:-(\d+))?", text)
    return {cpu for first, last in spans for cpu in range(int(first), int(last or first) + 1)}


def read_sockets(system: Path) -> list[list[frozenset[int]]]:
    """Sockets as lists of cores, and cores as sets of online CPUs. Like hwloc, order them by lowest CPU."""
    present = {int(path.parent.name[3:]) for path in system.glob("cpu/cpu[0-9]*/topology")}
    online = (cpu_set(read_stripped(system / "cpu/online")) or present) & present
    sockets: dict[str, dict[frozenset[int], None]] = {}
    for cpu in sorted(online):
        folder = system / f"cpu/cpu{cpu}/topology"
        core = frozenset(cpu_set(read_stripped(folder / "thread_siblings_list")) & online | {cpu})
        sockets.setdefault(read_stripped(folder / "physical_package_id"), {})[core] = None
    # Sandboxed kernels list CPUs without any topology.
    flat = [frozenset({cpu}) for cpu in sorted(cpu_set(read_stripped(system / "cpu/online")))]
    return [list(cores) for cores in sockets.values()] or ([flat] if flat else [])


def cpu_limit(cgroup: Path, cpus: int) -> int | None:
    """How many CPUs a container may use. On a host, the top cgroup sets no limit."""
    allowed = cpu_set(read_stripped(cgroup / "cpuset.cpus.effective") or read_stripped(cgroup / "cpuset/cpuset.cpus"))
    quota = read_stripped(cgroup / "cpu.max").split() or [
        read_stripped(cgroup / f"cpu/cpu.cfs_{part}_us") for part in ("quota", "period")
    ]
    limit = len(allowed) or cpus
    if all(part.isdigit() for part in quota):
        limit = min(limit, max(1, int(quota[0]) // int(quota[1])))
    return limit if limit < cpus else None


def memory_limit(cgroup: Path, memory_mib: int | None) -> int | None:
    limit = read_stripped(cgroup / "memory.max") or read_stripped(cgroup / "memory/memory.limit_in_bytes")
    return int(limit) >> 20 if limit.isdigit() and int(limit) >> 20 < (memory_mib or 0) else None


def total_kib(meminfo: Path) -> int:
    total = re.search(r"MemTotal:\s*(\d+) kB", read_stripped(meminfo))
    return int(total[1]) if total else 0


def observe(snapshot: str | None = None) -> Topology:
    root = Path(snapshot or "/")
    system = root / "sys/devices/system"
    unplaced = [
        path
        for path in sorted(system.glob("cpu/cpu[0-9]*/topology"))
        if not read_stripped(path / "physical_package_id")
    ]
    if snapshot and any(read_stripped(path / "thread_siblings_list") for path in unplaced):
        fix = f"{unplaced[0]}/physical_package_id is missing, so the sockets cannot be counted. Capture it again."
        raise values.refuse("snapshot", snapshot, fix)
    sockets = read_sockets(system)
    if not sockets:
        raise values.refuse("snapshot", snapshot, f"{system}/cpu describes no CPU. Capture it, or mount sysfs.")
    cores = [core for socket in sockets for core in socket]
    cpus = sum(map(len, cores))
    nodes = {int(node.name[4:]): cpu_set(read_stripped(node / "cpulist")) for node in system.glob("node/node[0-9]*")}
    # Grace Hopper shows its GPU's memory as a NUMA node without CPUs.
    remote = sum(total_kib(system / f"node/node{node}/meminfo") for node, local in nodes.items() if not local)
    memory_mib = max(0, total_kib(root / "proc/meminfo") - remote) // 1024 or None
    return {
        "cpus": cpus,
        "sockets": len(sockets),
        "cores_per_socket": len(cores) // len(sockets),
        "threads_per_core": cpus // len(cores),
        "equal_sockets": len({len(socket) for socket in sockets}) == 1,
        "hybrid": (root / "sys/devices/cpu_atom").exists() or len({len(core) for core in cores}) > 1,
        "memory_mib": memory_mib,
        "numa_nodes": [
            {"id": node, "sockets": [at for at, socket in enumerate(sockets) if any(local & core for core in socket)]}
            for node, local in sorted(nodes.items())
        ],
        "cpu_limit": cpu_limit(root / "sys/fs/cgroup", cpus),
        "memory_limit_mib": memory_limit(root / "sys/fs/cgroup", memory_mib),
    }
