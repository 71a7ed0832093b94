"""Check an environment: two ranks train the example under each launcher, on a GPU if there is one."""

from __future__ import annotations

import socket

from .. import checks
from ..build.model import Packages, Proof
from ..checks import CheckResult
from ..hardware import gpus
from ..mpi import launchers
from ..mpi import proof as mpi_proof
from ..mpi.model import SlurmPlace
from ..system import check_records, managed
from . import verdict
from .model import Environment, Training


def train(wanted: Training, built: Packages, slurm: SlurmPlace) -> list[CheckResult]:
    mpi, library = mpi_proof.locate(wanted["mpi"], built)
    sites = [f"{built[layer]['path']}/site/" for layer in wanted["layers"]] + [f"{wanted['path']}/lib/"]
    command = [
        *("env", "OMP_NUM_THREADS=1", *([f"CUDA_PATH={wanted['cuda']}"] if wanted["cuda"] else [])),
        *(f"{wanted['path']}/bin/python", "-s", f"{built[wanted['layers'][0]]['path']}/examples/train.py"),
        *("--iterations=15", "--check", *([f"--data={wanted['data']}"] if wanted["data"] else [])),
    ]
    starters = launchers.starters(mpi, wanted["mpi"]["slurm_pmix"], slurm, launchers.TRAINING_SECONDS)

    def trial(launcher: str, device: str) -> list[CheckResult]:
        try:
            # Two ranks may share one GPU, which NCCL does not allow.
            done = starters[launcher]([*command, f"--device={device}", "--communicator=mpi"])
        except launchers.UnavailableError as error:
            return [mpi_proof.unavailable(launcher, error)]
        return verdict.judge(f"two ranks under {launcher}", done.ok, done.text, library, sites)

    by_launcher = {name: trial(name, "auto" if wanted["on_gpu"] else "cpu") for name in starters}
    results = [result for each in by_launcher.values() for result in each]
    if wanted["chainerx"]:
        results += trial("mpiexec", "native:0")
    # If CuPy found no usable GPU, its result already says so, and ChainerX would only fail.
    if wanted["chainerx"] == "cuda" and all(result["status"] == "passed" for result in by_launcher["mpiexec"]):
        results += trial("mpiexec", "cuda:0")
    return checks.distinct(results)


def prove(wanted: Environment, built: Packages, slurm: SlurmPlace, force: bool) -> Proof:
    paths = [built[layer]["path"] for layer in wanted["layers"]]
    fingerprint = managed.digest([wanted["path"], wanted["data"], wanted["mpi"], paths, gpus.state()])
    name, folder = f"proof-{wanted['layers'][0]}-env-{socket.gethostname()}", f"{wanted['mpi']['prefix']}/var"
    force = force or wanted["force_proof"]
    return {"checks": check_records.run_once(name, fingerprint, force, lambda: train(wanted, built, slurm), folder)}
