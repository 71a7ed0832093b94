"""This code takes over a lab's server from the latest release. The tests depend on their order."""

import json

import pytest
from hosts import Sandbox, jobs, lab, released, standin
from hosts.base import wait_for
from hosts.monitor import await_placeholders, gpu_of, gpunode, status_when
from hosts.playbook import play

SETTINGS = {
    "slurm_single_node_config": jobs.WIDE,
    "slurm_single_node_accounting": True,
    "slurm_single_node_gpu_limit": 2,
    "gpu_monitor_interval": 1,
}
ACCOUNTS = "getent passwd ann; cat ~ann/.ssh/authorized_keys; grep -A2 groups /var/lib/gpunode/lab-users.json | tr -d ,"
LAUNCHER = "cat /usr/local/bin/gpunode"


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return released.check_out(released.LATEST, tmp_path_factory.mktemp("release"))


@pytest.fixture(scope="module")
def host():
    with Sandbox.temporary() as sandbox:
        standin.install(sandbox, 3)
        standin.show(sandbox, 3)
        yield sandbox


@pytest.fixture(scope="module")
def site(host):
    users = [{"name": "ann", "ssh_keys": lab.public_key()}]
    return lambda **options: play(host, **SETTINGS | options, lab_users=users)


def held_hours(host):
    return {each["user"]: each["held_gpu_hours"] for each in gpunode(host, "usage")["users"]}


def test_jobs_an_offline_gpu_users_and_records_are_kept(host, site, release):
    site(cwd=release).passed()
    earlier = host.run("srun --gpus=1 sh -c 'sleep 4; echo $SLURM_JOB_ID'", user="ann").stdout.strip()
    host.run("gpunode gpu offline 1 --reason fan")
    await_placeholders(host, 1)
    ids = jobs.submit(host, "--gpus=1", 3)
    wait_for(lambda: jobs.queue(host)[-3:] == ["RUNNING", "RUNNING", "PENDING"], 90, "two jobs to run")
    # The node is full, so this change stays untested, and its checkpoint has the release's command in it.
    site(cwd=release, slurm_single_node_default_time="1h").passed().said("other jobs fill the node")
    assert "/usr/local/bin/gpunode" in json.loads(host.run("cat /var/lib/gpunode/slurm-former.json").stdout)["files"]
    accounts, launcher, queue = host.run(ACCOUNTS).stdout, host.run(LAUNCHER).stdout, jobs.queue(host, "%i:%T:%S")
    use, hours = gpunode(host, f"job {earlier}"), held_hours(host)

    site(slurm_single_node_default_time="1h").passed()

    assert host.run(LAUNCHER).stdout != launcher
    assert (host.run(ACCOUNTS).stdout, jobs.queue(host, "%i:%T:%S")[:-1]) == (accounts, queue[:-1])
    assert host.log_in("ann", "stat -c %a .").stdout == "700\n"
    # The answer has gained keys, and those of the release keep their values.
    explained = gpunode(host, f"job {earlier}")
    assert ({key: explained[key] for key in use}, held_hours(host)["ann"]) == (use, hours["ann"])
    wait_for(lambda: held_hours(host)["alice"] > hours["alice"], 60, "the new sampler to add to the records")
    assert status_when(host, lambda gpus: gpus[1]["offline"] == "fan", "the GPU to stay offline")["waiting"]
    assert sorted(gpu_of(host, job) for job in ids[:2]) == [0, 2]
    host.run("gpunode gpu online 1")
    assert jobs.release(host) == sorted(ids)


def test_a_rollback_goes_back_to_a_configuration_of_the_release_and_keeps_the_new_command(host, site):
    launcher = host.run(LAUNCHER).stdout
    site(playbook="playbooks/rollback.yml").passed()
    assert (host.run("sinfo -h -o %L").stdout, host.run(LAUNCHER).stdout) == ("n/a\n", launcher)
