"""Shards and MIG devices. The tests depend on their order."""

import json
import re

from builders import SHARED, needs_shared
from hosts import jobs, standin
from hosts.monitor import await_placeholders, gpu_of, gpunode

LAYOUT = {0: ["1g.10gb", "3g.40gb", "2g.20gb"]}
MIG_PARTED = """#!/bin/sh
cat >/tmp/mig-parted
nvidia-smi -i 0 -mig 1 && nvidia-smi mig -i 0 -cgi 3g.40gb,2g.20gb,1g.10gb -C
"""
CAPS = "cd /dev/nvidia-caps; rm -f *; for n in $(seq 300); do mknod -m 444 nvidia-cap$n c 238 $n; done"


def given(host, job):
    return re.search(r" GRES=(\S+)", host.run(f"scontrol -d show job {job}").stdout)[1]


def test_four_shard_jobs_run_on_one_gpu(host, site):
    standin.install(host, 1)
    site(shards="4").passed()
    with jobs.none_lost(host, options="--gres=shard:1", running=4) as ids:
        memory = int(host.run("sinfo -h -o %m").stdout)
        assert host.run("scontrol show job").stdout.count(f"mem={(memory - memory // 16) // 4}M") >= 4
        (gpu,) = gpunode(host, "status")["gpus"]
        assert [(str(job["id"]), job["shards"]) for job in gpu["jobs"]] == [(job, 1) for job in ids[:4]]
        assert host.run("srun --immediate=2 --mem=1 --gpus=1 true", user="alice", check=False).returncode


def test_a_gpu_with_shard_jobs_drains_the_node_only_until_they_have_ended(host, site):
    standin.install(host, 2)
    site(shards=2).passed()
    job = jobs.submit(host, "--gres=shard:1")[0]
    busy = gpu_of(host, job)
    assert "jobs still run on its shards" in gpunode(host, f"gpu offline {busy}", "root")["node_drained"]
    host.run(f"scancel {job}")
    await_placeholders(host, 1)
    assert host.run(f"sinfo -R -h; gpunode gpu online {busy} >/dev/null").stdout == ""
    await_placeholders(host, 0)


def test_a_declared_mig_layout_is_made_and_scheduled_by_type_beside_a_whole_gpu_or_its_shards(host, site):
    standin.allow_mig(host)
    shards, whole = (0, "gpu:h100:1") if host.release == "12" else (2, "shard:2")
    site(shards=shards, mig_layout=LAYOUT).passed().said("Divide GPU 0 into 3g.40gb, 2g.20gb, 1g.10gb", "srun ran job")
    asked = ["gpu:1g.10gb:1", "gpu:3g.40gb:1", whole, "gpu:2g.20gb:1", "gpu:1g.10gb:1"]
    ids = [jobs.submit(host, f"--gres={gres} --mem=100")[0] for gres in asked]
    jobs.settle(host, *["RUNNING"] * 4, "PENDING")
    assert [given(host, job).partition("(")[0] for job in ids[:4]] == asked[:4]
    held = [sorted((job["mig"], job["shards"]) for job in gpu["jobs"]) for gpu in gpunode(host, "status")["gpus"]]
    assert held == [[(["1g.10gb"], 0), (["2g.20gb"], 0), (["3g.40gb"], 0)], [([], shards)]]
    site(shards=shards, mig_layout={0: []}).failed("This change is refused")
    assert len(jobs.release(host)) == 5


def test_mig_devices_are_restored_before_slurmd_starts_or_sinfo_says_why_not(host):
    """This is what a reboot does to them, and what slurmd's unit runs."""
    before, reboot = host.run("nvidia-smi -L; ls /dev/nvidia-caps").stdout, "rm -rf /run/standin-mig /dev/nvidia-caps"
    host.run(f"touch /etc/standin-gpus/refuse-mig; {reboot}; gpunode boot; /etc/slurm/gpunode-health.sh")
    reason = host.run("sinfo -R -h -o %E").stdout
    assert "MIG was not restored. GPU 0 could not be divided into" in reason
    assert "Insufficient Resources" in reason
    host.write("/usr/bin/nvidia-mig-parted", MIG_PARTED, "755")
    host.run(f"rm /etc/standin-gpus/refuse-mig; {reboot}; gpunode boot; /etc/slurm/gpunode-health.sh")
    assert host.run("nvidia-smi -L; ls /dev/nvidia-caps").stdout == before
    (asked,) = json.loads(host.run("cat /tmp/mig-parted").stdout)["mig-configs"]["gpunode"]
    assert asked == {"devices": [0], "mig-enabled": True, "mig-devices": dict.fromkeys(LAYOUT[0], 1)}
    await_placeholders(host, 0)
    host.run("srun --immediate=60 --gpus=2g.20gb:1 true", user="alice")


@needs_shared
def test_the_mig_devices_of_a_public_capture_are_scheduled(host, site):
    host.write("/etc/standin-gpus/nvidia-smi.xml", (SHARED / "nvidia-smi-xml/telegraf-a100-sxm4-v12.xml").read_bytes())
    host.run(f"rm /etc/standin-gpus/fault; : >/etc/standin-gpus/list.txt; {CAPS}")
    # The capture was cut down to one of its host's GPUs.
    site(gpu_count=4).passed()
    with jobs.none_lost(host, options="--gpus=mig_20gb:1", running=4) as ids:
        assert len({given(host, job) for job in ids[:4]}) == 4
