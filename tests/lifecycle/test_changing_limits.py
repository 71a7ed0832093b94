"""GPU limits and time limits, while they change and while users compete. The tests depend on their order."""

import pytest
from hosts import Sandbox, jobs
from hosts.base import wait_for
from hosts.monitor import cancel_all, gpunode
from hosts.playbook import play
from hosts.queue import await_age, await_scheduling, await_state, field, refusal, states
from hosts.servers import FOUR_GPUS

BOUND = 3
POLICY = {
    "config": FOUR_GPUS.config,
    "overtake_for": f"{BOUND}s",
    "gpu_limit": 2,
    "shards": 4,
    "cpu_jobs": {"cores": 2, "memory_mib": 4000},
    "partitions": [{"name": "gpu"}, {"name": "short", "MaxTime": "1:00:00"}],
}


def site(host, *arguments, **more):
    return play(host, *arguments, **{f"slurm_single_node_{name}": value for name, value in (POLICY | more).items()})


@pytest.fixture(scope="module")
def host():
    with Sandbox.temporary() as sandbox:
        FOUR_GPUS.lay_over(sandbox)
        sandbox.run("useradd -m bob; useradd -m carol")
        site(sandbox).passed()
        yield sandbox


@pytest.fixture(autouse=True)
def empty(host):
    yield
    cancel_all(host)


def running(host, user="alice"):
    return len(host.run(f"squeue -h -t RUNNING -u {user}").stdout.splitlines())


@pytest.mark.parametrize(
    ("options", "sentence"),
    [
        *(
            (options, "asks for 3 GPUs, and your GPU limit in the queue gpu is 2 (QOSMaxGRESPerUser). Ask for --gpus=2")
            for options in ("--gpus=3", "--gres=gpu:h100:3", "-n 3 --gpus-per-task=1", "-n 6 --ntasks-per-gpu=2")
        ),
        ("--gpus=1 --exclusive", "without --exclusive"),
        ("--gres=shard:6", "asks for 6 shards, which must be on one GPU, and a GPU has 4"),
        ("--gpus=1 -p short -t 3-0", "The time limit of the queue short is 01:00:00. Ask for --time=01:00:00 or less."),
        ("-p short -t 3-0", "The time limit of the queue short is 01:00:00"),
        ("-p nosuch", "choose one of: cpu, gpu, short."),
        ("-c 5", "asks for 5 CPUs, and the queue cpu has 4"),
        ("--mem=5000", "asks for 5000 MiB of memory, and the queue cpu has 4000"),
    ],
)
def test_a_job_past_a_limit_is_refused_in_a_sentence(host, options, sentence):
    assert sentence in refusal(host, options)


def test_a_cpu_job_keeps_the_time_limit_of_the_queue_that_it_named(host):
    (job,) = jobs.submit(host, "-p short")
    assert (field(host, job, "Partition"), field(host, job, "TimeLimit")) == ("cpu", "1:00:00")


def test_cpu_jobs_and_gpu_jobs_do_not_wait_for_each_other(host):
    cpu_jobs = jobs.submit(host, "-c 4", 2, "bob")
    await_age(host, cpu_jobs[1], BOUND)
    gpu_jobs = [jobs.submit(host, "--gpus=2", 1, user)[0] for user in ("bob", "alice", "carol")]
    jobs.settle(host, "RUNNING", "PENDING", "RUNNING", "RUNNING", "PENDING")
    await_age(host, gpu_jobs[2], BOUND)
    host.run(f"scancel {cpu_jobs[0]}")
    await_state(host, cpu_jobs[1], "RUNNING")


@pytest.mark.parametrize(
    "options", ["--gpus=2", "--gres=gpu:2", "--gpus=h100:2", "-n 2 --gpus-per-task=1", "-n 4 --ntasks-per-gpu=2"]
)
def test_a_job_within_the_limit_gets_its_turn_however_it_is_spelt(host, options):
    holders = [*jobs.submit(host, "--gpus=1", 2), *jobs.submit(host, "--gpus=1", 2, "bob")]
    jobs.settle(host, *["RUNNING"] * 4)
    host.write("/tmp/steps.sh", "#!/bin/sh\nsrun true\n")
    large = host.run(f"sbatch --parsable {options} /tmp/steps.sh", user="carol").stdout.strip()
    cpus = field(host, large, "NumCPUs")
    host.run(f"scontrol update JobId={large} Priority=99000000")
    assert field(host, large, "NumCPUs") == cpus
    for user in ("alice", "bob"):
        jobs.submit(host, "--gpus=1 --array=1-5", user=user)
    await_age(host, large, BOUND)
    host.run(f"scancel {holders[0]}")
    await_scheduling(host)
    assert field(host, large, "Reason") == "Resources"
    host.run(f"scancel {holders[2]}")
    await_state(host, large, "COMPLETED")


