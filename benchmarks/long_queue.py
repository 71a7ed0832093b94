"""Time gpunode status and gpunode job with 10,000 waiting jobs, a year of records, and a log of 10 GB."""

from __future__ import annotations

import json
import statistics
import sys

from gpu_use import YEAR_HOURS, medians, records, report
from hosts import Sandbox, jobs
from hosts.base import wait_for
from hosts.playbook import play
from hosts.servers import DGX

from plugins.module_utils.app.monitor import settings

JOBS, REPEATS, YEAR_JOBS = 10000, 9, 200000
# Runs the installed command, and prints its peak memory and the time that it has waited for Slurm's programs.
MEASURE = """
import atexit, os, re, resource, runpy, sys, time
folder = re.search(r"/usr/local/lib/gpunode/[^/ ]+", open("/usr/local/bin/gpunode").read())[0]
sys.path.insert(0, folder)
from gpunode.system import process
run, waited = process.run, []
def timed(*arguments, **options):
    started = time.perf_counter()
    outcome = run(*arguments, **options)
    waited.append(time.perf_counter() - started)
    return outcome
process.run = timed
atexit.register(lambda: print(sum(waited), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, file=sys.stderr))
runpy.run_path(folder, run_name="__main__")
"""
TIMER = """
import subprocess, sys, time
started = time.perf_counter()
done = subprocess.run(["python3", "-I", "-S", "/tmp/measure.py", *sys.argv[1:]], capture_output=True, check=True)
print(time.perf_counter() - started, done.stderr.decode())
"""
# Copies the one recorded job to a year's worth of others.
YEAR_OF_JOBS = f"""
import json
job = json.loads(open("/var/lib/gpunode/jobs/0.jsonl").read().split("\\n")[-1])
for file in range(100, 100 + {YEAR_JOBS} // 1000):
    ids = range(file * 1000, file * 1000 + 1000)
    lines = (json.dumps({{**job, "id": at, "label": str(at), "user": f"user{{at % 20}}"}}) for at in ids)
    open(f"/var/lib/gpunode/jobs/{{file}}.jsonl", "w").write("\\n".join(lines))
"""


def measure(host: Sandbox, words: str) -> tuple[float, float]:
    """The median seconds of the command without its calls to Slurm, and its peak memory in MiB."""
    shown = host.run(f"for i in $(seq {REPEATS}); do python3 /tmp/timer.py {words}; done", user="alice").stdout
    runs = [list(map(float, line.split())) for line in shown.splitlines() if line]
    return statistics.median(whole - slurm for whole, slurm, _kib in runs), max(kib for *_times, kib in runs) / 1024


def main() -> int:
    with Sandbox.temporary() as host:
        DGX.lay_over(host)
        play(host, slurm_single_node_config={**DGX.config, "MaxJobCount": 2 * JOBS}).passed()
        host.run("rm /usr/local/lib/python3*/dist-packages/zip_bytecode.pth")
        host.write("/tmp/measure.py", MEASURE)
        host.write("/tmp/timer.py", TIMER)
        failing = "sbatch --parsable --wait --wrap 'truncate --size={} /dev/stdout; seq 99999 >>/dev/stdout; exit 1'"
        small, large = (
            host.run(failing.format(size), user="alice", check=False).stdout.strip() for size in (0, "10GB")
        )
        wait_for(lambda: host.run("cat /var/lib/gpunode/jobs/0.jsonl", check=False).stdout, 60, "a recorded job")
        host.run("python3", stdin=YEAR_OF_JOBS.encode())
        host.run(f"cat >/var/lib/new; mv /var/lib/new {settings.DATABASE}", stdin=records(YEAR_HOURS))
        jobs.submit(host, "--gpus=1 --time=600", DGX.gpus)
        requests = "--gpus=$((i % 4 + 1)) --time=$((i % 50 + 10)) --job-name=run$i"
        last = jobs.submit(host, requests, JOBS)[-1]
        assert json.loads(host.run(f"gpunode job {last} --json", user="alice").stdout)["cause"] == "gpus"
        (python,) = medians(host, "python3 -c pass")
        asked = ("status", "status --json", f"job {last}", "job", f"job {small}", f"job {large}", "job 150000")
        measured = {words: measure(host, words) for words in asked}
    met = [
        report(
            f"{words}, less its Slurm calls / python3 -c pass", f"{seconds:.3f} s, {mib:.0f} MiB", seconds / python, 30
        )
        and mib < 100
        for words, (seconds, mib) in measured.items()
    ]
    (large_seconds, _mib), (small_seconds, _mib) = measured[f"job {large}"], measured[f"job {small}"]
    met.append(report("job with a log of 10 GB / with a small log", "", large_seconds / small_seconds, 1.2))
    print(f"python3 -c pass took {python:.4f} s.")
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
