"""upgrade_slurm.yml takes Debian 13's packages to a build, and that to the newest release, for which sid stands in."""

import os
import signal
from functools import partial

import pytest
from hosts import Sandbox, built_slurm, jobs, standin
from hosts.playbook import play, start

LAB = {"slurm_single_node_config": jobs.WIDE, "slurm_single_node_accounting": True}
UPGRADE, FIELDS = "playbooks/upgrade_slurm.yml", "JobName,AllocTRES"
STEPS = [
    *("Build Slurm on the controller", "Keep a checkpoint", "switch to the new Slurm"),
    *("restart the controller's daemons", "Check the daemons", "Let jobs start again"),
]
# The first slurmd of the new release fails, after slurmdbd and slurmctld have converted what they store.
BREAK_SLURMD = """cd /opt/gpunode-slurm/pkg/slurm/current/sbin; mv slurmd slurmd.real
printf '#!/bin/sh\\ncase $1 in -d) echo broken >&2; exit 1;; esac\\nexec $0.real "$@"\\n' >slurmd; chmod 755 slurmd"""


@pytest.fixture
def host():
    with Sandbox.temporary(release="13") as sandbox:
        standin.install(sandbox, 2)
        built_slurm.offer_packages(sandbox)
        play(sandbox, **LAB).passed()
        sandbox.run("srun --job-name=earlier --gpus=1 true", user="alice")
        yield sandbox


def upgrader(host, variables):
    def run(*arguments, runner=play):
        return runner(host, *arguments, playbook=UPGRADE, **LAB, **variables)

    return run


def running_from(host):
    """The folders of the three daemons' programs."""
    shown = host.run("for name in slurmctld slurmd slurmdbd; do ps -o args= -p $(pgrep -ox $name); done").stdout
    return {line.split()[0].rpartition("/")[0] for line in shown.splitlines()}


def assert_is_upgraded(host, version, history, ids):
    (folder,) = running_from(host)
    assert folder.startswith(f"/opt/gpunode-slurm/pkg/slurm/{version}")
    assert jobs.setting(host, "SLURM_VERSION").startswith(version)
    assert jobs.history(host, FIELDS)[: len(history)] == history
    assert int(host.run("sbatch --parsable --wait --gpus=1 --wrap true", user="alice").stdout) > int(ids[-1])
    assert "No reservations" in host.run("scontrol show reservation").stdout
    assert play(host, **LAB).passed().changed == 0


def test_packages_become_a_build_and_that_the_newest_release_while_jobs_run(host):
    history, upgrade = jobs.history(host, FIELDS), upgrader(host, built_slurm.variables())
    with jobs.none_lost(host) as ids:
        upgrade("--check").passed().said("switch to Slurm 24.11.5", "Remove the packages")
        assert running_from(host) == {"/usr/sbin"}
        upgrade().passed()
    assert_is_upgraded(host, "24.11.5", history, ids)
    assert host.run("readlink /usr/bin/sbatch").stdout.startswith("/opt/gpunode-slurm/")
    assert upgrade().passed().changed == 0

    upgrade = upgrader(host, built_slurm.offer_newest(host))
    with jobs.none_lost(host) as ids:
        upgrade().passed()
    assert_is_upgraded(host, "26.05", history, ids)
    host.run("ls /var/backups/gpunode/slurmctld-24.11*.tar.gz /var/backups/gpunode/slurmdbd-24.11*.sql.gz")


def kill_after(upgrade, task):
    controller, output = upgrade(runner=start), ""
    for line in controller.stdout:
        output += line
        if line.startswith(("ok:", "changed:")) and task in output.rpartition("TASK [")[2]:
            os.killpg(controller.pid, signal.SIGKILL)
            return controller.communicate()
    raise AssertionError(f"The run did not get to {task}:\n{output}")


def test_both_upgrades_survive_a_kill_after_each_step(host):
    history = jobs.history(host, FIELDS)
    for version, variables in (("24.11.5", built_slurm.variables), ("26.05", partial(built_slurm.offer_newest, host))):
        upgrade = upgrader(host, variables())
        with jobs.none_lost(host) as ids:
            for task in STEPS + ["Remove Slurm's packages"] * (version == "24.11.5"):
                kill_after(upgrade, task)
            upgrade().passed()
        assert_is_upgraded(host, version, history, ids)


def test_a_failed_step_goes_back_with_the_queue_and_the_history(host):
    history = jobs.history(host, FIELDS)
    upgrader(host, built_slurm.variables())().passed()
    before, upgrade = running_from(host), upgrader(host, built_slurm.offer_newest(host))
    kill_after(upgrade, STEPS[0])
    host.run(BREAK_SLURMD)
    with jobs.none_lost(host) as ids:
        upgrade().failed("slurmd did not start", "Slurm 24.11.5 is back")
        assert running_from(host) == before
    assert_is_upgraded(host, "24.11.5", history, ids)
    host.run("cd /opt/gpunode-slurm/pkg/slurm/current/sbin; mv slurmd.real slurmd")
    upgrade().passed()
    assert_is_upgraded(host, "26.05", history, ids)
