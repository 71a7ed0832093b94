"""How fast the role's MPI moves GPU memory, compared with a bare CUDA IPC copy and with staging through the host."""

from __future__ import annotations

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path


def two_ranks(mpiexec: str, python: str, *ways: str) -> tuple[dict[str, float], str]:
    options = ["--allow-run-as-root", "-n", "2", "--mca", "pml_base_verbose", "10"]
    program = [python, str(Path(__file__).with_name("transfer_ranks.py")), *ways]
    done = subprocess.run([mpiexec, *options, *program], capture_output=True, text=True, check=False, timeout=300)
    rates = re.search(r"rates (.*)", done.stdout)
    if done.returncode or not rates:
        raise SystemExit(f"{mpiexec} failed:\n{done.stdout}{done.stderr}")
    layer = re.search(r"select: component (\w+) selected", done.stderr)
    return json.loads(rates[1]), layer[1] if layer else "unknown"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mpiexec", help="the mpiexec that the role built")
    parser.add_argument("python", help="a Python with CuPy and the role's mpi4py")
    parser.add_argument("other_mpiexec", help="the distribution's mpiexec")
    parser.add_argument("other_python", help="a Python with CuPy and an mpi4py for the distribution's MPI")
    options = parser.parse_args()
    ways = ("bare_in_flight", "in_flight", "bare_one_by_one", "one_by_one")
    ours, layer = two_ranks(options.mpiexec, options.python, *ways)
    print("Staging through the host, which takes a while", file=sys.stderr)
    staged = two_ranks(options.other_mpiexec, options.other_python, "staged")[0]["staged"]
    print(f"64 MiB messages through pml {layer}; staging through the host gives {staged:.1f} GB/s")
    for way, what in (("in_flight", "32 in flight"), ("one_by_one", "One by one")):
        rate, bare = ours[way], ours[f"bare_{way}"]
        print(f"{what:<13}{rate:5.0f} GB/s = {rate / staged:3.0f} times staging, {rate / bare:.0%} of a bare IPC copy")
    print("Limits for 32 in flight: at least 50 times, and 70%")
    return 0 if ours["in_flight"] >= max(50 * staged, 0.7 * ours["bare_in_flight"]) else 1


if __name__ == "__main__":
    sys.exit(main())
