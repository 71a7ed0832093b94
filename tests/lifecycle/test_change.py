import itertools

import pytest
from hosts import jobs
from hosts.base import wait_for
from hosts.jobs import setting
from hosts.playbook import killed_at

FILES = "cat /etc/slurm/*.conf"
KEY = "sha256sum /etc/munge/munge.key"
ROTATE = "playbooks/rotate_key.yml"


@pytest.fixture(scope="module", autouse=True)
def working(site):
    site().passed()


def test_a_valid_change_reconfigures_if_that_is_enough_and_otherwise_restarts(host, site):
    with jobs.none_lost(host):
        started = host.run("cat /run/slurmctld/slurmctld.pid /run/slurmd.pid").stdout
        run = site(config={"KillWait": 70}, max_time="2 days").passed().said("other jobs fill the node")
        assert (setting(host, "KillWait"), host.run("sinfo -h -o %l").stdout) == ("70", "2-00:00:00\n")
        # From 23.11 a reconfigure replaces the processes too.
        assert host.release != "12" or host.run("cat /run/slurmctld/slurmctld.pid /run/slurmd.pid").stdout == started
        assert run.changed
        site(config={"MaxJobCount": 12345}, max_time="2d").passed()
        assert setting(host, "MaxJobCount") == "12345"
        assert "exceeds some limit" in host.run("sbatch -t 3-0 --wrap true", user="alice", check=False).stderr
    site().passed()


def test_a_misspelt_key_changes_nothing(host, site):
    with jobs.none_lost(host):
        assert site(config={"KilWait": 5}).failed("rejects the new slurm.conf", "KilWait").changed == 0
        assert site(cgroup_config={"ConstrainCorez": "yes"}).failed("new cgroup.conf", "ConstrainCorez").changed == 0


@pytest.mark.parametrize(
    ("config", "error"),
    [
        ({"TaskPlugin": "task/nonsense"}, "slurmd did not start"),
        ({"SchedulerType": "sched/nonsense"}, "sched/nonsense"),
        ({"RealMemory": 99999999, "SlurmdParameters": None}, "takes no jobs"),
    ],
)
def test_a_value_that_parses_and_breaks_a_daemon_is_rolled_back(host, site, config, error):
    before = host.run(FILES).stdout
    with jobs.none_lost(host):
        site(config=config).failed(error, "The previous files are back, and Slurm runs on them")
        assert host.run(FILES).stdout == before
    assert site().passed().changed == 0


def test_a_value_that_fails_the_test_job_is_rolled_back(host, site):
    site(config={"Prolog": "/bin/false"}).failed("The previous files are back, and Slurm runs on them")
    host.run("srun --immediate=30 true", user="alice")


def test_what_would_kill_jobs_or_leave_state_behind_needs_force(host, site):
    with jobs.none_lost(host):
        for change, cause in [
            ({"partitions": [{"name": "other"}]}, "the partition gpu would be removed"),
            ({"config": {"CoresPerSocket": 4}}, "cores on gpu-test would kill its jobs"),
            ({"config": {"SelectType": "select/linear"}}, "a new SelectType"),
            ({"config": {"StateSaveLocation": "/srv/state"}}, "would leave the queue behind"),
        ]:
            assert site(**change).failed(cause, "slurm_single_node_force=true").changed == 0
    jobs.submit(host, "--hold")
    site(partitions=[{"name": "other"}], force=True).passed()
    assert jobs.queue(host) == []
    site().passed()


def test_a_run_that_is_killed_after_any_change_is_finished_by_the_next(host, site):
    with jobs.none_lost(host):
        for number in itertools.count():
            change = {"config": {"MaxJobCount": 20000 + number}, "cgroup_config": {"MinRAMSpace": 31 + number}}
            if not killed_at(site, number, **change):
                break
            site(**change).passed()
            assert setting(host, "MaxJobCount") == str(20000 + number)
    assert number >= 4
    site().passed()


def test_the_run_after_a_killed_one_rolls_back_to_the_working_files(host, site):
    before, bad = host.run(FILES).stdout, {"config": {"TaskPlugin": "task/nonsense"}}
    with jobs.none_lost(host):
        assert killed_at(site, 1, **bad)
        assert "nonsense" in host.run(FILES).stdout
        site(**bad).failed("The previous files are back, and Slurm runs on them")
    assert host.run(FILES).stdout == before


def test_a_key_rotation_loses_no_job_even_if_killed_at_any_step(host, site):
    keys = [host.run(KEY).stdout]
    with jobs.none_lost(host):
        assert site("--check", playbook=ROTATE).passed()
        assert keys == [host.run(KEY).stdout]
        for number in itertools.count(1):
            if not killed_at(site, number, playbook=ROTATE):
                break
            site(playbook=ROTATE).passed()
            keys.append(host.run(KEY).stdout)
    assert len(set(keys)) == number >= 5
    assert site().passed().changed == 0


def test_an_admins_drain_is_kept_and_the_change_is_not_rolled_back(host, site):
    host.run("scontrol update NodeName=gpu-test State=DRAIN Reason='new fans'")
    assert (
        "previous files"
        not in site(config={"MaxJobCount": 777}).failed("takes no jobs", "new fans").words.split("fatal")[1]
    )
    assert (setting(host, "MaxJobCount"), host.run("sinfo -h -o %E").stdout) == ("777", "new fans\n")
    host.run("scontrol update NodeName=gpu-test State=RESUME")
    site().passed()


def test_state_is_saved_before_another_version_starts(host, site):
    held = jobs.submit(host, "--hold")
    wait_for(lambda: host.run("ls /var/lib/slurm/slurmctld/hash.*/job.*").stdout, 30, "the job's files")
    host.run("echo 21.08.5 >/var/backups/gpunode/slurmctld.version; touch $(command -v slurmctld)")
    site().passed()
    assert f"job.{held[0]}/script" in host.run("tar -tf /var/backups/gpunode/slurmctld-21.08.5-*.tar.gz").stdout
    assert host.run("ls /var/backups/gpunode/*.gz; scancel -u alice").stdout.count("\n") == 1
