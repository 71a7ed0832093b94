"""The queue of a host that has no settings, apart from a short bound on passing."""

import re
import time
from functools import partial

import pytest
from hosts import Sandbox, jobs
from hosts.base import wait_for
from hosts.monitor import await_placeholders, cancel_all, gpunode
from hosts.playbook import play
from hosts.queue import await_age, await_scheduling, await_state, field, refusal, states
from hosts.servers import FOUR_GPUS

BOUND = 10
SETTINGS = {"slurm_single_node_config": FOUR_GPUS.config, "slurm_single_node_overtake_for": f"{BOUND}s"}


@pytest.fixture(scope="module")
def host():
    with Sandbox.temporary() as sandbox:
        FOUR_GPUS.lay_over(sandbox)
        sandbox.run("useradd -m bob")
        play(sandbox, **SETTINGS).passed().said("sacct has that job")
        yield sandbox


@pytest.fixture
def site(host):
    return partial(play, host, **SETTINGS)


@pytest.fixture(autouse=True)
def empty(host):
    yield
    cancel_all(host)


def test_the_accounting_listens_on_loopback_only(host):
    listening = host.run("ss -ltnH 'sport = 6819 or sport = 3306'").stdout.splitlines()
    assert [line.split()[3][:4] for line in listening] == ["127."] * 2


def test_small_jobs_pass_a_large_one_until_the_bound(host):
    (holder,), (large,), (early,) = (jobs.submit(host, f"--gpus={count}") for count in (1, 4, 1))
    await_state(host, early, "RUNNING")
    assert field(host, early, "TimeLimit") == "UNLIMITED"
    await_age(host, large, BOUND)
    late = [*jobs.submit(host, "--gpus=1"), *jobs.submit(host, "--gpus=1 --time=1")]
    host.run(f"scancel {early}")
    await_scheduling(host)
    assert states(host, large, *late) == ["PENDING"] * 3
    told = gpunode(host, f"job {late[0]}")
    assert (told["cause"], told["blocked_by"], told["suggestion"]) == ("kept", [int(large)], [])
    host.run(f"scancel {holder}")
    await_state(host, large, "RUNNING")


def test_a_job_that_needs_an_offline_gpu_does_not_stop_the_queue(host):
    gpunode(host, "gpu offline 3", "root")
    await_placeholders(host, 1)
    (large,) = jobs.submit(host, "--gpus=4")
    await_age(host, large, BOUND)
    await_state(host, *jobs.submit(host, "--gpus=3"), "RUNNING")
    gpunode(host, "gpu online 3", "root")


def test_a_user_who_has_used_less_goes_first_and_a_given_time_is_enforced(host):
    (limited,), sweep = jobs.submit(host, "--gpus=3 --time=1"), jobs.submit(host, "--gpus=1", 1)
    await_state(host, sweep[0], "RUNNING")
    sweep += jobs.submit(host, "--gpus=3")
    (light,) = jobs.submit(host, "--gpus=3", user="bob")
    await_state(host, limited, "TIMEOUT", 150)
    await_state(host, light, "RUNNING")
    assert states(host, *sweep) == ["RUNNING", "PENDING"]


@pytest.mark.parametrize(
    ("options", "sentence"),
    [
        ("--gpus=1 : --gpus=1", "needs a node of its own, and the number of nodes is 1"),
        *(
            (options, "asks for 5 GPUs, and the server has 4. Ask for 4 or less.")
            for options in ("--gpus=5", "--gres=gpu:5", "--gpus-per-node=5", "-n 5 --gpus-per-task=1")
        ),
        ("-n 10 --ntasks-per-gpu=2", "asks for 5 GPUs"),
        ("--gpus=h100:5", "asks for 5 GPUs of the type h100"),
        ("--gpus=a100:1", "no GPU of that type. The types are: h100."),
        ("-c 65", "asks for 65 CPUs, and the server has 64"),
        ("--gpus=4 --cpus-per-gpu=17", "asks for 68 CPUs"),
        ("--mem=300G", "asks for 307200 MiB of memory, and the server has 256000"),
        ("-c 10 --mem-per-cpu=30G", "asks for 307200 MiB"),
        ("--gpus=2 --mem-per-gpu=150G", "asks for 307200 MiB"),
        ("-N 2", "asks for 2 nodes, and the server has 1"),
        ("-p nosuch", "choose one of: gpu."),
    ],
)
def test_a_job_that_can_never_start_is_refused_in_a_sentence(host, options, sentence):
    assert sentence in refusal(host, options)


@pytest.mark.parametrize("options", ["--gpus=4 -c 64 --mem=256000", "--mem=0 --exclusive"])
def test_the_largest_requests_start(host, options):
    await_state(host, *jobs.submit(host, options), "RUNNING")


def test_tasks_by_socket_run_if_plain_slurm_runs_them(host):
    """Slurm 26.05 refuses this request by itself."""
    options, script = "--gres=gpu:3 -n3 --ntasks-per-socket=2", "/etc/slurm/job_submit.lua"
    plain = "function slurm_job_submit() return 0 end function slurm_job_modify() return 0 end"
    # Slurm loads the script again when its time, in whole seconds, is later than before.
    host.run(f"cp {script} /tmp/ours.lua; sleep 1; echo '{plain}' >{script}")
    try:
        assert "the server has" not in refusal(host, "--gpus=5")
        is_accepted = host.run(f"sbatch --test-only {options} --wrap true", user="alice", check=False).returncode == 0
    finally:
        host.run(f"sleep 1; cat /tmp/ours.lua >{script}")
    assert "the server has" in refusal(host, "--gpus=5")
    assert is_accepted == (host.release != "sid")
    if is_accepted:
        await_state(host, *jobs.submit(host, options), "RUNNING")


