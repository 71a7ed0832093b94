"""Helpers for tests of the order in which jobs start."""

from .base import wait_for


def states(host, *ids):
    listed = dict(map(str.split, host.run("squeue -h -t all -o '%i %T'").stdout.splitlines()))
    return [listed.get(job) for job in ids]


def await_state(host, job, state, seconds=60):
    wait_for(lambda: states(host, job) == [state], seconds, f"job {job} to be {state}")


def field(host, job, name):
    return host.run(f"squeue -h -t all -j {job} -O {name}:80").stdout.strip()


def await_age(host, job, seconds):
    """Wait until the job has been in the queue for that long."""
    submitted = f"$(SLURM_TIME_FORMAT=%s squeue -h -j {job} -o %V)"
    host.run(f"until [ $(date +%s) -gt $(({submitted} + {seconds})) ]; do sleep 0.3; done")


def await_scheduling(host):
    """Wait until both of Slurm's schedulers have looked at the whole queue again."""
    host.run("sleep 4")


def refusal(host, options, user="alice"):
    done = host.run(f"sbatch --output=/dev/null --wrap true {options}", user=user, check=False)
    assert done.returncode, f"{options} was accepted"
    return done.stderr
