"""A lab's queues and GPU limits, as users meet them in jobs, shells and editors. The tests depend on their order."""

import random
import re
import shlex
import subprocess

import pytest
from hosts import Sandbox, jobs
from hosts.base import wait_for
from hosts.monitor import await_placeholders, cancel_all, gpu_of, gpunode
from hosts.playbook import ROOT, play
from hosts.servers import FOUR_GPUS

POLICY = {
    "config": FOUR_GPUS.config | {"JobAcctGatherFrequency": 1},
    "accounting": True,
    "gpu_limit": 1,
    "user_gpu_limits": {"operator1": 3, "eve@ad.example.com": 2},
    "queue_gpu_limits": {"debug": 2},
    "debug_queue": True,
    "preemptible_queue": True,
}


@pytest.fixture(scope="module")
def host():
    with Sandbox.temporary() as sandbox:
        FOUR_GPUS.lay_over(sandbox)
        sandbox.run("useradd -m Carol; useradd -m --badname eve@ad.example.com")
        play(sandbox, **{f"slurm_single_node_{name}": value for name, value in POLICY.items()}).passed()
        yield sandbox


@pytest.fixture(autouse=True)
def empty(host):
    yield
    cancel_all(host)


@pytest.mark.parametrize(
    ("user", "options", "reason"),
    [
        ("alice", "--gpus=2", "QOSMaxGRESPerUser"),
        ("alice", "--gres=gpu:h100:2", "QOSMaxGRESPerUser"),
        ("alice", "--gpus=3 --partition=debug", "QOSMaxGRESPerUser"),
        ("alice", "--gpus=2 --qos=gpunode-user-operator1", "Invalid qos"),
        ("alice", "--gpus=1 --partition=debug --time=31", "time limit is invalid"),
        ("operator1", "--gpus=4", "QOSMaxGRESPerUser"),
        ("operator1", "--gpus=3 --partition=debug", "QOSMaxGRESPerUser"),
    ],
)
def test_a_job_that_could_never_start_is_refused_with_the_reason(host, user, options, reason):
    refused = host.run(f"sbatch {options} --wrap true", user=user, check=False)
    assert refused.returncode
    assert reason in refused.stderr


def test_each_user_holds_no_more_than_their_limit(host):
    jobs.submit(host, "--gpus=1", 2)
    jobs.submit(host, "--gpus=1", 3, "operator1")
    jobs.settle(host, "RUNNING", "PENDING", "RUNNING", "RUNNING", "RUNNING")


def test_a_debug_job_preempts_a_job_beyond_the_limit_which_is_requeued_and_finishes(host):
    ordinary = jobs.submit(host, "--gpus=1")[0]
    script = f'echo "${{SLURM_RESTART_COUNT:-0}}" >>/tmp/starts; {jobs.WAIT}'
    extra = host.run(f"sbatch --parsable -p preemptible --gpus=3 --wrap '{script}'", user="alice").stdout.strip()
    jobs.settle(host, "RUNNING", "RUNNING")
    wait_for(lambda: host.run("cat /tmp/starts", check=False).stdout, 60, "the job to start")
    assert host.run("srun -p debug --gpus=2 echo debugged", user="alice").stdout == "debugged\n"
    # Slurm lets a requeued job wait for two minutes. slurmd would refuse it in the second in which it ended.
    hurry = f"sleep 3; scontrol update JobId={extra} StartTime=now || true; cat /tmp/starts"
    assert wait_for(lambda: host.run(hurry).stdout.split()[1:], 150, "the job to start again") == ["1"]
    assert jobs.release(host) == sorted([ordinary, extra])


def test_sacct_shows_the_memory_that_a_job_used(host):
    hold = "import os, time; kept = b'x' * 300_000_000; print(os.environ['SLURM_JOB_ID']); time.sleep(3)"
    job = host.run(f'srun --gpus=1 python3 -c "{hold}"', user="alice").stdout.strip()
    ask = f"sacct --noheader --units=M --format=MaxRSS --jobs={job}.0"
    assert float(wait_for(lambda: host.run(ask).stdout.strip(), 60, "the record").rstrip("M")) > 280