def output_of(host, options, script):
    """Run a batch script to its end, and return what it and the jobs that it waited for have printed."""
    host.write("/tmp/script.sh", f"#!/bin/sh -e\n{script}\n")
    host.run(f"rm -f out; sbatch --wait -o out --open-mode=append {options} /tmp/script.sh", user="alice", check=False)
    return host.run("cat out", user="alice").stdout


@pytest.mark.parametrize(
    ("outer", "inner", "shown"),
    [
        ("", "--gpus=1 --mem=8G", "SLURM_CPUS_PER_TASK=14 SLURM_MEM_PER_NODE=8192"),
        ("", "--gpus=1", "SLURM_CPUS_PER_TASK=14 SLURM_MEM_PER_GPU=60000"),
        ("--gres=gpu:1", "-c 2", "SLURM_CPUS_PER_TASK=2 SLURM_MEM_PER_CPU=2000"),
        ("--gpus=1", "--gpus=1 --cpus-per-gpu=4 --mem=1G", "SLURM_MEM_PER_NODE=1024"),
    ],
)
def test_a_job_inherits_no_default_from_the_job_that_submitted_it(host, outer, inner, shown):
    host.write("/tmp/inner.sh", "#!/bin/sh\nenv | grep -E '^SLURM_(MEM|CPUS_PER_TASK)' | sort; srun echo inner ran\n")
    printed = output_of(host, outer, f"sbatch --quiet --wait -o out --open-mode=append {inner} /tmp/inner.sh")
    assert printed.split() == [*shown.split(), "inner", "ran"]


def test_the_default_cpus_and_memory_are_in_the_usual_variables(host):
    script = "srun -c $SLURM_CPUS_PER_TASK printenv SLURM_CPUS_PER_TASK SLURM_MEM_PER_GPU"
    assert output_of(host, "--gpus=2 -n 2", script).split() == ["14", "60000"] * 2
    assert host.run("srun --gpus=1 printenv SLURM_CPUS_PER_TASK", user="alice").stdout == "14\n"


def test_maintenance_lets_jobs_start_that_end_in_time_and_tells_the_others(host, site):
    (running,) = jobs.submit(host, "--gpus=1")
    await_state(host, running, "RUNNING")
    added = gpunode(host, "maintenance add --start 30h --for 4h", "root")
    (planned,) = added["maintenance"]
    assert (added["running_jobs"], planned["end"] - planned["start"]) == ([running], 4 * 3600)
    assert abs(planned["start"] - time.time() - 30 * 3600) < 60
    told = host.run("sbatch --parsable --gpus=1 --wrap true", user="alice")
    (fitting,) = re.findall(r"With (--time=1-05:\d\d:00) or less", told.stderr)
    await_age(host, told.stdout.strip(), BOUND)
    in_time = host.run(f"sbatch --parsable --gpus=1 {fitting} --wrap 'sleep 600'", user="alice")
    assert not in_time.stderr
    await_state(host, in_time.stdout.strip(), "RUNNING")

    host.run("scontrol shutdown slurmctld; while pgrep -x slurmctld; do sleep 0.2; done")
    site(slurm_single_node_health_interval=100).passed()
    assert gpunode(host, "status")["maintenance"] == gpunode(host, "maintenance list")["maintenance"] == [planned]
    assert "Maintenance on gpu-test from" in host.run("gpunode status", user="alice").stdout
    assert states(host, told.stdout.strip()) == ["PENDING"]
    assert gpunode(host, f"maintenance cancel {planned['name']}", "root")["maintenance"] == []
    await_state(host, told.stdout.strip(), "COMPLETED")


def test_a_new_user_is_recorded_from_the_first_job_on(host):
    host.run("useradd -m carol")
    job = host.run("srun --gpus=1 printenv SLURM_JOB_ID", user="carol").stdout.strip()
    recorded = f"sacct -nXP -j {job} -o Account,State"
    wait_for(lambda: host.run(recorded, user="carol").stdout == "users|COMPLETED\n", 60, "the record")


def test_jobs_run_while_the_database_is_down(host, site):
    host.run("useradd -m dave; pkill -STOP mariadbd")
    for user in ("alice", "dave"):
        assert host.run("timeout 30 srun --gpus=1 id -un", user=user).stdout == f"{user}\n"
    host.run(
        "pkill -KILL 'mariadbd|slurmdbd'; scontrol shutdown slurmctld; while pgrep -x slurmctld; do sleep 0.2; done"
    )
    host.run("slurmctld")
    queued = [*jobs.submit(host, "--gpus=3"), *jobs.submit(host, "--gpus=3"), *jobs.submit(host, "--gpus=1", 1, "dave")]
    jobs.settle(host, "RUNNING", "PENDING", "RUNNING")
    assert jobs.release(host) == sorted(queued)
    site(slurm_single_node_health_interval=100).passed()
    assert [queued[0], "COMPLETED", "users"] in jobs.history(host, "Account")
