"""In a guest, a built Slurm and then the newest release run under the role's own units, also after a reboot."""

import pytest
from hosts import built_slurm, jobs, standin
from hosts.base import wait_for
from hosts.guest import SmallGuest
from hosts.monitor import await_placeholders, first_process, gpu_of, start_stray, status_when
from hosts.playbook import play

SETTINGS = {"gpu_access_only_through_slurm": True}
TRY = "head -c0 /dev/nvidia0 /dev/nvidia1 2>&1"


@pytest.fixture(scope="module")
def guest():
    with SmallGuest.temporary(release="13") as host:
        standin.install(host, 2)
        built_slurm.offer_packages(host)
        host.authorize("alice")
        play(host, **SETTINGS).passed()
        yield host


@pytest.fixture(scope="module", params=["24.11.5", "24.11.5 rebooted", "26.05", "26.05 rebooted"])
def server(request, guest):
    version, *rebooted = request.param.split()
    if rebooted:
        guest.reboot()
        wait_for(lambda: guest.run("sinfo -h -o %T", check=False).stdout == "idle\n", 600, "the node to be idle")
    else:
        source = built_slurm.variables() if version == built_slurm.VERSION else built_slurm.offer_newest(guest)
        with jobs.none_lost(guest):
            play(guest, playbook="playbooks/upgrade_slurm.yml", **SETTINGS, **source).passed()
    assert jobs.setting(guest, "SLURM_VERSION").startswith(version)
    assert "/opt/gpunode-slurm/" in guest.run("readlink /proc/$(systemctl show -P MainPID slurmd)/exe").stdout
    return guest


def denied_and_allowed(output):
    return output.count("Operation not permitted"), output.count("No such device")


def test_a_job_opens_only_its_own_gpu_and_a_login_none(server):
    assert denied_and_allowed(server.log_in("alice", f"srun --gpus=1 {TRY}").stdout) == (1, 1)
    assert denied_and_allowed(server.log_in("alice", TRY).stdout) == (2, 0)


def test_the_sampler_knows_a_jobs_process(server):
    (job,) = jobs.submit(server, "--gpus=1")
    at, pid = gpu_of(server, job), first_process(server, job)
    standin.show(server, 2, {at: standin.activity(90, [(pid, 5000)])})
    gpu = status_when(server, lambda gpus: gpus[at]["memory_used_mib"] == 5000, "the job's memory")["gpus"][at]
    assert (gpu["state"], gpu["outside"]) == ("allocated", [])
    assert int(server.run(f"cat /proc/{pid}/oom_score_adj").stdout) < 0
    standin.show(server, 2)
    assert jobs.release(server) == [job]


def test_the_check_at_a_jobs_start_keeps_it_off_a_gpu_that_is_in_use(server):
    server.run("systemctl stop gpunode-sampler")
    standin.show(server, 2, dict.fromkeys((0, 1), standin.activity(90, [(start_stray(server), 76000)])))
    (job,) = jobs.submit(server, "--gpus=1")
    await_placeholders(server, 2)
    assert server.run(f"squeue -h -j {job} -o %T").stdout == "PENDING\n"
    standin.show(server, 2)
    server.run("systemctl start gpunode-sampler")
    await_placeholders(server, 0)
    # If the refused run is slow to end, Slurm makes the job wait for two minutes.
    wait_for(lambda: jobs.queue(server) == ["RUNNING"], 240, "the job to start")
    assert jobs.release(server) == [job]
