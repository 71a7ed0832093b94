"""Make a small test host look like a large server: its processors, its memory, and GPUs on each socket."""

import tempfile
from pathlib import Path
from typing import NamedTuple

from . import standin
from .sysfs import write_tree

MOUNT = """
for path in /sys/devices/system /sys/bus/pci/devices; do
  umount $path 2>/dev/null || true
  mount --bind /etc/standin-server$path $path
done
"""


class Server(NamedTuple):
    gpus: int
    sockets: int
    cores_per_socket: int
    threads: int
    memory_mib: int

    @property
    def cores(self):
        return self.sockets * self.cores_per_socket

    @property
    def config(self):
        """A value for slurm_single_node_config that makes slurmd trust slurm.conf instead of the real hardware."""
        return {"RealMemory": self.memory_mib, "SlurmdParameters": "config_overrides"}

    def sysfs(self):
        tree = {"sys/devices/system/cpu/online": f"0-{self.cores * self.threads - 1}"}
        for socket in range(self.sockets):
            cores = range(socket * self.cores_per_socket, (socket + 1) * self.cores_per_socket)
            siblings = [[core + thread * self.cores for thread in range(self.threads)] for core in cores]
            tree[f"sys/devices/system/node/node{socket}/cpulist"] = ",".join(str(n) for cpus in siblings for n in cpus)
            for cpu, cpus in ((cpu, core) for core in siblings for cpu in core):
                tree[f"sys/devices/system/cpu/cpu{cpu}/topology/physical_package_id"] = socket
                tree[f"sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list"] = ",".join(map(str, cpus))
        for gpu in range(self.gpus):
            tree[f"sys/bus/pci/devices/00a1:{gpu:02x}:00.0/numa_node"] = gpu * self.sockets // self.gpus
        return tree

    def lay_over(self, sandbox):
        sandbox.run("rm -rf /etc/standin-server")
        with tempfile.TemporaryDirectory() as folder:
            sandbox.put(write_tree(Path(folder), self.sysfs()), "/etc/standin-server")
        sandbox.run(MOUNT)
        standin.install(sandbox, self.gpus)


WORKSTATION = Server(gpus=1, sockets=1, cores_per_socket=16, threads=2, memory_mib=62000)
FOUR_GPUS = Server(gpus=4, sockets=2, cores_per_socket=16, threads=2, memory_mib=256000)
DGX = Server(gpus=8, sockets=2, cores_per_socket=56, threads=2, memory_mib=2031149)
