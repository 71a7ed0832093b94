"""Run the command gpunode on a test host, and wait for the states that it reports."""

import json

from .base import wait_for


def gpunode(host, words, user="alice"):
    return json.loads(host.run(f"gpunode {words} --json", user=user).stdout)


def status_when(host, condition, what):
    """The first status whose list of GPUs meets the condition."""
    try:
        return wait_for(lambda: (found := gpunode(host, "status")) and condition(found["gpus"]) and found, 90, what)
    except TimeoutError as error:
        raise AssertionError(host.run("gpunode status; squeue -o '%i %j %T %r %k'").stdout) from error


def gpu_of(host, job):
    """The index of the GPU that a job holds."""

    def holding(gpus):
        return [gpu["index"] for gpu in gpus if int(job) in [each["id"] for each in gpu["jobs"]]]

    return holding(status_when(host, holding, f"job {job} to hold a GPU")["gpus"])[0]


def placeholders(host):
    return host.run("squeue --noheader --name=gpunode-offline --format=%T").stdout.split()


def await_placeholders(host, count):
    wait_for(lambda: placeholders(host) == ["RUNNING"] * count, 90, f"{count} placeholder jobs")


def first_process(host, job):
    listing = f"scontrol listpids {job} | awk '$4 == 0 {{print $1}}'"
    return int(wait_for(lambda: host.run(listing, check=False).stdout.strip(), 60, f"job {job} to start"))


def cancel_all(host):
    """Cancel all jobs but root's placeholders."""
    users = "squeue --noheader --format=%u | sort -u | grep -vx root"
    host.run(f"for user in $({users}); do scancel --user=$user; done")
    wait_for(lambda: not host.run(users, check=False).stdout, 90, "the jobs to end")


def start_stray(host, user="operator1"):
    """Start a process outside Slurm, and return its id."""
    return int(host.run("setsid sleep 9999 >/dev/null 2>&1 & echo $!", user=user).stdout)
