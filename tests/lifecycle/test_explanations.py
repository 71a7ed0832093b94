"""What gpunode job says of jobs that real Slurm keeps waiting, and of jobs that fail."""

import os
import random
import shlex

import pytest
from hosts import Sandbox, jobs, standin
from hosts.base import wait_for
from hosts.monitor import await_placeholders, cancel_all, gpu_of, gpunode
from hosts.playbook import play
from hosts.queue import await_scheduling, await_state, field, states
from hosts.servers import FOUR_GPUS

SETTINGS = {
    "slurm_single_node_config": FOUR_GPUS.config,
    "slurm_single_node_user_gpu_limits": {"bob": 1},
    "slurm_single_node_preemptible_queue": {"grace_time": 0},
    "gpu_monitor_interval": 1,
}
# For each cause: the options of a running job, a command of root, the waiting job's options, and some of the words.
WAITS = {
    "gpus": ("--gpus=3 --time=90", "", "--gpus=2", "With --gpus=1 "),
    "memory": ("--gpus=1 --mem=210G", "", "--gpus=1", "holds the memory. The job needs 59 GiB, and 40 are free."),
    "cpu": ("-c60 --mem=1G", "", "--gpus=1", "With --cpus-per-task=4 this job would start now."),
    "exclusive": ("--mem=1G", "", "--exclusive", "needs an empty node"),
    "gpu_limit": ("--gpus=1", "", "--gpus=1", "The GPU limit of bob in this queue is 1"),
    "dependency": ("--mem=1G", "", "--dependency=afterok:{running}", "depends on job"),
    "failed_dependency": ("--mem=1G", "scancel {running}", "--dependency=afterok:{running}", "can never start"),
    "held": ("", "", "--hold", "scontrol release"),
    "held_by_admin": ("", "scontrol hold {waiting}", "--begin=now+1hour", "only an admin"),
    "begin_time": ("", "", "--begin=now+1hour", "--begin"),
    "array_limit": ("", "", "--array=1-3%1", "0 of 3 done: 1 running, 2 waiting"),
    "queue_closed": ("", "scontrol update PartitionName=gpu State=DOWN", "", "closed the queue gpu"),
    "node_closed": ("", "scontrol update NodeName=gpu-test State=DRAIN Reason=fans", "", "fans"),
    "maintenance": ("", "gpunode maintenance add --start 3h --for 1h", "--gpus=1", "With --time=02:4"),
    "gpu_unusable": ("", "gpunode gpu offline 2 --reason fan", "--gpus=4", "GPU 2 is offline (fan). With --gpus=3 "),
}
UNDO = {
    "queue_closed": "scontrol update PartitionName=gpu State=UP",
    "node_closed": "scontrol update NodeName=gpu-test State=RESUME",
    "maintenance": "gpunode maintenance cancel $(sinfo -hT | cut -d' ' -f1)",
    "gpu_unusable": "gpunode gpu online 2",
}
OUT_OF_GPU_MEMORY = "echo 'torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.' >&2; exit 1"
# For each cause: the job's options, its script, a command of root once it runs, its state, and some of the words.
ENDS = {
    "missing_program": ("", "pyton train.py", "", "FAILED", "pyton: not found"),
    "not_executable": ("", "/etc/passwd", "", "FAILED", "chmod +x"),
    "missing_module": ("-e %x.%j.err", "python3 -c 'import torch'", "", "FAILED", "No module named 'torch'"),
    "exception": ("", "srun python3 -c '1 / 0'", "", "FAILED", "ZeroDivisionError"),
    "output_file": ("-o /logs/%j.out", "true", "", "FAILED", "The folder /logs does not exist"),
    "gpu_memory": ("--gpus=1", OUT_OF_GPU_MEMORY, "", "FAILED", "smaller batch"),
    "disk_full": ("", "cp /etc/passwd /dev/full", "", "FAILED", "quota is full"),
    "crash": ("", "python3 -c 'import ctypes; ctypes.string_at(0)'", "", "FAILED", "SIGSEGV"),
    "signal": ("", "kill -KILL $$", "", "FAILED", "SIGKILL"),
    "unknown": ("", "exit 3", "", "FAILED", "exit code 3. The cause is unknown"),
    "cancelled": ("", "sleep 999", "scancel {job}", "CANCELLED", "cancelled by root"),
    "completed": ("", "true", "", "COMPLETED", "The job completed."),
}


