"""What later runs do to a working host."""

import pytest
from hosts import standin
from hosts.base import wait_for
from hosts.playbook import play

PIDS = "cat /run/munge/munged.pid /run/slurmctld/slurmctld.pid /run/slurmd.pid"
EARLIER = "in an earlier run"
HEALTH_CHECK = "/etc/slurm/gpunode-health.sh"


@pytest.fixture(scope="module", autouse=True)
def working(host):
    standin.install(host, 2)
    play(host).passed()


def test_a_second_run_changes_and_restarts_nothing(host):
    state = f"{PIDS}; find /etc /var/lib/gpunode -printf '%p %T@\\n'"
    before = host.run(state).stdout
    run = play(host).passed()
    assert (run.changed, host.run(state).stdout) == (0, before)
    assert EARLIER in run.words
    assert EARLIER not in play(host, gpunode_force_proof=True).passed().words


@pytest.mark.parametrize(("daemon", "message"), [("slurmd", "slurmd is not running"), ("munged", "could not encode")])
def test_a_daemon_that_is_down_fails_verify_and_is_started_again(host, daemon, message):
    host.run(f"pkill -KILL -x {daemon}")
    play(host, playbook="playbooks/verify.yml").failed(message)
    assert play(host).passed().changed


def test_a_misspelt_key_is_caught_by_slurm_before_any_change(host):
    before = host.run("cat /etc/slurm/slurm.conf").stdout
    assert (
        play(host, slurm_single_node_config={"KilWait": 5}).failed("slurm_single_node_config", "KilWait").changed == 0
    )
    assert host.run("cat /etc/slurm/slurm.conf").stdout == before


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("echo 'Failed to initialize NVML: Driver/library version mismatch'; exit 18", "version mismatch"),
        ("exec sleep 600", "nvidia-smi hangs"),
        ("echo 'No devices were found'; exit 6", "would shrink to 0"),
    ],
)
def test_a_broken_driver_never_removes_gpus_from_slurm(host, fault, message):
    host.write("/etc/standin-gpus/fault", fault)
    try:
        assert play(host, slurm_single_node_gpu_timeout=2).failed(message).changed == 0
    finally:
        # A health check that has met the fault has drained the node, which would last until the next check.
        host.run(f"rm /etc/standin-gpus/fault; {HEALTH_CHECK}")


def test_a_health_check_during_a_fault_keeps_jobs_waiting_until_the_next_check(host):
    play(host, gpu_monitor_enabled=False).passed()
    host.write("/etc/standin-gpus/fault", "echo 'No devices were found'; exit 6")
    host.run(f"{HEALTH_CHECK}; rm /etc/standin-gpus/fault")
    assert host.run("sinfo --noheader --format='%T %E'").stdout.startswith("drained gpunode health:")
    host.run(f"{HEALTH_CHECK}; srun --immediate=60 --gpus=1 true")


def test_a_manual_edit_is_backed_up_and_running_jobs_outlive_its_replacement(host):
    host.run("for i in 1 2; do sbatch --gpus=1 --wrap 'sleep 600'; done", user="alice")
    wait_for(lambda: host.run("squeue -h -o %T").stdout.split() == ["RUNNING"] * 2, 60, "two jobs")
    host.run("echo MaxJobCount=77 >>/etc/slurm/slurm.conf")
    play(host).failed("edited by hand", "slurm_single_node_replace_config=true")
    assert "other jobs fill the node" in play(host, slurm_single_node_replace_config=True).passed().words
    assert host.run("grep -l MaxJobCount=77 /etc/slurm/slurm.conf*").stdout.endswith("~\n")
    assert host.run("squeue -h -o %T; scancel -u alice").stdout.split() == ["RUNNING"] * 2
