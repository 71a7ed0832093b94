"""No job starts on a GPU that is offline or in use, and holding such a GPU harms no job.

There is no sampler here, so that only the check at a job's start and end can be what protects it.
"""

import pytest
from hosts import Sandbox, disk, jobs, standin
from hosts.base import wait_for
from hosts.monitor import await_placeholders, cancel_all, gpu_of, gpunode, placeholders, start_stray
from hosts.playbook import play
from hosts.servers import FOUR_GPUS
from hosts.standin import activity

SETTINGS = {
    "slurm_single_node_config": FOUR_GPUS.config | {"HealthCheckInterval": 60000},
    "slurm_single_node_preemptible_queue": True,
    "gpu_monitor_enabled": False,
}
SCRIPT = "--wrap 'echo $SLURM_JOB_ID $CUDA_VISIBLE_DEVICES >>/tmp/started; exec sleep 9999'"


@pytest.fixture(scope="module")
def host():
    with Sandbox.temporary() as sandbox:
        FOUR_GPUS.lay_over(sandbox)
        disk.mount_small(sandbox)
        standin.show(sandbox, 4)
        play(sandbox, **SETTINGS).passed()
        sandbox.run("install -m 666 /dev/null /tmp/started")
        yield sandbox


@pytest.fixture(autouse=True)
def healthy_and_empty(host):
    yield
    host.run("rm -f /etc/standin-gpus/fault")
    standin.show(host, 4)
    cancel_all(host)
    host.run("for gpu in 0 1 2 3; do gpunode gpu online $gpu; done; gpunode health; : >/tmp/started")
    jobs.settle(host)


def submit(host, options="", count=1):
    script = f"for i in $(seq {count}); do sbatch --parsable -o /dev/null --gpus=1 {options} {SCRIPT}; done"
    return host.run(script, user="alice").stdout.split()


def started(host, count):
    """The GPU on which each script has started, in order, once there are that many."""

    def lines():
        return [tuple(line.split()) for line in host.run("cat /tmp/started").stdout.splitlines()]

    wait_for(lambda: len(lines()) >= count, 90, f"{count} scripts to start")
    return [(job, int(gpu)) for job, gpu in lines()]


def field(host, job, name):
    return host.run(f"squeue -h -t all -j {job} -O {name}:").stdout.strip()


def test_cuda_and_the_status_agree_on_each_jobs_gpu(host):
    host.run("gpunode gpu offline 0")
    submit(host, count=3)
    given = dict(started(host, 3))
    assert sorted(given.values()) == [1, 2, 3]
    assert given == {job: gpu_of(host, job) for job in given}


@pytest.mark.parametrize(
    ("options", "ending"),
    [
        ("-p preemptible", ""),
        ("", "scontrol requeue {}"),
        ("--array=5", "scancel {}_5"),
        ("", "scancel --state=RUNNING --name=wrap"),
    ],
    ids=["preempted", "requeued", "last element", "mass cancellation"],
)
def test_however_the_job_on_an_offline_gpu_ends_no_other_gets_it(host, options, ending):
    (first,) = submit(host, options)
    ((_job, faulty),) = started(host, 1)
    submit(host, count=3)
    started(host, 4)
    host.run(f"gpunode gpu offline {faulty}")
    waiting = submit(host, "--job-name=next", 4)
    host.run(ending.format(first) or "true")
    await_placeholders(host, 1)
    host.run("scancel --name=wrap")
    assert faulty not in [gpu for _job, gpu in started(host, 7)[1:]]
    assert {field(host, job, "RestartCnt") for job in waiting} == {"0"}


def test_a_cancelled_placeholder_is_replaced_before_a_job_gets_its_gpu(host):
    host.run("gpunode gpu offline 2")
    submit(host, count=8)
    started(host, 3)
    host.run("scancel --state=RUNNING")
    assert 2 not in dict(started(host, 6)).values()
    await_placeholders(host, 1)


def test_holding_a_gpu_preempts_no_job(host):
    (first,) = submit(host)
    host.run(f"gpunode gpu offline {started(host, 1)[0][1]}")
    others = submit(host, "-p preemptible --no-requeue", 3)
    started(host, 4)
    host.run(f"scancel {first}")
    await_placeholders(host, 1)
    assert [field(host, job, "State") for job in others] == ["RUNNING"] * 3


