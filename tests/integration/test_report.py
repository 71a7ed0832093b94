"""verify.yml on a working host, on that host with one fault at a time, and on a Slurm that someone else set up."""

from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from hosts import standin
from hosts.base import wait_for
from hosts.playbook import play
from hosts.report import assert_only_failure, verify

XML, CONF = "/etc/standin-gpus/nvidia-smi.xml", "/etc/slurm/slurm.conf"
KEPT = "etc/slurm etc/standin-gpus"
# What a host that can confine jobs looks like, with no cgroup behind it.
COULD_CONFINE = (
    "mkdir -p /run/systemd/system; mount -t tmpfs tmpfs /sys/fs/cgroup; touch /sys/fs/cgroup/cgroup.controllers"
)
# To the dynamic linker, a second copy of the library is a different MPI.
OTHER_MPI = """
mkdir -p /opt/other /opt/env; cp -L /usr/lib/x86_64-linux-gnu/libmpi.so.40 /opt/other
python3 -m venv --without-pip --system-site-packages /opt/env
echo 'import ctypes; ctypes.CDLL("/opt/other/libmpi.so.40")' >$(echo /opt/env/lib/*/site-packages)/other.pth
"""
# For each fault: the commands that cause it and undo it, and the check, evidence and fix that the report must show.
FAULTS = {
    "a driver upgraded under its module": (
        "echo 'echo Failed to initialize NVML: Driver/library version mismatch; exit 18' >/etc/standin-gpus/fault",
        "",
        ("gpu.driver", "version mismatch", "Reboot."),
    ),
    "a fabric manager of another version": (
        "cd /usr/bin; printf '#!/bin/sh\\necho version is : 575.57.08' >nv-fabricmanager; chmod +x nv-fabricmanager",
        "rm /usr/bin/nv-fabricmanager",
        ("gpu.fabric", "is 575.57.08, and the driver is 580.105.08", "Install nvidia-fabricmanager 580.105.08"),
    ),
    "a link far below its rate": (
        f"sed -i '0,/>1x</s//>16000x</; 0,/>1x</s//>16000x</' {XML}",
        "",
        ("gpu.bandwidth", "Host to GPU 0:", "Reseat the card"),
    ),
    "an NVLink that loses data": (
        "touch /etc/standin-gpus/lossy",
        "",
        ("gpu.bandwidth", "GPU 0 to GPU 1: the data arrived damaged", "Xid"),
    ),
    "a card swapped for another model": (
        f"sed -i '0,/H100 80GB HBM3/s//A100-SXM4-80GB/' {XML}",
        "",
        ("slurm.gres", "/dev/nvidia1 the type h100, and it is NVIDIA A100", "Run site.yml again"),
    ),
    "a GPU left out of gres.conf": (
        "sed -i /nvidia1/d /etc/slurm/gres.conf",
        "",
        ("slurm.gres", "/dev/nvidia1 (h100) is not in gres.conf", "Gres=gpu:h100:2"),
    ),
    "more memory than there is": (
        f"sed -i 's/RealMemory=[0-9]*/RealMemory=99999999/' {CONF}",
        "",
        ("slurm.memory", "RealMemory is 99999999 MiB", "Set RealMemory="),
    ),
    "no memory default": (
        f"sed -i /^DefMemPer/d {CONF}",
        "",
        ("slurm.memory_default", "takes all memory", "Set DefMemPerNode="),
    ),
    "unconfined devices": (
        COULD_CONFINE,
        "umount /sys/fs/cgroup; rmdir /run/systemd/system",
        ("slurm.confinement", "can open every GPU", "Run site.yml again"),
    ),
    "a drained node": (
        "scontrol update NodeName=gpu-test State=DRAIN Reason='new fan'",
        "scontrol update NodeName=gpu-test State=RESUME",
        ("slurm.daemons", "new fan", "scontrol update NodeName=gpu-test State=RESUME"),
    ),
    "munge out of users' reach": (
        "chmod 700 /usr/bin/munge",
        "chmod 755 /usr/bin/munge",
        ("slurm.munge", "could not encode", "every user must be able to reach"),
    ),
}
# A typical handwritten slurm.conf: ranges, defaults, an included file, other letter case, and no checksum header.
BY_HAND = """clustername=gpunode
ControlMachine=gpu-test
SlurmUser=slurm
StateSaveLocation=/var/lib/slurm/slurmctld
SlurmdSpoolDir=/var/lib/slurm/slurmd
SlurmctldPidFile=/run/slurmctld/slurmctld.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_res
SelectTypeParameters=CR_Core_Memory
GresTypes=gpu
include nodes.conf
PartitionName=DEFAULT DefMemPerCPU=100
PartitionName=main Nodes=ALL Default=YES
"""
NODES = """NodeName=DEFAULT RealMemory=1000 Gres=gpu:2
NodeName=away[1-2] NodeAddr=127.0.0.[8-9] State=FUTURE
NodeName=node7 NodeHostname=gpu-test NodeAddr=127.0.1.1
"""


