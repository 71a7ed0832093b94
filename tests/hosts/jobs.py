"""Jobs that must outlive what a test does to Slurm."""

from contextlib import contextmanager

from .base import wait_for

# Enough cores for a test host to run several jobs at once.
WIDE = {"Sockets": 1, "CoresPerSocket": 8, "ThreadsPerCore": 1, "SlurmdParameters": "config_overrides"}
WAIT = "until [ -e /tmp/release ]; do sleep 0.2; done; echo $SLURM_JOB_ID >>/tmp/ended"
ACCOUNT = "squeue --states=all; tail -n 60 /var/log/slurm/slurmctld.log"


def queue(host, what="%T"):
    return host.run(f"squeue --noheader --sort=i --format={what}").stdout.split()


def setting(host, name):
    return host.run(f"scontrol show config | sed -n 's/^{name} *= //p'").stdout.split()[0]


def submit(host, options, count=1, user="alice"):
    script = f"for i in $(seq {count}); do sbatch --parsable --no-requeue {options} --wrap '{WAIT}'; done"
    return host.run(script, user=user).stdout.split()


def settle(host, *states):
    wait_for(lambda: queue(host) == list(states), 90, f"the queue to be {states}")


def release(host, *others):
    """Lets all jobs end; returns the ids of those that did so by themselves."""
    for each in (host, *others):
        each.run("install -m 666 /dev/null /tmp/ended; touch /tmp/release")
    settle(host)
    return sorted(job for each in (host, *others) for job in each.run("cat /tmp/ended; rm /tmp/release").stdout.split())


@contextmanager
def none_lost(host, *others, options="--gpus=1", running=2):
    """Some run and one waits. Afterwards each must end by itself, once, and Slurm must have seen that."""
    ids = submit(host, options, running + 1)
    settle(host, *["RUNNING"] * running, "PENDING")
    try:
        yield ids
        # A job stays listed for a moment after its srun has returned.
        wait_for(lambda: "COMPLETING" not in queue(host), 90, "ended jobs to leave the queue")
        listed = queue(host, "%i")
        assert listed == ids, f"{listed} for {ids}\n{host.run(ACCOUNT).stdout}"
    finally:
        ended = release(host, *others)
    assert ended == sorted(ids)
    assert host.run(f"squeue -h -t all -o %T -j {','.join(ids)}").stdout.split() == ["COMPLETED"] * len(ids)
