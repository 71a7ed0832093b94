"""Evaluate the output of the two ranks of the MPI test program."""

from __future__ import annotations

import re

from .. import checks
from ..checks import CheckResult
from ..errors import Fault

# Not tied to the start of a line: Open MPI ends its own messages with a NUL.
REPORT = re.compile(r"proof rank=(\d+) size=(\d+) host=(\w+) gpu=(\S+) library=(.*)$", re.MULTILINE)
SLOW = 20
# The states that mean no GPU is available: the reason to show, and whether it may be temporary.
NO_GPU = {
    "nodriver": ("the host has no NVIDIA driver library", False),
    "cuda34": ("the host has no NVIDIA driver library", False),
    "cuda100": ("no GPU is visible", False),
    "cuda2": ("the GPU's memory is taken", True),
    "cuda46": ("the GPU is taken", True),
}


def speed(output: str) -> list[CheckResult]:
    """A sum through main memory takes over a hundred times as long as a transfer. Its result is still right."""
    found = re.search(r"sum over transfer ([\d.]+)", output)
    if not found:
        return []
    if float(found[1]) <= SLOW:
        return [checks.passed(f"a sum of 32 MiB on the GPU takes at most {SLOW} times as long as a transfer")]
    slow = f"that large sums stay on the GPU: one took over {SLOW} times as long as a transfer"
    return [checks.not_provable(slow, "Use an MPI with UCC: run playbooks/mpi.yml with openmpi_cuda_method=prebuilt")]


def judge(what: str, ok: bool, output: str, library: str) -> tuple[str, bool] | None:
    """Raise a Fault if the test failed.

    Return None if GPU buffers were exchanged too, and otherwise the reason from NO_GPU and whether it may be temporary.
    """
    reports = REPORT.findall(output)
    if {size for _rank, size, *_rest in reports} == {"1"}:
        raise Fault(
            f"{what}: each task was rank 0 of 1, so the launcher and this MPI share no PMIx.",
            "Check that slurmd can load its pmix plugin (see its log), and restart it.",
        )
    if not ok and "plm_rsh_agent" in output:
        raise Fault(
            f"{what} failed: this mpiexec starts nothing on a host without ssh.",
            "Install an SSH client, or add the line 'plm = isolated' to its openmpi-mca-params.conf.",
        )
    if not ok or sorted(report[:2] for report in reports) != [("0", "2"), ("1", "2")]:
        raise Fault(f"{what} failed.", "Fix the error in the output below, and run again.", output[-4000:])
    for _rank, _size, host, gpu, loaded in reports:
        if loaded != library:
            raise Fault(f"{what} loaded {loaded}, not {library}.", "Remove that MPI from the program's search path.")
        if "wrong" in (host, gpu):
            raise Fault(
                f"{what}: data from {'host' if host == 'wrong' else 'GPU'} memory arrived damaged.",
                "Try another transport: set pml in openmpi_cuda_mca.",
            )
    states = {report[3] for report in reports} - {"ok", "peer"}
    if states - set(NO_GPU):
        codes = ", ".join(sorted(state.replace("cuda", "") for state in states - set(NO_GPU)))
        raise Fault(f"{what}: the CUDA driver gave error {codes}.", "Check that nvidia-smi works, or reboot.")
    return NO_GPU[min(states)] if states else None