@pytest.fixture(scope="module", autouse=True)
def _working(host):
    standin.install(host, 2)
    standin.install_libcuda(host)
    standin.bridge(host)
    # The health check would drain the node at some moment after a fault of the driver, and add a second finding.
    play(host, slurm_single_node_health_interval=0).passed()


@contextmanager
def planted(host, script, undo=""):
    host.run(f"tar -C / -cf /root/kept.tar {KEPT}; {script}")
    try:
        yield
    finally:
        host.run(f"cd /; rm -r {KEPT}; tar -xf /root/kept.tar; {undo}")


def test_a_healthy_host_shows_no_fault_and_stays_as_it_was(host):
    state = "find /etc /usr /opt /var/lib/gpunode -printf '%p %s %T@\\n'; pidof munged slurmctld slurmd"
    before = host.run(state).stdout
    run = verify(host).passed().said("Checked: srun ran job", "0 failed, 2 not checked")
    assert (run.changed, host.run(state).stdout) == (0, before)
    # Debian 12's Slurm has a hole that is not fixed there.
    others = [check for check, each in run.findings.items() if each["status"] != "passed"]
    assert sorted(others) == ["security.slurm", "slurm.confinement"]
    assert {"gpu.kernel", "slurm.job", "slurm.gres", "slurm.memory", "slurm.memory_default"} < set(run.findings)
    assert [rate["path"] for rate in run.hosts["instance"]["bandwidth"]][-2:] == ["GPU 1 to host", "GPU 0 to GPU 1"]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_reported_with_its_fix(host, fault):
    plant, undo, expected = FAULTS[fault]
    with planted(host, plant, undo):
        assert_only_failure(verify(host, host_report_bandwidth=expected[0] == "gpu.bandwidth"), *expected)


def test_a_required_check_that_cannot_run_fails_and_a_wrong_name_is_refused(host):
    assert_only_failure(
        verify(host, host_report_require="Slurm"), "slurm.confinement", "has no systemd", "a host with systemd"
    )
    play(host, playbook="playbooks/verify.yml", host_report_require="gpus").failed("host_report_require is 'gpus'")


def test_hosts_that_are_down_or_refuse_root_are_in_the_report_and_markup_stays_text(host, tmp_path):
    reach = host.inventory.read_text().splitlines()[1].partition(" ")[2]
    (tmp_path / "hosts").write_text(
        "[gpunode]\ndown ansible_ssh_args='-o ProxyCommand=false'\n"
        f"locked {reach} ansible_become_exe=false\nup {reach}\n"
    )
    with planted(host, f"sed -i 's/80GB HBM3/\\&lt;b\\&gt;{{{{ 6 * 7 }}}}/' {XML}"):
        run = verify(SimpleNamespace(inventory=tmp_path / "hosts"), host_report_bandwidth="no")
    assert [each["status"] for each in run.hosts.values()] == ["failed", "failed", "passed"]
    assert "ssh reaches it" in run.hosts["down"]["findings"][0]["cure"]
    assert "needs root" in run.hosts["locked"]["findings"][0]["cure"]
    assert "NVIDIA H100 &lt;b&gt;{{ 6 * 7 }}" in run.page


def test_the_hosts_own_mpi_is_checked_and_an_mpi4py_on_another_mpi_is_reported(host):
    host.run("apt-get install -y --no-install-recommends gcc libc6-dev openmpi-bin libopenmpi-dev python3-mpi4py")
    run = verify(host, host_report_bandwidth=False).passed().said("two ranks of C under mpiexec", "built without CUDA")
    assert run.findings["mpi.mpi4py"]["status"] == "passed"
    host.run(OTHER_MPI)
    run = verify(host, host_report_bandwidth=False, host_report_pythons="/opt/env")
    assert_only_failure(run, "mpi.mpi4py", "loads /opt/other/libmpi.so.40", "openmpi_cuda_pythons=/opt/env/bin/python3")
    host.run("apt-get remove -y openmpi-bin")


def test_a_slurm_that_was_set_up_by_hand(host):
    host.run("pkill -x slurmctld; pkill -x slurmd; while pgrep -x 'slurmctld|slurmd'; do sleep 0.1; done")
    assert_only_failure(
        verify(host, gpunode_hardware="none"), "slurm.daemons", "slurmctld is not running", "systemctl start"
    )
    host.run("rm -r /var/lib/gpunode /var/lib/slurm/*/*")
    host.write(CONF, BY_HAND.replace("\n", "\r\n"))
    host.write("/etc/slurm/nodes.conf", NODES)
    host.write("/etc/slurm/gres.conf", "NodeName=away[1-2] Name=gpu File=/dev/nvidia[4-5]\n")
    host.run("echo 'NodeName=node7 Name=gpu File=/dev/nvidia[0-1]' >>/etc/slurm/gres.conf; slurmctld; slurmd -N node7")
    wait_for(lambda: "idle" in host.run("sinfo", check=False).stdout, 60, "the node")
    verify(host).passed().said("with one GPU", "agree on 2 GPUs", "main has DefMemPerCPU=100")
    assert host.run("test -e /var/lib/gpunode", check=False).returncode
