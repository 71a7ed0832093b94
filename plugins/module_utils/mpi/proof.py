"""Check an MPI: two ranks exchange and verify data, from C and from each Python, under each launcher."""

from __future__ import annotations

import os
import socket
import tempfile
from collections.abc import Callable, Mapping, Sequence

from .. import checks
from ..build.model import Packages, Proof
from ..checks import CheckResult
from ..errors import Refusal
from ..hardware import gpus
from ..system import check_records, files, managed, process
from . import launchers, recipes, verdict
from .model import MpiPlan, SlurmPlace

NO_PMIX = checks.not_provable(
    "srun, because this Slurm has no pmix plugin", "Install Slurm's PMIx support, or use mpiexec inside the job"
)


def locate(planned: MpiPlan, built: Packages) -> tuple[str, str]:
    """The MPI's folder, and the real path of the libmpi.so that its programs must load."""
    other = planned["other"]
    path = other["path"] if other else built[recipes.OPENMPI]["path"]
    return path, os.path.realpath(f"{other['libdir'] if other else path + '/lib'}/libmpi.so")


def programs(
    mpi: str, pythons: Sequence[str], sources: Mapping[str, str], folder: str, on_gpu: bool
) -> dict[str, list[str]]:
    for name, text in sources.items():
        files.write(f"{folder}/{name}", text.encode(), 0o644)
    compile_it = [f"{mpi}/bin/mpicc", f"{folder}/exchange.c", "-o", f"{folder}/exchange", "-ldl"]
    done = process.run(compile_it, launchers.SECONDS, env=launchers.environment())
    if not done.ok:
        raise Refusal(f"{mpi}/bin/mpicc cannot compile a program. Remove the cause and run again:\n{done.text}")
    commands = {"C": [f"{folder}/exchange"], **{python: [python, f"{folder}/exchange.py"] for python in pythons}}
    hidden = [] if on_gpu else ["env", "CUDA_VISIBLE_DEVICES="]
    return {name: [*hidden, *command] for name, command in commands.items()}


def unavailable(launcher: str, error: Exception) -> CheckResult:
    return checks.not_provable(f"{launcher}; the next run tries again", str(error), retry=True)


def exchange(
    starters: Mapping[str, Callable[[Sequence[str]], process.Outcome]],
    commands: Mapping[str, list[str]],
    library: str,
    on_gpu: bool = True,
) -> list[CheckResult]:
    """Run each command under each launcher. If `on_gpu` is false, untested GPU buffers are not reported."""
    results = []
    for launcher, start in starters.items():
        for language, command in commands.items():
            what = f"two ranks of {language} under {launcher}"
            try:
                done = start(command)
            except launchers.UnavailableError as error:
                results.append(unavailable(launcher, error))
                break
            no_gpu = verdict.judge(f"The test with {what}", done.ok, done.text, library)
            results.append(checks.passed(f"{what} sent and summed {'host' if no_gpu else 'host and GPU'} buffers"))
            results += verdict.speed(done.text)
            if no_gpu and on_gpu:
                results.append(checks.not_provable(f"GPU buffers, because {no_gpu[0]}", retry=no_gpu[1]))
    return checks.distinct([*results, checks.passed(f"every rank loaded {library}")])


def fingerprint(planned: MpiPlan, built: Packages, sources: dict[str, str], mpi: str) -> str:
    return managed.digest(
        [
            *(planned["other"], planned["slurm_pmix"], [python["python"] for python in planned["pythons"]]),
            *(sorted(package["path"] for package in built.values()), sources),
            files.read(f"{mpi}/etc/openmpi-mca-params.conf"),
            *gpus.state(),
        ]
    )


def prove(planned: MpiPlan, built: Packages, sources: dict[str, str], slurm: SlurmPlace, force: bool) -> Proof:
    mpi, library = locate(planned, built)
    if not os.path.exists(library):
        raise Refusal(f"No MPI for these variables is installed in {planned['prefix']}. Run playbooks/mpi.yml first.")
    state = f"{planned['prefix']}/var"

    def work() -> list[CheckResult]:
        starters = launchers.starters(mpi, planned["slurm_pmix"], slurm)
        os.makedirs(state, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=state, prefix="proof-") as folder:
            pythons = [python["python"] for python in planned["pythons"]]
            commands = programs(mpi, pythons, sources, folder, planned["cuda_aware"])
            found = exchange(starters, commands, library)
        return [*found, NO_PMIX] if planned["slurm_pmix"] is False else found

    # A prefix may be shared by many hosts.
    name, force = f"proof-mpi-{socket.gethostname()}", force or planned["force_proof"]
    return {"checks": check_records.run_once(name, fingerprint(planned, built, sources, mpi), force, work, state)}