def test_a_new_user_can_submit_at_once_and_gets_the_gpu_limit(host):
    host.run("useradd -m --badname Dan@ad.example.com")
    for user, limit in (("Dan@ad.example.com", 1), ("Carol", 1), ("eve@ad.example.com", 2)):
        assert host.run(f"srun --gpus={limit} id -un", user=user).stdout == f"{user}\n"
        assert "QOSMaxGRESPerUser" in host.run(f"sbatch --gpus={limit + 1} --wrap true", user=user, check=False).stderr


@pytest.mark.parametrize("command", ["salloc --gpus=1", "srun --gpus=1 --pty bash"])
def test_a_shell_is_inside_its_job(host, command):
    typed = b"echo gpu=$CUDA_VISIBLE_DEVICES parent=$(cat /proc/$PPID/comm); exit\n"
    shown = host.run(f"SHELL=/bin/bash script -qec '{command}' /dev/null", user="alice", stdin=typed).stdout
    assert re.search(r"gpu=\d parent=slurmstepd", shown)


def test_the_guide_has_this_hosts_gpus_queues_and_the_users_own_limits(host):
    shown = host.run("gpunode help", user="operator1").stdout
    for row in (
        r"gpu-test +4 x h100 +64 +250",
        r"gpu +no limit +no limit +3 +the default",
        r"debug +30m +30m +2 +starts",
    ):
        assert re.search(row, shown), shown
    assert max(map(len, shown.splitlines())) <= 80
    assert [queue["gpu_limit"] for queue in gpunode(host, "help")["queues"]] == [1, 2, None]
    copied = gpunode(host, "examples")["copied"]
    # The guide leaves out the scripts that cannot run on this server.
    unmentioned = {path.rpartition("/")[2] for path in copied} ^ set(re.findall(r"[\w-]+\.sbatch", shown))
    assert unmentioned == {"train.py", "container.sbatch", "two-nodes.sbatch"}
    assert gpunode(host, "examples")["copied"] == []


def test_ssh_lands_in_a_job_through_the_editor_command(host):
    host.authorize("alice")
    proxy = f"ProxyCommand={shlex.join(host.ssh('-l', 'alice', '-o', 'ControlPath=none'))} gpunode editor --time=5"
    shown = host.log_in(
        "alice", "tty; echo $CUDA_VISIBLE_DEVICES; squeue -h -j $SLURM_JOB_ID -o %j", "-tt", "-o", proxy
    )
    assert re.fullmatch(r"/dev/pts/\d+\s+\d\s+editor\s+", shown.stdout), shown.stderr
    data = random.Random(1).randbytes(3_000_000)
    echo = [*host.ssh("-l", "alice", "-o", "ControlPath=none", "-o", proxy), "cat"]
    assert subprocess.run(echo, input=data, capture_output=True, check=True, timeout=120).stdout == data
    jobs.settle(host)


def test_with_the_documented_job_line_each_rank_sees_all_of_the_jobs_gpus(host):
    (options,) = re.findall(r"^srun (.*) gpunode-nearest", (ROOT / "docs/gpudirect.md").read_text(), re.MULTILINE)
    job = f"srun {options.replace('=8', '=3')} sh -c 'echo $SLURM_LOCALID $CUDA_VISIBLE_DEVICES'"
    rows = sorted(map(str.split, host.run(job, user="operator1").stdout.splitlines()))
    assert [(rank, len(gpus.split(","))) for rank, gpus in rows] == [("0", 3), ("1", 3), ("2", 3)]


def test_gpus_go_offline_past_the_limit_and_without_preempting_a_job(host):
    extra = jobs.submit(host, "--gpus=1 --partition=preemptible")[0]
    kept, *faulty = sorted({0, 1, 2, 3} - {gpu_of(host, extra)})
    assert [gpunode(host, f"gpu offline {index}", "root")["node_drained"] for index in faulty] == [None, None]
    await_placeholders(host, 2)
    ordinary = jobs.submit(host, "--gpus=1")[0]
    assert gpu_of(host, ordinary) == kept
    # Three placeholders are more than any queue allows.
    host.run(f"scancel {ordinary}")
    jobs.settle(host, *["RUNNING"] * 3)
    assert gpunode(host, f"gpu offline {kept}", "root")["node_drained"] is None
    await_placeholders(host, 3)
    assert host.run(f"squeue -h -j {extra} -o %T").stdout == "RUNNING\n"
