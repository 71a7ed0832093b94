"""How long playbooks/mpi.yml takes to build, to install from its artifacts, and to change nothing.

It runs on this machine, in PREFIX, which must not exist and is left installed. Further arguments go to Ansible.
"""

from __future__ import annotations

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import ping_playbook

ROOT = Path(__file__).parents[1]
REPEATS = 3


def timed(playbook: str, expected: str, *arguments: str) -> float:
    started = time.monotonic()
    command = [str(ROOT / ".venv/bin/ansible-playbook"), playbook, *arguments]
    done = subprocess.run(command, cwd=ROOT, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    if done.returncode or expected not in " ".join(done.stdout.split()):
        raise SystemExit(f"{playbook} did not say '{expected}':\n{done.stdout}{done.stderr}")
    return time.monotonic() - started


def main(prefix: str, *arguments: str) -> int:
    if Path(prefix).exists():
        raise SystemExit(f"{prefix} exists; name a new folder.")
    subprocess.run([ROOT / "bin/setup", "--syntax-check"], check=True, stdout=subprocess.DEVNULL)
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "ping.yml").write_text(ping_playbook("localhost"))
        given = [*arguments, "-e", f"gpunode_prefix={prefix} gpunode_build_cache={scratch}/cache"]
        build = timed("playbooks/mpi.yml", "built in", *given)
        shutil.rmtree(prefix)
        cached = timed("playbooks/mpi.yml", "installed from the artifact cache", *given)
        rounds = [
            (timed(f"{scratch}/ping.yml", "ok=1"), timed("playbooks/mpi.yml", "changed=0", *given))
            for _round in range(REPEATS)
        ]
    ping, again = map(statistics.median, zip(*rounds, strict=True))
    print(f"Build / install from artifacts   {build:7.1f} s /{cached:5.1f} s = {build / cached:5.1f}   (at least 20)")
    print(f"Nothing to change / one ping task{again:7.1f} s /{ping:5.1f} s = {again / ping:5.1f}   (at most 12)")
    return 0 if build >= 20 * cached and again <= 12 * ping else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if sys.argv[1:] else __doc__)