def test_a_placeholder_that_waits_for_a_completing_job_preempts_no_job(host):
    (first,) = submit(host)
    host.run(f"gpunode gpu offline {started(host, 1)[0][1]}")
    slow = "sbatch --parsable -o /dev/null --gpus=1 --wrap 'trap \"sleep 8\" TERM; touch ready; sleep 9999 & wait'"
    second = host.run(f"{slow}; until rm ready 2>/dev/null; do sleep 0.2; done", user="alice").stdout.strip()
    others = submit(host, "-p preemptible --no-requeue", 2)
    started(host, 3)
    host.run(f"scancel {second} {first}")
    await_placeholders(host, 1)
    assert [field(host, job, "State") for job in others] == ["RUNNING"] * 2


def test_a_job_waits_for_an_empty_gpu_even_with_no_requeue_and_then_runs(host):
    stray = start_stray(host)
    standin.show(host, 4, {gpu: activity(90, [(stray, 76000)]) for gpu in range(4)})
    (job,) = submit(host, "--no-requeue")
    await_placeholders(host, 4)
    assert (field(host, job, "State"), field(host, job, "Requeue"), started(host, 0)) == ("PENDING", "0", [])
    assert "Held" not in field(host, job, "Reason")
    assert "0 of 4 GPUs free" in host.run("gpunode", user="alice").stdout
    standin.show(host, 4, {gpu: activity(90, [(stray, 76000)]) for gpu in (0, 1, 3)})
    host.run("gpunode health")
    assert started(host, 1) == [(job, 2)]
    host.run(f"kill {stray}")


@pytest.mark.parametrize(
    ("shown", "message"),
    [(activity(ecc=1), "is offline (uncorrectable ECC"), (activity(0, [(3999999, 70000)]), "68 GiB belong to no job")],
    ids=["fault", "memory"],
)
def test_an_interactive_job_is_told_why_and_gets_another_gpu_next_time(host, shown, message):
    srun = "srun --gpus=1 printenv CUDA_VISIBLE_DEVICES"
    usual = int(host.run(srun, user="alice").stdout)
    standin.show(host, 4, {usual: shown})
    refused = host.run(srun, user="alice", check=False)
    assert "Timed out" not in refused.stderr
    assert (refused.returncode > 0, refused.stdout, message in refused.stderr) == (True, "", True), refused.stderr
    assert int(host.run(srun, user="alice").stdout) != usual


def test_an_allocation_that_nobody_ends_does_not_keep_a_blocked_gpu(host):
    job = host.run("salloc --no-shell --gpus=4 2>&1 | grep -om1 '[0-9]*$'", user="alice").stdout.strip()
    standin.show(host, 4, {0: activity(ecc=3)})
    refused = host.run(f"srun --jobid={job} echo ran", user="alice", check=False)
    assert (refused.returncode > 0, refused.stdout) == (True, "")
    wait_for(lambda: host.run("gpunode health") and job not in jobs.queue(host, "%i"), 90, "the allocation to end")


def test_neither_a_hung_driver_nor_a_broken_command_stops_a_job(host):
    host.run("echo 'exec sleep 600' >/etc/standin-gpus/fault")
    host.run("srun --gpus=1 true", user="alice")
    host.run("rm /etc/standin-gpus/fault; mv /usr/local/lib/gpunode /usr/local/lib/aside")
    try:
        host.run("srun --gpus=1 true", user="alice")
    finally:
        host.run("mv /usr/local/lib/aside /usr/local/lib/gpunode")
    assert host.run("sinfo -R -h").stdout == ""


def test_a_gpu_goes_offline_on_a_full_disk_and_that_is_saved_later(host):
    disk.fill(host)
    try:
        assert gpunode(host, "gpu offline 1", "root")["offline"]
    finally:
        disk.free(host)
    host.run(f"gpunode health; grep {standin.uuid(1)} /var/lib/gpunode/gpu-offline.json")
    await_placeholders(host, 1)


def test_with_a_full_queue_a_change_is_kept_and_an_offline_gpu_drains_the_node(host):
    config = SETTINGS["slurm_single_node_config"] | {"MaxJobCount": 200, "MinJobAge": 2}
    play(host, **SETTINGS | {"slurm_single_node_config": config}).passed()
    wait_for(lambda: not host.run("squeue -h -t all").stdout, 120, "Slurm to forget the old jobs")
    submit(host, "--hold --array=1-198")
    submit(host, "--hold")
    changed = play(host, **SETTINGS | {"slurm_single_node_config": config | {"KillWait": 59}})
    changed.passed().said("Not checked: a job, because the queue has reached MaxJobCount")
    assert jobs.setting(host, "KillWait") == "59"
    assert "MaxJobCount" in gpunode(host, "gpu offline 1", "root")["node_drained"]
    assert placeholders(host) == []
