"""How long site.yml takes compared with one ping task, and a job's start compared with Slurm's defaults.

Ansible runs on the host that it sets up, as with the README's command, so SSH is not in the figures.
"""

from __future__ import annotations

import re
import statistics
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from hosts import Sandbox, standin
from hosts.playbook import put_clone
from timing import REPEATS, ping_playbook, ratio

PACKAGES = "munge slurmctld slurmd slurm-client libpmix-dev logrotate dbus slurmdbd mariadb-server"
# From submitting a job on the idle node to its first command, ten times over.
JOB_STARTS = """
for i in $(seq 10); do
  rm -f started
  submitted=$(date +%s.%N)
  sbatch --quiet --gpus=1 --output=/dev/null --wrap 'date +%s.%N >started'
  until [ -s started ] && [ -z "$(squeue --noheader)" ]; do sleep 0.05; done
  echo "$submitted $(cat started)"
done
"""


class Bench:
    def __init__(self, host: Sandbox, gpus: int, packages: str) -> None:
        self.host = host
        self.prelude = put_clone(host)
        if gpus:
            standin.install(host, gpus)
            standin.install_libcuda(host)
        host.write("/tmp/ping.yml", ping_playbook("localhost"))
        host.run(f"apt-get update; apt-get install -y --no-install-recommends {packages}")
        self.run("bin/setup --syntax-check")

    def run(self, command: str) -> tuple[float, str]:
        started = time.monotonic()
        output = self.host.run(f"{self.prelude}{command} 2>&1", user="operator1").stdout
        return time.monotonic() - started, output

    def site(self, arguments: str = "") -> tuple[float, int]:
        """Seconds, and the number of tasks, run or skipped."""
        seconds, output = self.run(f".venv/bin/ansible-playbook site.yml {arguments}")
        return seconds, sum(map(int, re.findall(r"\b(?:ok|skipped)=(\d+)", output)))

    def ping(self) -> float:
        return self.run(".venv/bin/ansible-playbook /tmp/ping.yml")[0]

    def job_start(self) -> float:
        rows = (row.split() for row in self.host.run(JOB_STARTS, user="alice").stdout.splitlines())
        return statistics.median(float(started) - float(submitted) for submitted, started in rows)


@contextmanager
def bench(gpus: int, packages: str = PACKAGES) -> Iterator[Bench]:
    with Sandbox.temporary(keep_bytecode=False) as host:
        yield Bench(host, gpus, packages)


def speed(host: Bench, what: str) -> tuple[list[bool], list[int]]:
    """Whether each limit is met, and the tasks of a first and a later run."""
    host.ping()
    first, first_tasks = host.site()
    rounds = [(host.ping(), *host.site()) for _round in range(REPEATS)]
    ping, again = (statistics.median(row[column] for row in rounds) for column in (0, 1))
    met = [
        ratio(f"{what}, nothing to change / one ping task", again, ping, 12),
        ratio(f"{what}, first run, packages aside / one ping task", first, ping, 30),
    ]
    return met, [first_tasks, rounds[0][2]]


def first_setup(arguments: str) -> float:
    """Time a first bin/setup with all of its packages."""
    with bench(gpus=4, packages="") as host:
        return host.run(f"bin/setup {arguments}")[0]


def main() -> int:
    with bench(gpus=0) as plain:
        met = speed(plain, "No GPU")[0]
    with bench(gpus=1) as small:
        tasks_for_one = [small.site()[1], small.site()[1]]
    with bench(gpus=16) as large:
        limits, tasks_for_sixteen = speed(large, "16 GPUs")
        ours = large.job_start()
        large.site("""-e '{"slurm_single_node_config": {"SchedulerParameters": null}}'""")
        default = large.job_start()
    met += [
        *limits,
        ratio("sbatch to start / with Slurm's default scheduling", ours, default, 0.3),
        ratio(
            "First bin/setup / without accounting",
            first_setup(""),
            first_setup("-e slurm_single_node_accounting=false"),
            2,
        ),
        tasks_for_one == tasks_for_sixteen,
    ]
    print(f"Tasks in a first and a second run: {tasks_for_one} for 1 GPU, {tasks_for_sixteen} for 16")
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
