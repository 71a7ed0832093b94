"""This code takes over a host with jobs that release 0.3.0 set up. The tests depend on their order."""

import re
from types import SimpleNamespace

import pytest
from hosts import Sandbox, jobs, lab, released, standin
from hosts.monitor import gpu_of
from hosts.playbook import play
from hosts.sandbox import connect

LAB = {
    "slurm_single_node_config": jobs.WIDE,
    "slurm_single_node_accounting": True,
    "slurm_single_node_partitions": [{"name": "short", "MaxTime": "4:00:00"}, {"name": "long", "MaxTime": "3-0"}],
    "slurm_single_node_cpu_jobs": {"cores": 2, "memory_mib": 1024},
}
FILES = "cd /etc/slurm; tail -n +1 *.conf *.sh *.lua"
NEW_KEYS = ("EnforcePartLimits", "JobAcctGatherType", "LaunchParameters", "Prolog", "Epilog", "TaskProlog")
# These give each job its turn. The partition cpu gets two keys for that too.
ORDER_KEYS = (
    *("SchedulerParameters", "PriorityCalcPeriod", "PriorityFlags"),
    *("PriorityWeightFairshare", "PriorityWeightAssoc", "PriorityWeightPartition"),
)
CPU_JOBS_FIRST = " PriorityTier=2 PriorityJobFactor=0"
SETTINGS = (
    f"cd /etc/slurm; cat slurm.conf gres.conf cgroup.conf | grep -vE '^(#|{'|'.join(NEW_KEYS + ORDER_KEYS)})' |"
    f" sed 's/{CPU_JOBS_FIRST}//' | sort"
)
KEY = "sha256sum /etc/munge/munge.key"
MUNGED = "cat /run/munge/munged.pid"
FIELDS = "JobName,Partition,AllocTRES"


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return released.check_out(released.FIRST, tmp_path_factory.mktemp("release"))


@pytest.fixture(scope="module")
def host(release):
    with Sandbox.temporary() as sandbox:
        standin.install(sandbox, 2)
        play(sandbox, cwd=release, **LAB).passed()
        yield sandbox


def test_jobs_settings_key_and_history_are_kept(host):
    host.run("srun --job-name=earlier --partition=long --gpus=1 true", user="alice")
    history, before = jobs.history(host, FIELDS), host.run(f"{SETTINGS}; {KEY}; {MUNGED}").stdout
    assert history[-1][1:4] == ["COMPLETED", "earlier", "long"]
    with jobs.none_lost(host) as ids:
        play(host, **LAB).passed().said("This host keeps the memory policy per_gpu")
        assert host.run(f"{SETTINGS}; {KEY}; {MUNGED}").stdout == before
        assert sorted(gpu_of(host, job) for job in ids[:2]) == [0, 1]
    assert jobs.history(host, FIELDS)[: len(history)] == history
    assert host.run("srun --mem=1 printenv SLURM_JOB_PARTITION", user="alice").stdout == "cpu\n"


def test_the_releases_snapshot_previews_the_same_settings(host, release, tmp_path):
    options = {"gpunode_snapshot": str(tmp_path), **LAB}
    play(host, playbook="playbooks/snapshot.yml", cwd=release, **options).passed()
    runs = [play(host, playbook="playbooks/preview.yml", **where, **options) for where in ({"cwd": release}, {})]
    shown = (run.passed().output.replace(CPU_JOBS_FIRST, "") for run in runs)
    old, new = (set(re.findall(r"^[A-Z]\w+=.*", each, re.MULTILINE)) for each in shown)
    assert any(line.startswith("PartitionName=long") for line in new)
    assert {line.partition("=")[0] for line in old ^ new} == {*NEW_KEYS, *ORDER_KEYS}


def test_the_first_change_after_the_upgrade_can_be_undone(host):
    before = host.run(FILES).stdout
    with jobs.none_lost(host):
        broken = LAB | {"slurm_single_node_config": jobs.WIDE | {"TaskPlugin": "task/nonsense"}}
        play(host, **broken).failed("The previous files are back, and Slurm runs on them")
        assert host.run(FILES).stdout == before
        play(host, **LAB, slurm_single_node_default_time="1h").passed()
    assert host.run("sinfo -h -p long -o %L").stdout == "1:00:00\n"


def test_a_cluster_of_the_release_keeps_a_node_that_is_down_during_the_upgrade(release, tmp_path):
    with Sandbox.temporary() as first, Sandbox.temporary(hostname="second") as second:
        connect(first, second)
        standin.install(first, 2)
        standin.install(second, 1)

        def cluster(down=(), **options):
            inventory = lab.inventory(tmp_path / "hosts.ini", first, second, names=["a", "b"], down=down)
            both = SimpleNamespace(inventory=inventory)
            return play(both, playbook="playbooks/cluster.yml", slurm_single_node_config=jobs.WIDE, **options)

        cluster(cwd=release).passed()
        settings = SETTINGS.replace(" gres.conf", "")
        before = first.run(settings).stdout
        with jobs.none_lost(first, second, running=3):
            cluster(down=["b"]).said("second: kept as they were")
            cluster().passed()
        # The release wrote no submission script for a cluster with these settings.
        expected = sorted([*before.splitlines(), "JobSubmitPlugins=lua"])
        assert [sorted(each.run(settings).stdout.splitlines()) for each in (first, second)] == [expected, expected]
        cluster().passed().said("one job ran on 2 nodes")
        play(second).failed("part of a cluster")
