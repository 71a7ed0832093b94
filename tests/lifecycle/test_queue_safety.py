"""Changes and faults that look harmless, but would lose jobs."""

import os
import signal

import pytest
from hosts import disk, jobs
from hosts.base import wait_for
from hosts.playbook import killed_at, play, start

UNDONE = "The previous files are back, and Slurm runs on them"
RESERVE = "scontrol create reservation ReservationName=fans StartTime=now Duration=60 Nodes=ALL Flags=MAINT Users="


@pytest.fixture(scope="module", autouse=True)
def working(host, site):
    disk.mount_small(host)
    site().passed()


def test_jobs_in_a_partition_that_a_killed_run_added_are_protected(host, site):
    more = [{"name": "gpu"}, {"name": "new"}]
    # The three changes are slurm.conf, job_submit.lua and the reload.
    assert killed_at(site, 3, partitions=more)
    host.run("scontrol delete ReservationName=gpunode-change")
    with jobs.none_lost(host, options="--gpus=1 --partition=new") as ids:
        assert (
            site().failed(f"the partition new would be removed together with its jobs (jobs {', '.join(ids)})").changed
            == 0
        )
        site(partitions=more, config={"TaskPlugin": "task/nonsense"}).failed(UNDONE)
    site().passed()


def test_a_full_disk_stops_whatever_would_restart_slurmctld(host, site):
    with jobs.none_lost(host):
        disk.fill(host)
        try:
            for playbook in ("site.yml", "playbooks/rotate_key.yml"):
                assert site(config={"MaxJobCount": 555}, playbook=playbook).failed(f"{disk.STATE} is full").changed == 0
            site(playbook="playbooks/verify.yml").failed("FAILED slurm.job", f"{disk.STATE} is full")
        finally:
            disk.free(host)


def test_no_waiting_job_starts_under_a_broken_prolog_on_a_full_node(host, site):
    host.write("/opt/fails", "#!/bin/sh\nsleep 2; exit 1\n", "755")
    ids = jobs.submit(host, "--gpus=1", 22)
    jobs.settle(host, *["RUNNING"] * 2, *["PENDING"] * 20)
    assert site(config={"TaskProlog": "/opt/none"}).failed("TaskProlog is '/opt/none'").changed == 0
    site(config={"TaskProlog": "/opt/fails"}).failed("TaskProlog failed", UNDONE)
    controller = site(config={"TaskProlog": "/opt/fails"}, runner=start)
    wait_for(lambda: "every" in jobs.setting(host, "TaskProlog"), 90, "the broken prolog")
    host.run(f"scancel {ids.pop(0)}")
    assert UNDONE in " ".join(controller.communicate()[0].split())
    assert jobs.release(host) == sorted(ids)


def test_a_change_on_a_full_node_keeps_its_checkpoint_until_a_job_has_run(host, site):
    with jobs.none_lost(host):
        site(config={"Epilog": "/bin/false"}).passed().said("other jobs fill the node")
        host.run("sed -i.bad s,/bin/false,/bin/true, /etc/slurm/gpunode-every-epilog.sh")
    host.run("cd /etc/slurm; mv gpunode-every-epilog.sh.bad gpunode-every-epilog.sh")
    site(config={"Epilog": "/bin/false"}).failed("Epilog error", UNDONE)
    assert jobs.setting(host, "Epilog") == "/etc/slurm/gpunode-epilog.sh"
    host.run("srun --immediate=30 true", user="alice")


def test_a_change_that_strands_waiting_jobs_is_refused_or_undone(host, site):
    before = {"shards": 2, "config": {"Features": "fast"}}
    site(**before).passed()
    later = "--begin=now+1hour"
    (shard,), (fast,) = jobs.submit(host, f"{later} --gres=shard:1"), jobs.submit(host, f"{later} --constraint=fast")
    site().failed(f"shard:1 could never start (job {shard})", f"the feature fast could never start (job {fast})")
    host.run(f"scancel {shard} {fast}")
    with jobs.none_lost(host) as ids:
        # The planner does not model this key, so only the comparison of the queue can notice.
        closed = [{"name": "gpu", "MinNodes": 2}]
        site(**before, partitions=closed).failed(f"job {ids[2]} can no longer start", UNDONE)
    site().passed()


def test_a_second_run_is_refused_while_the_first_changes_the_host(host, site):
    first = site(config={"MaxJobCount": 111}, runner=start)
    next(line for line in first.stdout if "Keep a checkpoint" in line)
    os.killpg(first.pid, signal.SIGSTOP)
    second = site(config={"MaxJobCount": 222})
    os.killpg(first.pid, signal.SIGCONT)
    first.communicate()
    assert second.failed("Another run has been changing this host", f"process {first.pid}").changed == 0
    assert (first.returncode, jobs.setting(host, "MaxJobCount")) == (0, "111")


def test_a_run_stops_if_another_changed_the_files_after_it_planned(host, site):
    first = site(config={"MaxJobCount": 333}, runner=start)
    next(line for line in first.stdout if "Plan slurm.conf" in line)
    os.killpg(first.pid, signal.SIGSTOP)
    second = site(config={"MaxJobCount": 444})
    os.killpg(first.pid, signal.SIGCONT)
    assert "after this run had read them" in " ".join(first.communicate()[0].split())
    assert (second.ok, first.returncode, jobs.setting(host, "MaxJobCount")) == (True, 2, "444")


def test_a_change_is_checked_under_a_maintenance_reservation(host, site):
    host.run(f"{RESERVE}root")
    site(config={"SlurmdLogFile": "/srv/logs/slurmd.log"}).passed().said("srun ran job", "sbatch ran job")
    host.run("test -s /srv/logs/slurmd.log")
    play(host, playbook="playbooks/verify.yml").passed()
    assert host.run("sinfo -hT | cut -d' ' -f1; scontrol delete ReservationName=fans").stdout == "fans\n"


def test_a_full_disk_under_var_lib_gpunode_is_reported(host, site):
    disk.mount_small(host, "/var/lib/gpunode")
    disk.fill(host, "/var/lib/gpunode")
    assert site().failed("/var/lib/gpunode").changed == 0
