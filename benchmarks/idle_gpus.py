"""Replay one mixed queue under the default policy and under DefMemPerNode alone, and compare the idle GPU time.

A waiting job "would have fitted" if its own requests plus the documented defaults fit beside those of the running jobs.
That criterion is the same for both policies.
"""

from __future__ import annotations

import random
import statistics
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import NamedTuple

from hosts import Sandbox, mixes
from hosts.playbook import play
from hosts.servers import FOUR_GPUS as SERVER

JOBS, SEED, LIMIT = 24, 1, 0.02
CAPACITY = (SERVER.gpus, SERVER.cores, SERVER.memory_mib)
WATCH = """
scontrol update PartitionName=gpu State=UP
while jobs=$(squeue --noheader --format=%j:%t:%C | xargs) && [ -n "$jobs" ]; do
  echo "$(date +%s.%N) $jobs"; sleep 0.1
done
"""


class Job(NamedTuple):
    options: str
    needs: tuple[int, int, int]  # GPUs, cores and MiB
    seconds: int


class Result(NamedTuple):
    idle_seconds: float
    all_seconds: float
    cores: dict[int, int]  # by the job's place in the queue


def mixed_queue() -> Iterator[Job]:
    """Every second job names only a GPU. The others have random options."""
    rng = random.Random(SEED)
    usual = mixes.Defaults.of(SERVER)
    while True:
        options, gpus, cores, memory_mib = mixes.request(rng, SERVER)
        if fits([(gpus, cores, memory_mib)]):
            yield Job(options, (gpus, cores, memory_mib), rng.randint(30, 70))
            yield Job("--gpus=1", (1, usual.cores, usual.memory_mib), rng.randint(30, 70))


def fits(needs: Sequence[tuple[int, int, int]]) -> bool:
    return all(sum(each) <= most for each, most in zip(zip(*needs, strict=True), CAPACITY, strict=True))


def idle_gpus(running: Sequence[Job], waiting: Sequence[Job]) -> int:
    """The GPUs that the waiting jobs could take at this moment, in their order."""
    taken, count = [job.needs for job in running], 0
    for job in waiting:
        if job.needs[0] and fits([*taken, job.needs]):
            taken.append(job.needs)
            count += job.needs[0]
    return count


def replay(policy: str, queue: Sequence[Job]) -> Result:
    with Sandbox.temporary() as host:
        SERVER.lay_over(host)
        variables = {"slurm_single_node_config": SERVER.config, "slurm_single_node_memory_policy": policy}
        play(host, "--tags=slurm", **variables).passed()
        host.run("scontrol update PartitionName=gpu State=DOWN")
        for at, job in enumerate(queue):
            host.run(
                f"sbatch -J {at} -o /dev/null {job.options} --wrap 'sleep {job.seconds}'", user="alice", check=False
            )
        rows = [row.split() for row in host.run(WATCH).stdout.splitlines()]
    idle, cores = 0.0, {}
    for (begin, *listed), (end, *_later) in pairwise(rows):
        jobs = sorted((int(at), state, int(cpus)) for at, state, cpus in (each.split(":") for each in listed))
        running, waiting = ([queue[at] for at, state, _cpus in jobs if state == kind] for kind in ("R", "PD"))
        idle += idle_gpus(running, waiting) * (float(end) - float(begin))
        cores.update({at: -(-cpus // SERVER.threads) for at, state, cpus in jobs if state == "R"})
    return Result(idle, SERVER.gpus * (float(rows[-1][0]) - float(rows[0][0])), cores)


def main() -> int:
    queue = [job for job, _number in zip(mixed_queue(), range(JOBS), strict=False)]
    with ThreadPoolExecutor() as pool:
        ours, by_hand = pool.map(replay, ("flexible", "per_node"), (queue, queue))
    print(f"{'Cores of each GPU job':<76}{'default':>8}{'by hand':>9}")
    for at, job in enumerate(queue):
        if job.needs[0]:
            print(f"{job.options:<76}{ours.cores.get(at, 'refused'):>8}{by_hand.cores.get(at, 'refused'):>9}")
    for name, result in (("The default", ours), ("DefMemPerNode alone", by_hand)):
        plain = statistics.median(result.cores[at] for at, job in enumerate(queue) if job.options == "--gpus=1")
        part = f"{result.idle_seconds:.1f} of {result.all_seconds:.0f} GPU seconds"
        print(f"{name}: idle beside a job that fitted for {part}, or {result.idle_seconds / result.all_seconds:.1%}")
        print(f"  Cores of a job that names only one GPU: {plain:g}")
    return 0 if ours.idle_seconds <= LIMIT * ours.all_seconds and len(ours.cores) == JOBS else 1


if __name__ == "__main__":
    sys.exit(main())
