"""Scan a million files as the background scan does, and measure its memory and its effect on a job.

The optional argument is a folder on the disk to try.
"""

from __future__ import annotations

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FILES, ROUNDS, ROUND_SECONDS = 1_000_000, 5, 2
MOST_MIB, MOST_CORE, LEAST_SPEED = 100, 0.15, 0.85
# The scan runs without its low priority here, as it effectively does when jobs are in another cgroup.
SCAN = """import sys
from plugins.module_utils.app.commands import disk_care
print(sum(use.files for use in disk_care.scan.count(sys.argv[1], disk_care.scan.REST).values()))
"""


def fill(folder: Path) -> None:
    """Half of the files are in one folder, as in a data set of images."""
    for number in range(FILES):
        parent = folder / str(max(0, number - FILES // 2) // 1000)
        if not number % 1000:
            parent.mkdir(exist_ok=True)
        os.mknod(parent / f"image-{number}.jpg")


def start_scan(folder: str) -> subprocess.Popen[str]:
    root = Path(__file__).parents[1]
    return subprocess.Popen([sys.executable, "-c", SCAN, folder], cwd=root, stdout=subprocess.PIPE, text=True)


def job_speed() -> float:
    """The median number of steps that a busy loop takes in a round."""
    counts = []
    for _round in range(ROUNDS):
        end, count = time.monotonic() + ROUND_SECONDS, 0
        while time.monotonic() < end:
            count += 1
        counts.append(count)
    return statistics.median(counts)


def main() -> int:
    with tempfile.TemporaryDirectory(dir=sys.argv[1] if sys.argv[1:] else "/var/tmp") as folder:
        fill(Path(folder))
        os.sync()
        # The job and the scan must compete for one core.
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        alone, began, scan = job_speed(), time.monotonic(), start_scan(folder)
        kept = job_speed() / alone
        assert scan.stdout
        counted, used, seconds = int(scan.stdout.read()), os.wait4(scan.pid, 0)[2], time.monotonic() - began
    mib, core = used.ru_maxrss / 1024, (used.ru_utime + used.ru_stime) / seconds
    print(f"Counted {counted} files and folders in {seconds:.0f} s, with {mib:.0f} MiB of memory (at most {MOST_MIB})")
    print(f"The scan took {core:.1%} of a core (at most {MOST_CORE:.0%})")
    print(f"A job on the same core kept {kept:.1%} of its speed (at least {LEAST_SPEED:.0%})")
    return 0 if counted >= FILES and mib <= MOST_MIB and core <= MOST_CORE and kept >= LEAST_SPEED else 1


if __name__ == "__main__":
    sys.exit(main())
