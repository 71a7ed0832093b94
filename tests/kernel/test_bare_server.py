"""site.yml takes a guest from nouveau to GPUDirect. The tests depend on their order.

Kernel, DKMS, modprobe, systemd, reboots, Slurm and RDMA (Soft-RoCE) are real. The GPU, its NVSwitch and
NVIDIA's packages are stand-ins, whose GPU memory is host memory.
"""

import os
import signal

import pytest
from hosts import equipment, standin, vendor
from hosts.base import wait_for
from hosts.guest import ModuleGuest
from hosts.playbook import play, role, start
from hosts.sysfs import Sysfs

BOOT = "cat /proc/sys/kernel/random/boot_id"
THROUGH_ADAPTER = "Checked: the user nobody wrote 2 MiB into GPU 0 through rxe0:1 by nvidia-peermem"
DOCA = {"ofed_source": "doca_ofed"}
GDRCOPY = {
    "gpudirect_gdrcopy": True,
    "gpudirect_gdrcopy_version": "2.5.2",
    "gpudirect_gdrcopy_source": {"folder": str(vendor.FILES / "gdrcopy")},
}


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    with ModuleGuest.temporary() as guest:
        tree = Sysfs(tmp_path_factory.mktemp("sysfs"))
        gpu = tree.gpu("00/01/02/03")
        tree.card("00/05", 0, "0x10de", "0x068000", "0x22a3")
        tree.plug("rxe0", "00/01/02/04")
        guest.variables = equipment.soft_roce(guest) | vendor.install(guest)
        tree.lay_over(guest)
        standin.install(guest, 1, addresses=[gpu.name])
        guest.run("rm /usr/bin/nvidia-smi")
        guest.at_boot("nouveau", "#!/bin/sh\nmodprobe --use-blacklist nouveau\n")
        yield guest


def test_the_driver_is_installed_and_nothing_reboots_unasked(host):
    before = host.run(BOOT).stdout
    play(host, nvidia_driver_install=True, **host.variables).failed("A reboot is pending, because nouveau is loaded")
    assert host.run(BOOT).stdout == before
    assert host.run("nv-fabricmanager --version").stdout.split()[-1] == vendor.DRIVER
    assert "nvidia-fabricmanager" in host.run("apt-mark showhold").stdout


def test_the_next_run_reboots_when_allowed_and_carries_on_to_a_job(host):
    run = play(host, gpunode_allow_reboot=True, **host.variables).passed()
    run.said("Reboot, because nouveau", f"Driver {vendor.DRIVER} runs 1 GPU; it is held", "Not checked: GPUDirect RDMA")
    host.run("systemctl is-active nvidia-persistenced nvidia-fabricmanager; test ! -d /sys/module/nouveau")
    job = "ulimit -l 64; srun --gpus=1 gpunode-nearest-adapters sh -c 'ulimit -l; echo $UCX_NET_DEVICES'"
    assert host.run(job, user="alice").stdout.split() == ["unlimited", "rxe0:1"]


def test_an_upgrade_waits_for_the_running_job_survives_a_kill_and_keeps_the_waiting_job(host):
    def state():
        return host.run("sinfo --noheader --format='%T %E'").stdout

    upgrade = {"playbook": "playbooks/upgrade_driver.yml", "gpunode_allow_reboot": True, **host.variables}
    host.run("cp -r /srv/vendor/cuda-later/. /srv/vendor/cuda")
    host.run("sbatch --gpus=1 --wrap 'touch running; until [ -e go ]; do sleep 2; done; touch ended'", user="alice")
    host.run("sbatch --gpus=1 --wrap 'cat /sys/module/nvidia/version >waited'", user="alice")
    wait_for(lambda: "running" in host.run("ls", user="alice").stdout, 120, "the first job")
    controller = start(host, **upgrade)
    wait_for(lambda: state().startswith("draining gpunode upgrade:"), 600, "the drain")
    assert host.run("nv-fabricmanager --version").stdout.split()[-1] == vendor.DRIVER
    host.run("touch go", user="alice")
    # The controller and the package manager are both killed while the new module is being compiled.
    host.run(f"timeout 900 sh -c 'until [ -d /var/lib/dkms/nvidia/{vendor.NEWER_DRIVER} ]; do sleep 2; done'")
    os.killpg(controller.pid, signal.SIGKILL)
    controller.communicate()
    host.run("pkill -KILL -x 'apt-get|dpkg|dkms|make'; test -e ~alice/ended; test ! -e ~alice/waited")
    assert host.run("dpkg --audit").stdout
    play(host, **upgrade).passed().said(f"Driver {vendor.NEWER_DRIVER} runs 1 GPU; it is held", "ran a CUDA kernel")
    wait_for(lambda: host.run("cat waited", user="alice", check=False).stdout, 300, "the waiting job")
    assert host.run("cat waited", user="alice").stdout.strip() == vendor.NEWER_DRIVER
    assert host.run("nv-fabricmanager --version").stdout.split()[-1] == vendor.NEWER_DRIVER
    assert {"nvidia-fabricmanager", "nvidia-kernel-open-dkms"} <= set(host.run("apt-mark showhold").stdout.split())


def test_docas_modules_wait_for_permission_and_for_running_jobs(host):
    role(host, "ofed", **DOCA, **host.variables).failed("ofed_allow_restart=true")
    host.run("sbatch --wrap 'touch started; sleep 900'; until [ -e started ]; do sleep 1; done", user="alice")
    allowed = {"ofed_allow_restart": True, "gpunode_allow_reboot": True}
    role(host, "ofed", **DOCA, **allowed, **host.variables).failed("because Slurm jobs are running")
    host.run("test ! -d /sys/module/mlx_compat; test ! -e /var/log/firmware-flashed")
    host.run('scancel --user alice; while [ -n "$(squeue --noheader)" ]; do sleep 1; done')


def test_with_doca_peermem_is_rebuilt_and_moves_data(host):
    run = play(host, ofed_allow_restart=True, **DOCA, **GDRCOPY, **host.variables).passed()
    run.said("Restart the RDMA stack", "Build the driver's modules again", THROUGH_ADAPTER, "GPU 0 by GDRCopy")


def test_the_modules_and_gpudirect_survive_a_reboot(host):
    host.reboot()
    host.run("test -d /sys/module/nvidia_peermem; test -c /dev/gdrdrv")
    assert play(host, **DOCA, **GDRCOPY, **host.variables).passed().said(THROUGH_ADAPTER).changed == 0


def test_a_driver_that_lists_gpus_and_cannot_compute_fails(host):
    host.write("/etc/standin-gpus/no-fabric", "")
    role(host, "nvidia_driver", gpunode_force_proof=True).failed("SYSTEM_NOT_READY", "nvidia-fabricmanager must run")
