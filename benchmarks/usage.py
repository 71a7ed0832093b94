"""Time `gpunode usage` with a year of records: 200,000 jobs in Slurm's accounting, and the sampler's hours."""

from __future__ import annotations

import json
import statistics
import sys
import time

from gpu_use import YEAR_HOURS, medians, records, report
from hosts import Sandbox
from hosts.playbook import play
from hosts.servers import DGX

from plugins.module_utils.app.monitor import settings

JOBS, REPEATS, YEAR_SECONDS = 200_000, 5, YEAR_HOURS * 3600
# Each GPU runs one job after the other, of 20 users. A job waits for up to an hour, and leaves a gap of up to a minute.
FILL = """
UPDATE gpunode_event_table SET time_start = {first} WHERE node_name = '';
INSERT INTO gpunode_job_table (
  id_job, id_user, id_group, id_assoc, id_wckey, id_resv, het_job_id, het_job_offset, job_name, `partition`, priority,
  state, state_reason_prev, cpus_req, nodes_alloc, nodelist, time_submit, time_eligible, time_start, time_end,
  tres_req, tres_alloc)
SELECT 1000 + seq, 3000 + seq % 20, 100, 0, 0, 0, 0, 4294967294, concat('train-', seq), 'gpu', 1,
  3, 0, 28, 1, 'gpu-test', start - seq % 3593, start - seq % 3593, start, start + {slot} - seq % 61, tres, tres
FROM (SELECT seq, {first} + seq * {slot} DIV {gpus} AS start, '1=28,2=240000,4=1,5=128,1001=1' AS tres
  FROM seq_1_to_{jobs}) AS jobs;
"""
# Prints a command's run time, the part of it in which none of Slurm's programs ran, its own CPU time, and the memory of
# the largest process, which may be one of Slurm's.
TIMER = """
import contextlib, glob, os, pathlib, subprocess, sys, time
def has_child():
    for path in glob.glob(f"/proc/{pid}/task/*/children"):
        with contextlib.suppress(OSError):
            if pathlib.Path(path).read_text():
                return True
started = before = time.perf_counter()
pid, alone = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0
while not os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT | os.WNOHANG):
    time.sleep(0.002)
    now = time.perf_counter()
    alone, before = alone + (0 if has_child() else now - before), now
ticks = sum(map(int, open(f"/proc/{pid}/stat").read().split()[13:15]))
_pid, status, used = os.wait4(pid, 0)
print(before - started, alone, ticks / os.sysconf("SC_CLK_TCK"), used.ru_maxrss / 1024)
sys.exit(bool(status))
"""


def fill(host: Sandbox) -> None:
    host.run("for at in $(seq 0 19); do useradd --uid $((3000 + at)) user$at; done")
    first, slot = int(time.time()) - YEAR_SECONDS, YEAR_SECONDS * DGX.gpus // JOBS
    host.run("mariadb slurm_acct_db", stdin=FILL.format(first=first, slot=slot, gpus=DGX.gpus, jobs=JOBS).encode())
    host.run(f"cat >/var/lib/new; mv /var/lib/new {settings.DATABASE}", stdin=records(YEAR_HOURS))
    assert json.loads(host.run("gpunode usage --since 53w --json").stdout)["total"]["started_jobs"] == JOBS


def measure(host: Sandbox, options: str) -> bool:
    """The command sums one week while Slurm works on the next. So its CPU time is more than its time beyond Slurm."""
    runs, pythons = [], []
    for _repeat in range(REPEATS):
        runs.append(host.run(f"python3 - gpunode usage {options}", stdin=TIMER.encode()).stdout.split())
        pythons += medians(host, "python3 -c pass", user="root")
    whole, alone, cpu, mib = (statistics.median(map(float, column)) for column in zip(*runs, strict=True))
    python = statistics.median(pythons)
    print(f"gpunode usage {options} took {whole:.1f} s with its Slurm calls, and used {cpu:.2f} s of CPU time.")
    met = [
        report("Its time beyond Slurm's calls / python3 -c pass", f"{alone:.3f} / {python:.3f} s", alone / python, 30),
        report("Its memory / 100 MiB", f"{mib:.0f} / 100 MiB", mib / 100, 1),
    ]
    return all(met)


def main() -> int:
    with Sandbox.temporary(keep_bytecode=False) as host:
        DGX.lay_over(host)
        play(host, slurm_single_node_config=DGX.config, slurm_single_node_accounting=True).passed()
        fill(host)
        met = [measure(host, options) for options in ("--since 30d", "--since 53w --html")]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
