"""Time MPI's collectives on a real GPU: ours, and conda-forge's Open MPI with and without UCC.

The first MPI must be a prebuilt one. Without our parameters, it is the baseline. Each Python needs CuPy.
"""

from __future__ import annotations

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path

HERE = Path(__file__).parent
SIZES = [8, 1 << 10, 1 << 16, 1 << 19, 1 << 20, 1 << 22, 1 << 26, 1 << 28]
LIMIT, LEAST_GAIN, GAIN_CELL = 1.25, 100, ("Allreduce", 1 << 26)
PLAIN = {
    "OMPI_MCA_mca_base_param_files": os.devnull,
    "OMPI_MCA_opal_common_ucx_tls": "any",
    "OMPI_MCA_opal_common_ucx_devices": "any",
    "UCC_CONFIG_FILE": "",
}
WITH_UCC = {**PLAIN, "OMPI_MCA_coll_ucc_enable": "1", "OMPI_MCA_coll_ucc_priority": "100", "UCC_TLS": "ucp,self"}
Cells = Mapping[tuple[str, int], float]


def run(mpi: str, program: Sequence[str], env: Mapping[str, str]) -> Cells:
    command = [f"{mpi}/bin/mpiexec", "--allow-run-as-root", "-n", "2", *program]
    shown = subprocess.check_output(command, env={**os.environ, **env}, text=True, timeout=600)
    rows = (line.split()[1:] for line in shown.splitlines() if line.startswith("cell "))
    return {(name, int(size)): float(seconds) for name, size, seconds in rows}


def compiled(mpi: str, folder: str, cuda: str) -> str:
    program = tempfile.mktemp(dir=folder)
    libraries = [f"-I{cuda}/include", f"-L{cuda}/lib64", f"-Wl,-rpath,{cuda}/lib64", "-lcudart"]
    subprocess.run([f"{mpi}/bin/mpicc", "-O2", HERE / "collective_ranks.c", "-o", program, *libraries], check=True)
    return program


def compare(title: str, runs: Sequence[tuple[str, Sequence[str], Mapping[str, str]]], rounds: int) -> bool:
    """The first two runs are the baselines. The runs alternate, and each cell is the median of the rounds."""
    times: dict[tuple[str, int], list[list[float]]] = defaultdict(lambda: [[] for _run in runs])
    for number, at in product(range(rounds), range(len(runs))):
        mpi, program, env = runs[at]
        for cell, seconds in run(mpi, program, env or ({} if number else {"CHECK_IN_PLACE": "1"})).items():
            times[cell][at].append(seconds)
    medians = {cell: list(map(statistics.median, each)) for cell, each in sorted(times.items())}
    print(f"\n{title}, in ms: without UCC, with UCC, and each of ours with its ratio to the better of the two")
    for (name, size), (plain, ucc, *ours) in medians.items():
        own = "".join(f"{1000 * each:11.4f}{each / min(plain, ucc):6.2f}" for each in ours)
        print(f"{name:<30}{size:>10}{1000 * plain:11.4f}{1000 * ucc:11.4f}{own}")
    if "host" in title:
        return True
    worst = max(max(ours) / min(plain, ucc) for plain, ucc, *ours in medians.values())
    print(f"Worst cell: {worst:.2f} (limit {LIMIT})")
    if GAIN_CELL not in medians:
        return worst <= LIMIT
    gain = medians[GAIN_CELL][0] / max(medians[GAIN_CELL][2:])
    print(f"Allreduce of 64 MiB: {gain:.0f} times as fast (least {LEAST_GAIN})")
    return worst <= LIMIT and gain >= LEAST_GAIN


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mpi", nargs=2, action="append", required=True, metavar=("FOLDER", "PYTHON"))
    parser.add_argument("--cuda", default="/usr/local/cuda")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--sizes", nargs="+", default=list(map(str, SIZES)), help="in bytes, in ascending order")
    parser.add_argument("--parts", nargs="+", default=["C", "mpi4py", "host"], choices=["C", "mpi4py", "host"])
    asked, met = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as folder:
        binaries = [compiled(mpi, folder, asked.cuda) for mpi, _python in asked.mpi]
        programs = {
            "C": [[each, "gpu", *asked.sizes] for each in binaries],
            "mpi4py": [[python, str(HERE / "collective_ranks.py"), *asked.sizes] for _mpi, python in asked.mpi],
            "host": [[each, "host", *asked.sizes[:-1]] for each in binaries],
        }
        for part in asked.parts:
            ours = [
                (mpi, program, dict[str, str]())
                for (mpi, _python), program in zip(asked.mpi, programs[part], strict=True)
            ]
            met.append(compare(part, [(*ours[0][:2], PLAIN), (*ours[0][:2], WITH_UCC), *ours], asked.rounds))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
