"""A host with jobs and history is destroyed, and restored onto a new one. The tests depend on their order."""

import json
from types import SimpleNamespace

import pytest
import yaml
from hosts import Sandbox, jobs, standin
from hosts.base import wait_for
from hosts.playbook import play

BACKUP, RESTORE = "playbooks/backup.yml", "playbooks/restore.yml"
SETTINGS = {
    "slurm_single_node_config": jobs.WIDE,
    "slurm_single_node_max_time": "2d",
    # Under a limit, Slurm adds a job to the fair share at its end, and not up to five minutes later.
    "slurm_single_node_gpu_limit": 2,
    "gpu_monitor_interval": 1,
    "lab_users": [{"name": "bob", "groups": ["vision"]}],
}
IDENTITY = "sha256sum /etc/munge/munge.key; id bob; sinfo -h -o '%P %l'; grep interval /etc/gpunode/monitor.ini"
UNTOUCHED = "ls -d /etc/slurm /etc/munge /var/lib/gpunode /var/backups/gpunode /home/bob 2>/dev/null || true"


def share(host):
    return int(host.run("sshare -nP --users=alice --format=User,RawUsage | sed -n 's/^alice|//p'").stdout)


def owner_of_record(host, job):
    shown = host.run(f"gpunode job {job} --json", check=False).stdout
    return shown and json.loads(shown).get("gpus") and json.loads(shown)["user"]


def states(host):
    return dict(line.split() for line in host.run("squeue -h -t all -o '%i %T'").stdout.splitlines())


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    """What is known of the old host, which is gone when the tests begin."""
    known = SimpleNamespace(folder=tmp_path_factory.mktemp("controller") / "backups")
    with Sandbox.temporary() as host:
        standin.install(host, 2)
        host.run("useradd --create-home --uid 1500 bob")
        play(host, **SETTINGS).passed().said("No timer makes backups")
        (known.ended,) = jobs.submit(host, "--gpus=1")
        wait_for(lambda: owner_of_record(host, known.ended), 90, "the job's record")
        host.run("srun --gpus=1 sleep 2", user="alice")
        jobs.release(host)
        wait_for(lambda: share(host), 90, "alice's share")
        wait_for(
            lambda: host.run(f"grep -rs '\"id\": {known.ended},' /var/lib/gpunode/jobs", check=False).stdout,
            90,
            "its end",
        )
        known.log = json.loads(host.run(f"gpunode job {known.ended} --json").stdout)["log"]
        known.history = jobs.history(host, "ElapsedRaw,AllocTRES")
        known.running, known.final = (jobs.submit(host, f"--gpus=1 {each}")[0] for each in ("--requeue", ""))
        jobs.settle(host, "RUNNING", "RUNNING")
        (known.waiting,) = jobs.submit(host, "--gpus=1", user="bob")
        (known.ran_later,) = jobs.submit(host, "--gpus=1 --output=later.log")
        (known.homeless,) = jobs.submit(host, "--gpus=1 --chdir=/srv/gone --array=1-3")
        known.identity, known.share = host.run(IDENTITY).stdout, share(host)
        play(host, playbook=BACKUP, gpunode_backup_dir=str(known.folder)).passed().said("The backup is in")
        assert jobs.queue(host)[:2] == ["RUNNING"] * 2
        (known.last,) = jobs.submit(host, "--hold")
    (known.archive,) = known.folder.iterdir()
    return known


def restore(host, place, *arguments):
    return play(host, *arguments, playbook=RESTORE, gpunode_backup_dir=str(place))


def test_only_its_owner_can_read_the_archive(old):
    assert [path.stat().st_mode & 0o777 for path in (old.folder, old.archive)] == [0o700, 0o600]


def test_a_damaged_archive_is_refused_before_any_change(old, host, tmp_path):
    (tmp_path / old.archive.name).write_bytes(old.archive.read_bytes()[:-4])
    assert restore(host, tmp_path).failed("is damaged").changed == 0
    assert host.run(UNTOUCHED).stdout == ""


def test_a_new_host_becomes_the_old_server(old, host):
    host.run("touch later.log", user="alice")
    run = restore(host, old.folder).passed().said("Restored the backup of gpu-test", "These jobs are held")
    run.said("'Add the accounts: bob'")
    assert host.run(IDENTITY).stdout == old.identity
    (written,) = old.folder.glob("*-settings.yml")
    assert (yaml.safe_load(written.read_text()), written.name in run.words) == (SETTINGS, True)
    assert jobs.history(host, "ElapsedRaw,AllocTRES")[: len(old.history)] == old.history
    assert share(host) >= 0.99 * old.share > 0


def test_waiting_jobs_start_unless_that_could_do_harm(old, host):
    expected = {old.final: "CANCELLED", old.waiting: "RUNNING"}
    expected |= dict.fromkeys([old.running, old.ran_later, f"{old.homeless}_[1-3]"], "PENDING")
    wait_for(lambda: expected.items() <= states(host).items(), 90, f"the queue to have {expected}")
    assert host.run(f"squeue -h -o %Q -j {old.running},{old.ran_later},{old.homeless}").stdout.split() == ["0"] * 3
    host.run(f"scancel {old.homeless}; scontrol release {old.running}; scancel {old.running}", user="alice")
    host.run(f"scontrol release {old.ran_later}", user="alice")
    assert jobs.release(host) == sorted([old.waiting, old.ran_later])


def test_no_job_id_is_used_again(old, host):
    (new,) = jobs.submit(host, "--gpus=1", user="bob")
    assert int(new) > int(old.last)
    assert wait_for(lambda: owner_of_record(host, new), 90, "the job's record") == "bob"
    assert owner_of_record(host, old.ended) == "alice"
    # The accounting does not know where a job's log is.
    shown = json.loads(host.run(f"gpunode job {old.ended} --json", user="alice").stdout)
    assert shown["log"] == old.log is not None


def test_a_host_with_history_is_refused_before_any_change(old, host):
    before = jobs.queue(host, "%i")
    assert restore(host, old.folder).failed("This host has history").changed == 0
    assert jobs.queue(host, "%i") == before


def test_the_old_settings_change_nothing_afterwards(old, host):
    assert play(host, **SETTINGS).passed().changed == 0
