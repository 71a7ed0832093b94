"""Submit jobs, and check that they survive what a test does to Slurm."""

from contextlib import contextmanager

from .base import wait_for

# Enough cores for a test host to run several jobs at once.
WIDE = {"Sockets": 1, "CoresPerSocket": 8, "ThreadsPerCore": 1, "SlurmdParameters": "config_overrides"}
WAIT = "until [ -e /tmp/release ]; do sleep 0.2; done; echo $SLURM_JOB_ID >>/tmp/ended"
DIAGNOSTICS = "squeue --states=all; tail -n 60 /var/log/slurm/slurmctld.log"


def queue(host, what="%T"):
    return host.run(f"squeue --noheader --sort=i --format={what}").stdout.split()


def setting(host, name):
    return host.run(f"scontrol show config | sed -n 's/^{name} *= //p'").stdout.split()[0]


def history(host, fields):
    """Return the id, the state and these fields of alice's jobs, once sacct shows all that have completed.

    The accounting database is up to a few seconds behind slurmctld. Until then, a job is missing or still running.
    Newer releases of Slurm never record a job that has no association, so this does not wait for such a job.
    """
    listed = host.run("squeue --noheader --user=alice --states=COMPLETING,COMPLETED --Format=JobID,AssocID").stdout
    completed = [job for job, association in map(str.split, listed.splitlines()) if association != "0"]
    asked = f"sacct -nPX --user=alice --starttime=2020-01-01 --format=JobID,State,{fields}"

    def rows():
        return [line.split("|") for line in host.run(asked).stdout.splitlines()]

    def recorded():
        return {job for job, state, *_fields in rows() if state == "COMPLETED"}

    wait_for(lambda: recorded().issuperset(completed), 60, f"sacct to show the jobs {completed} as completed")
    return rows()


def submit(host, options, count=1, user="alice"):
    script = f"for i in $(seq {count}); do sbatch --parsable --no-requeue {options} --wrap '{WAIT}'; done"
    return host.run(script, user=user).stdout.split()


def settle(host, *states):
    """Wait until the jobs have these states, in the order of their ids. With no states, wait for an empty queue."""
    try:
        wait_for(lambda: queue(host) == list(states), 90, f"the queue to be {states}")
    except TimeoutError as error:
        raise AssertionError(host.run(DIAGNOSTICS).stdout) from error


def release(host, *others):
    """Let all jobs finish, and return the ids of those that ran to their end."""
    for each in (host, *others):
        each.run("install -m 666 /dev/null /tmp/ended; touch /tmp/release")
    settle(host)
    return sorted(job for each in (host, *others) for job in each.run("cat /tmp/ended; rm /tmp/release").stdout.split())


@contextmanager
def none_lost(host, *others, options="--gpus=1", running=2):
    """Keep `running` jobs running and one pending during the block. Each must then run to COMPLETED exactly once."""
    ids = submit(host, options, running + 1)
    settle(host, *["RUNNING"] * running, "PENDING")
    try:
        yield ids
        # A job stays listed for a moment after its srun has returned.
        wait_for(lambda: "COMPLETING" not in queue(host), 90, "ended jobs to leave the queue")
        listed = queue(host, "%i")
        assert listed == ids, f"{listed} for {ids}\n{host.run(DIAGNOSTICS).stdout}"
    finally:
        ended = release(host, *others)
    assert ended == sorted(ids)
    assert host.run(f"squeue -h -t all -o %T -j {','.join(ids)}").stdout.split() == ["COMPLETED"] * len(ids)