@pytest.fixture(scope="module")
def host():
    with Sandbox.temporary() as sandbox:
        FOUR_GPUS.lay_over(sandbox)
        standin.show(sandbox, 4)
        sandbox.run("useradd -m bob")
        play(sandbox, **SETTINGS).passed()
        yield sandbox


def start(host, options, script="exec sleep 999", user="alice"):
    return host.run(f"sbatch --parsable {options} --wrap {shlex.quote(script)}", user=user).stdout.strip()


def explained(host, job, cause, words, user="alice"):
    """Slurm and its accounting take a moment to get to a job."""
    seen = []

    def is_right():
        seen.append(gpunode(host, f"job {job}", user))
        return seen[-1]["cause"] == cause and words in seen[-1]["explanation"]

    try:
        wait_for(is_right, 180, cause)
    except TimeoutError as error:
        raise AssertionError(seen[-1]) from error
    return seen[-1]


@pytest.fixture(scope="module")
def ending(host):
    return {cause: start(host, f"--mem=1G {options}", script) for cause, (options, script, *_rest) in ENDS.items()}


@pytest.mark.parametrize("cause", ENDS)
def test_a_job_that_ends(host, ending, cause):
    job, (_options, _script, command, state, words) = ending[cause], ENDS[cause]
    if command:
        await_state(host, job, "RUNNING")
        host.run(command.format(job=job))
    assert explained(host, job, cause, words)["state"] == state


def test_the_sampler_records_a_jobs_log_but_not_its_command(host, ending):
    job = ending["missing_module"]
    wait_for(
        lambda: host.run(f"grep -l '\"id\": {job},' /var/lib/gpunode/jobs/*", check=False).stdout, 60, "its record"
    )
    assert "No module named" in host.run(f"gpunode log --errors {job}", user="alice").stdout
    stored = host.run("cat /var/lib/gpunode/jobs/0.jsonl", user="bob").stdout
    assert (f"/wrap.{job}.err" in stored, "import torch" in stored) == (True, False)


def test_a_preempted_job_and_one_whose_gpu_fails(host):
    cancel_all(host)
    spare = start(host, "--gpus=4 --partition=preemptible --no-requeue")
    await_state(host, spare, "RUNNING")
    job = start(host, "--gpus=1", "until [ -e /tmp/fail ]; do sleep 0.2; done; exit 1")
    assert explained(host, spare, "preempted", "another job needed its GPUs")["state"] == "PREEMPTED"
    gpu = gpu_of(host, job)
    wait_for(lambda: gpunode(host, f"job {job}")["gpus"], 60, "a sample of the job")
    standin.show(host, 4, {gpu: standin.activity(ecc=2)})
    explained(host, job, "running", f"A fault appeared on GPU {gpu}")
    host.run("touch /tmp/fail")
    explained(host, job, "gpu_fault", "uncorrectable ECC errors: 2")
    standin.show(host, 4)
    await_placeholders(host, 0)


def test_a_job_within_its_gpu_limit_waits_for_resources(host):
    """With the other reason, QOSMaxGRESPerUser, Slurm would let later jobs pass it without end."""
    cancel_all(host)
    await_state(host, start(host, "--mem=240G"), "RUNNING")
    job = start(host, "--gpus=1", user="bob")
    await_scheduling(host)
    assert field(host, job, "Reason") == "Resources"