def test_a_changed_limit_reaches_the_jobs_that_wait(host):
    first, *_others = jobs.submit(host, "--gpus=1", 2)
    jobs.submit(host, "--gpus=1 --array=1-9")
    wait_for(lambda: running(host) == 2, 60, "two jobs")
    host.run("sacctmgr -i add qos long; sacctmgr -i modify user bob set QosLevel+=long DefaultQOS=long")
    run = site(host, user_gpu_limits={"alice": 3, "bob": 1}).passed()
    run.said("The default QOS of bob: long -> gpunode-user-bob")
    wait_for(lambda: running(host) == 3, 60, "a third job")
    await_scheduling(host)
    assert running(host) == 3
    site(host, user_gpu_limits={"alice": 1}).passed()
    host.run(f"scancel {first}")
    await_scheduling(host)
    assert running(host) == 2
    assert "Invalid qos" in refusal(host, "--gpus=3 --qos=gpunode-user-bob", "bob")
    cancel_all(host)
    wait_for(lambda: "gpu" not in host.run("sacctmgr -nP list association format=GrpTRES").stdout, 60, "the sampler")


def test_a_boost_gives_priority_and_gpus_until_its_deadline(host):
    first, *_others = jobs.submit(host, "--gpus=1", 5)
    wait_for(lambda: running(host) == 1, 60, "one job")
    assert "already hold 2" in host.run("gpunode boost add bob --until 1d --gpus 1", check=False).stderr
    (boost,) = gpunode(host, "boost add alice --until 1d --gpus 3", "root")["boosts"]
    wait_for(lambda: running(host) == 3, 60, "three jobs")
    site(host, user_gpu_limits={"alice": 1}, health_interval=100).passed()
    assert gpunode(host, "status")["boosts"] == [boost]
    assert "alice has priority, and may hold 3 GPUs, until" in host.run("gpunode", user="bob").stdout
    assert "limit in the queue gpu is 3" in refusal(host, "--gpus=4")
    assert "Invalid qos" in refusal(host, "--gpus=3 --qos=gpunode-boost-3", "bob")
    assert gpunode(host, "help")["queues"][0]["gpu_limit"] == 3
    (other,), (own,) = jobs.submit(host, "--gpus=2", user="carol"), jobs.submit(host, "--gpus=2")
    assert int(field(host, own, "PriorityLong")) > int(field(host, other, "PriorityLong"))

    gpunode(host, "boost add alice --until 1s --gpus 3", "root")
    wait_for(lambda: field(host, own, "QOS") == "gpunode-user-alice", 60, "the end of the boost")
    wait_for(lambda: "alice" not in host.run("cat /var/lib/gpunode/boosts.json").stdout, 60, "the record")
    assert host.run("sacctmgr -nP list association user=alice format=Priority").stdout.strip() in ("", "0")
    host.run(f"scancel {first}")
    await_state(host, other, "RUNNING")
    assert (running(host), states(host, own)) == (2, ["PENDING"])


def test_with_time_limits_a_short_job_uses_the_gpus_that_are_kept(host):
    site(host, gpu_limit=4, user_gpu_limits={}, max_time="3d").passed()
    await_state(host, *jobs.submit(host, "--gpus=1 --time=2-0"), "RUNNING")
    (large,) = jobs.submit(host, "--gpus=4", user="carol")
    host.run(f"scontrol update JobId={large} Priority=99000000")
    await_age(host, large, BOUND)
    (long,), (short,) = jobs.submit(host, "--gpus=1"), jobs.submit(host, "--gpus=1 --time=1-0")
    await_state(host, short, "RUNNING")
    await_scheduling(host)
    assert states(host, large, long) == ["PENDING"] * 2
