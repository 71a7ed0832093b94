"""The public modules and the filter, used from someone else's playbook."""

import json

from hosts import standin
from hosts.playbook import play

PLAYBOOK = """
- hosts: all
  gather_facts: false
  tasks:
    - {gpunode.hpc.gpu_info: {snapshot: /tmp/snapshot}, register: found}
    - gpunode.hpc.gres_conf: {gpus: "{{ found.gpus }}", path: /tmp/gres.conf}
    - {gpunode.hpc.slurm_memory_info: {real_memory_mib: "2063917", gpu_count: 8, reserved_mib: 0}, register: memory}
    - assert: {that: "memory.def_mem_per_node == 2063917 | gpunode.hpc.def_mem_per_node(8, 0) == 257989"}
"""


def test_check_mode_diff_and_idempotence(host, tmp_path):
    (tmp_path / "play.yml").write_text(PLAYBOOK)
    host.write("/tmp/snapshot/nvidia-smi.xml", standin.report(2))
    options = {"playbook": tmp_path / "play.yml", "env": {"ANSIBLE_COLLECTIONS_PATH": "collections"}}
    assert "+Name=gpu Type=h100 File=/dev/nvidia1" in play(host, "--check", "--diff", **options).passed().output
    assert host.run("ls /tmp/gres.conf", check=False).returncode
    assert [play(host, **options).passed().changed for _run in range(2)] == [1, 0]


def test_gpu_info_warns_of_a_broken_driver(host, tmp_path):
    (tmp_path / "play.yml").write_text("- {hosts: all, tasks: [{gpunode.hpc.gpu_info: {snapshot: /tmp/broken}}]}")
    host.write("/tmp/broken/nvidia-smi.xml", "Failed to initialize NVML: Driver/library version mismatch")
    run = play(host, playbook=tmp_path / "play.yml", env={"ANSIBLE_COLLECTIONS_PATH": "collections"})
    run.passed().said("[WARNING]: nvidia-smi reports a driver/library version mismatch")


def test_cpus_and_memory_are_counted_as_slurmd_counts_them(host, tmp_path):
    (tmp_path / "play.yml").write_text(
        "- {hosts: all, gather_facts: false, tasks: [{gpunode.hpc.topology_info: {}, register: found},"
        " {copy: {content: '{{ found.topology | to_json }}', dest: /tmp/topology}}]}"
    )
    play(host, playbook=tmp_path / "play.yml", env={"ANSIBLE_COLLECTIONS_PATH": "collections"}).passed()
    ours = json.loads(host.run("cat /tmp/topology").stdout)
    host.run("apt-get update; apt-get install -y slurmd")
    slurmd = dict(word.split("=") for word in host.run("slurmd -C").stdout.split())
    assert [ours[key] for key in ("cpus", "cores_per_socket", "threads_per_core", "memory_mib")] == [
        int(slurmd[key]) for key in ("CPUs", "CoresPerSocket", "ThreadsPerCore", "RealMemory")
    ]