@pytest.mark.parametrize("cause", WAITS)
def test_a_job_that_waits(host, cause):
    holding, command, options, words = WAITS[cause]
    user = "bob" if cause == "gpu_limit" else "alice"
    cancel_all(host)
    running = holding and start(host, holding, user=user)
    if running:
        await_state(host, running, "RUNNING")
    is_early = command and "{" not in command
    host.run(command if is_early else "true")
    try:
        waiting = start(host, options.format(running=running), user=user)
        host.run("true" if is_early else command.format(running=running, waiting=waiting))
        found = explained(host, waiting, cause, words, user)
        assert found["blocked_by"] == ([int(running)] if running else [])
        assert bool(found["expected_start"]) == (cause in ("gpus", "begin_time", "maintenance"))
        if found["suggestion"]:
            await_state(host, start(host, " ".join([options, *found["suggestion"]]), user=user), "RUNNING")
    finally:
        cancel_all(host)
        host.run(UNDO.get(cause, "true"))
        await_placeholders(host, 0)


def random_request(draw):
    """Return options by their kind, so that a suggestion can replace them."""
    gpus, gib = draw.choice([0, 1, 1, 1, 2, 3, 4]), draw.choice([5, 30, 50])
    memory = draw.choice(
        ["", f"--mem={3 * gib}G", f"--mem={gib}G", f"--mem-per-gpu={gib}G" * bool(gpus), "--mem-per-cpu=3G"]
    )
    return {
        "--gpus": draw.choice([f"--gpus={gpus}", f"--gres=gpu:{gpus}", f"--gpus=h100:{gpus}"]) * bool(gpus),
        "--cpus-per-task": draw.choice(["", "", "-c1", "-c7", "-c24", "-c31"]),
        "--mem": memory,
        "--time": draw.choice(["", "--time=30"]),
        "--ntasks": draw.choice(["", "", "", "--ntasks=2"]),
    }


@pytest.fixture(scope="module")
def too_long(host):
    """This job takes its minute beside the next test, which cancels only the jobs of other users than root."""
    return start(host, "--time=1 --mem=1G --output=/dev/null", user="root")


def test_every_suggested_request_starts_at_once(host, too_long):
    draw, tried = random.Random(int(os.environ.get("GPUNODE_TEST_SEED", "1"))), 0
    while tried < int(os.environ.get("GPUNODE_TEST_MIXES", "10")):
        cancel_all(host)
        requests = {start(host, " ".join(each.values())): each for each in (random_request(draw) for _job in range(8))}
        wait_for(lambda: "PENDING:None" not in jobs.queue(host, "%T:%r"), 60, "Slurm to look at each job")
        for job in (job for job in requests if states(host, job) == ["PENDING"]):
            found = gpunode(host, f"job {job}")
            if found["suggestion"]:
                options = requests[job] | {option.partition("=")[0]: option for option in found["suggestion"]}
                again = start(host, " ".join(options.values()))
                wait_for(lambda again=again: states(host, again) != ["PENDING"], 60, f"{options}: {found}")
                host.run(f"scancel {again}")
                await_state(host, again, "CANCELLED")
                tried += 1
    cancel_all(host)


def test_a_job_that_reaches_its_time_limit(host, too_long):
    assert explained(host, too_long, "time_limit", "time limit of 1m. Ask for more")["state"] == "TIMEOUT"


def test_a_shell_in_a_job_and_its_log(host):
    job = start(host, "--gpus=2 --array=4", "echo first; until [ -e done ]; do sleep 0.2; done; echo last")
    wait_for(lambda: field(host, job, "State") == "RUNNING", 60, "the job")
    inside = host.run(f"gpunode shell {job}_4 printenv SLURM_JOB_ID CUDA_VISIBLE_DEVICES </dev/null", user="alice")
    assert (inside.stdout.split()[0], inside.stdout.count(",")) == (job, 1)
    typed = f"(echo 'touch done; exit'; sleep 60) | script -qc 'gpunode shell {job}_4' /dev/null"
    assert host.run(f"({typed}) >/dev/null 2>&1 & gpunode log -f {job}_4", user="alice").stdout.startswith(
        "first\nlast\n"
    )
