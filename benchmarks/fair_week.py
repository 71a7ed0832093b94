"""Replay a lab's week on real Slurm, under the default settings and under the plain recipe.

The recipe has DefMemPerNode, no accounting and no bound on passing. It keeps our fast scheduling, because Slurm's usual
delays would be hours of the compressed week. Arguments such as 1 and 24 add replays with bounds of that many hours.
"""

from __future__ import annotations

import random
import statistics
import sys
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from threading import Barrier
from typing import NamedTuple

import yaml
from hosts import Sandbox
from hosts.playbook import ROOT, play
from hosts.servers import DGX

SEED, HOURS, SECONDS_PER_HOUR = 1, 168, 3
HEAVY, LIGHT = "heavy", [f"light{number}" for number in range(6)]
RECIPE = {"memory_policy": "per_node", "accounting": False, "overtake_for": "unlimited"}
# Slurm counts a job's wait in whole seconds, and a job takes a moment to start.
TOLERANCE_SECONDS = 2
WORK = 'echo $SLURM_JOB_NAME $(date +%s.%N) >>/tmp/starts; exec sleep "$1"'
REPLAY = """
import subprocess, sys, time
begin, waiting = time.time(), [line.split() for line in sys.stdin]
print(begin)
while time.time() < begin + {seconds}:
    while waiting and float(waiting[0][0]) <= time.time() - begin:
        _at, user, *words = waiting.pop(0)
        subprocess.run(["sbatch", "-Q", "-o", "/dev/null", *words], user=user, group=user, cwd="/tmp", check=True)
    listed = subprocess.check_output(["squeue", "-h", "-o", "%j:%t:%Q:%V"], env={{"SLURM_TIME_FORMAT": "%s"}})
    print(time.time(), *listed.decode().split())
    time.sleep(0.5)
"""


class Job(NamedTuple):
    hour: float
    user: str
    gpus: int
    hours: float
    has_limit: bool


class Result(NamedTuple):
    light_wait: float
    large_wait: float
    longest_passed: float
    busy: float


def week() -> list[Job]:
    """Four sweeps keep the server full. Each light user has eight jobs, of which about one in five takes four GPUs."""
    rng = random.Random(SEED)
    asked = [(float(hour), HEAVY, 1) for hour in (0, 40, 80, 120) for _job in range(80)]
    asked += [(rng.uniform(0, HOURS - 24), user, rng.choice([1, 1, 1, 2, 4])) for user in LIGHT for _job in range(8)]
    return [Job(*each, rng.uniform(1, 6), rng.random() < 0.5) for each in sorted(asked)]


def longest_passed(rows: Sequence[Sequence[str]]) -> float:
    """Return the longest time that a job had waited when a job behind it in the queue started, in seconds."""
    longest = 0.0
    for (when, *before), (_later, *after) in pairwise(rows):
        old, new = ({name: rest for name, *rest in (job.split(":") for job in each)} for each in (before, after))
        started = [name for name, job in new.items() if job[0] == "R" and old.get(name, ["PD"])[0] == "PD"]
        for name in (name for name, job in new.items() if job[0] == "PD" and name in old):
            # Priorities may have been computed again between the two looks, so both must agree.
            priority = min(int(old[name][1]), int(new[name][1]))
            own = {other: max(int(each[other][1]) for each in (old, new) if other in each) for other in started}
            if any((theirs, -int(other)) < (priority, -int(name)) for other, theirs in own.items()):
                longest = max(longest, float(when) - int(new[name][2]))
    return longest


def replay(settings: Mapping[str, object], jobs: Sequence[Job], together: Barrier) -> Result:
    lines = [
        f"{job.hour * SECONDS_PER_HOUR} {job.user} --job-name={at} --gpus={job.gpus} {'--time=1' * job.has_limit}"
        f" /tmp/work.sh {job.hours * SECONDS_PER_HOUR}\n"
        for at, job in enumerate(jobs)
    ]
    with Sandbox.temporary() as host:
        DGX.lay_over(host)
        host.run(f"for user in {HEAVY} {' '.join(LIGHT)}; do useradd -m $user; done")
        variables = {f"slurm_single_node_{name}": value for name, value in {"config": DGX.config, **settings}.items()}
        play(host, "--tags=slurm", **variables).passed()
        host.write("/tmp/work.sh", f"#!/bin/sh\n{WORK}\n")
        host.write("/tmp/starts", "", "666")
        host.write("/tmp/replay.py", REPLAY.format(seconds=HOURS * SECONDS_PER_HOUR))
        together.wait(600)
        shown = host.run("python3 /tmp/replay.py", stdin="".join(lines).encode()).stdout
        noted = [line.split() for line in host.run("cat /tmp/starts").stdout.splitlines()]
    (begin,), *rows = map(str.split, shown.splitlines())
    hours = {int(name): min((float(when) - float(begin)) / SECONDS_PER_HOUR, HOURS) for name, when in noted}
    # A job that has not started counts as if it started when the week ends.
    starts = [(job, hours.get(at, HOURS)) for at, job in enumerate(jobs)]
    return Result(
        light_wait=statistics.median(start - job.hour for job, start in starts if job.user != HEAVY),
        large_wait=max(start - job.hour for job, start in starts if job.gpus == 4),
        longest_passed=longest_passed(rows) / SECONDS_PER_HOUR,
        busy=sum(job.gpus * min(job.hours, HOURS - start) for job, start in starts) / (DGX.gpus * HOURS),
    )


def main(other_bounds: Sequence[int]) -> int:
    defaults = yaml.safe_load((ROOT / "roles/slurm_single_node/defaults/main.yml").read_text())
    bound = int(defaults["slurm_single_node_overtake_for"].removesuffix("h"))
    policies: dict[str, Mapping[str, object]] = {"The plain recipe": RECIPE}
    for hours in (bound, *other_bounds):
        name = f"The defaults ({hours}h)" if hours == bound else f"overtake_for: {hours}h"
        policies[name] = {"overtake_for": f"{hours * SECONDS_PER_HOUR}s"}
    jobs, together = week(), Barrier(len(policies))
    with ThreadPoolExecutor(len(policies)) as pool:
        results = list(pool.map(lambda settings: replay(settings, jobs, together), policies.values()))
    print(f"{len(jobs)} jobs, {sum(job.gpus == 4 for job in jobs)} of them with four GPUs. Times are in hours.")
    print(f"{'':<22}{'light users, median':>20}{'four GPUs, longest':>20}{'passed for':>12}{'GPUs busy':>11}")
    for name, each in zip(policies, results, strict=True):
        print(f"{name:<22}{each.light_wait:20.1f}{each.large_wait:20.1f}{each.longest_passed:12.1f}{each.busy:11.1%}")
    recipe, ours = results[:2]
    waits, busy = ours.light_wait / recipe.light_wait, ours.busy / recipe.busy
    print(
        f"Defaults / recipe: {waits:.2f} for the light users' wait (limit 0.25), {busy:.3f} for busy GPUs (least 0.95)"
    )
    is_bounded = ours.longest_passed <= bound + TOLERANCE_SECONDS / SECONDS_PER_HOUR
    return 0 if waits <= 0.25 and busy >= 0.95 and is_bounded else 1


if __name__ == "__main__":
    sys.exit(main([int(word) for word in sys.argv[1:]]))
