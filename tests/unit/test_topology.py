import subprocess

import pytest
from builders import SHARED, needs_shared, sysfs
from hosts.sysfs import write_tree

from plugins.module_utils.errors import Refusal
from plugins.module_utils.hardware import topology
from plugins.module_utils.slurm.plan import gres

# Two sockets whose CPUs alternate, and whose package ids run against their CPU numbers.
INTERLEAVED = [(1 - core % 2, [core, core + 8]) for core in range(8)]


def shape(found):
    return [found[key] for key in ("cpus", "sockets", "cores_per_socket", "threads_per_core")]


def test_cores_are_numbered_by_socket_not_by_cpu(tmp_path):
    tree = sysfs(INTERLEAVED, nodes={0: "0,2,8,10", 1: "4,6,12,14", 2: "1,3,5,7,9,11,13,15", 3: ""})
    found = topology.observe(write_tree(tmp_path, tree))
    assert (shape(found), found["memory_mib"]) == ([16, 2, 4, 2], 8192)
    assert [gres.core_range(node, found) for node in (0, 1, 2, 3, None)] == ["0-3", "0-3", "4-7", None, None]


def test_offline_threads_do_not_count(tmp_path):
    assert shape(topology.observe(write_tree(tmp_path, sysfs(INTERLEAVED, offline=range(8, 16))))) == [8, 2, 4, 1]


def test_an_offline_core_makes_locality_unknown(tmp_path):
    found = topology.observe(write_tree(tmp_path, sysfs(INTERLEAVED, offline=[7, 15], nodes={0: "0-15"})))
    assert shape(found) == [14, 2, 3, 2]
    assert gres.core_range(0, found) is None


def test_a_hybrid_processor(tmp_path):
    found = topology.observe(write_tree(tmp_path, sysfs([(0, [0, 1]), (0, [2, 3]), (0, [4]), (0, [5])])))
    assert (shape(found), found["hybrid"]) == ([6, 1, 4, 1], True)


@needs_shared
def test_the_public_hybrid_capture(tmp_path):
    subprocess.run(["tar", "-xf", SHARED / "cpu/sysfs-hybrid-6P8E.tar.gz", "-C", tmp_path], check=True)
    found = topology.observe(str(tmp_path / "sysfs-hybrid-6P8E"))
    assert (shape(found), found["hybrid"]) == ([20, 1, 14, 1], True)


@pytest.mark.parametrize(
    ("cgroup", "limits"),
    [
        ({"cpu.max": "max 100000", "memory.max": "max", "cpuset.cpus.effective": "0-15"}, (None, None)),
        ({"cpu.max": "250000 100000", "memory.max": 2 << 30}, (2, 2048)),
        ({"cpuset.cpus.effective": "2-4,9"}, (4, None)),
        ({"cpu/cpu.cfs_quota_us": 50000, "cpu/cpu.cfs_period_us": 100000}, (1, None)),
        ({"cpu/cpu.cfs_quota_us": -1, "memory/memory.limit_in_bytes": 1 << 62}, (None, None)),
    ],
)
def test_a_containers_limits(tmp_path, cgroup, limits):
    tree = sysfs(INTERLEAVED) | {f"sys/fs/cgroup/{name}": value for name, value in cgroup.items()}
    found = topology.observe(write_tree(tmp_path, tree))
    assert (found["cpu_limit"], found["memory_limit_mib"]) == limits


def test_a_snapshot_without_cpus_is_refused(tmp_path):
    with pytest.raises(Refusal, match="describes no CPU"):
        topology.observe(str(tmp_path))
