"""Time the sampler and the command gpunode on a server with eight busy GPUs and a year of records."""

from __future__ import annotations

import os
import sqlite3
import statistics
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from hosts import Sandbox, jobs, standin
from hosts.monitor import first_process, gpu_of, status_when
from hosts.playbook import play
from hosts.servers import DGX

from plugins.module_utils.app.monitor import settings, store

REPEATS, SAMPLER_SECONDS, YEAR_HOURS = 15, 120, 365 * 24
# Prints the seconds that each of its commands takes. It runs on the host, so that SSH is not in the figures.
TIMER = """
import subprocess, sys, time
for command in sys.argv[1:]:
    started = time.perf_counter()
    subprocess.run(command, shell=True, check=True, stdout=subprocess.DEVNULL)
    print(time.perf_counter() - started)
"""
# The Slurm commands that `gpunode status` runs.
SLURM_CALLS = "squeue --all; sinfo --all --Node; scontrol show reservations"
# What Slurm runs before a job's script, for a job with one GPU.
HOOKS = "export SLURM_JOB_ID=1 SLURM_JOB_GPUS=0; /etc/slurm/gpunode-prolog.sh; /etc/slurm/gpunode-task-prolog.sh"


def records(hours: int) -> bytes:
    """Each GPU has a new job every 20 minutes, of one of 20 users."""
    now = int(time.time()) // store.HOUR * store.HOUR
    slots = [(now - at * 1200, gpu, f"user{(at + gpu) % 20}") for at in range(1, 3 * hours) for gpu in range(DGX.gpus)]
    with tempfile.NamedTemporaryFile() as file, closing(sqlite3.connect(file.name)) as connection:
        connection.executescript(store.SCHEMA)
        for job, (start, gpu, user) in enumerate(slots, 1000):
            connection.execute(store.ADD_HOUR, (start - start % store.HOUR, gpu, user, 1200, 900, 0))
            labels, times = (user, "train", "gpu", "H100"), (start + 1200, 1200, 1200, 900, 0)
            connection.execute(store.ADD_RUN, (job, start, gpu, *labels, 1, 81559, 64000, *times, 30000, 9000))
        connection.commit()
        return Path(file.name).read_bytes()


def medians(host: Sandbox, *commands: str, user: str = "alice") -> list[float]:
    """The median run time of each command. The commands run in alternation."""
    listed = " ".join(f"'{command}'" for command in commands * REPEATS)
    seconds = list(map(float, host.run(f"python3 - {listed}", user=user, stdin=TIMER.encode()).stdout.split()))
    return [statistics.median(seconds[at :: len(commands)]) for at in range(len(commands))]


def sampler_share(host: Sandbox) -> float:
    """The part of a core that the sampler takes, with the programs that it starts."""
    ticks = f"cut -d' ' -f14-17 /proc/$(cat {settings.PID_FILE})/stat"
    before, after = host.run(f"{ticks}; sleep {SAMPLER_SECONDS}; {ticks}").stdout.splitlines()
    spent = sum(map(int, after.split())) - sum(map(int, before.split()))
    return spent / os.sysconf("SC_CLK_TCK") / SAMPLER_SECONDS


def report(what: str, measured: str, ratio: float, limit: float) -> bool:
    print(f"{what:<58}{measured:>24} = {ratio:6.4f}   (limit {limit})")
    return ratio <= limit


def main() -> int:
    with Sandbox.temporary() as host:
        DGX.lay_over(host)
        play(host, slurm_single_node_config=DGX.config).passed()
        host.run("rm /usr/local/lib/python3*/dist-packages/zip_bytecode.pth")
        hooks, driver, bare = medians(host, HOOKS, "nvidia-smi -q -x", "python3 -c pass", user="root")
        running = jobs.submit(host, "--gpus=1", DGX.gpus)
        work = {gpu_of(host, job): standin.activity(90, [(first_process(host, job), 30000)]) for job in running}
        standin.show(host, DGX.gpus, work)
        jobs.submit(host, "--gpus=1", 20)
        status_when(host, lambda gpus: all(gpu["utilization"] == 90 for gpu in gpus), "eight busy GPUs")
        host.run(f"cat >/var/lib/new; mv /var/lib/new {settings.DATABASE}", stdin=records(YEAR_HOURS))
        status, python, slurm = medians(host, "gpunode status", "python3 -c pass", SLURM_CALLS)
        share = sampler_share(host)
    met = [
        report("The sampler / one core", f"{share * SAMPLER_SECONDS:.2f} s / {SAMPLER_SECONDS} s", share, 0.01),
        report(
            "status, less its Slurm calls / python3 -c pass",
            f"({status:.3f} - {slurm:.3f}) / {python:.3f} s",
            (status - slurm) / python,
            10,
        ),
        report(
            "A job's prologs, less the driver / python3 -c pass",
            f"({hooks:.3f} - {driver:.3f}) / {bare:.3f} s",
            (hooks - driver) / bare,
            7,
        ),
    ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
