"""The few lines that a run of `openmpi_cuda` ends with."""

from __future__ import annotations

from ..build.model import Packages, Proof
from ..build.summary import module_hint, report
from . import recipes
from .model import MpiPlan


def lines(planned: MpiPlan, built: Packages, proof: Proof) -> list[str]:
    """`proof` is the result of the step `check_mpi`. In check mode it has no checks."""
    other = planned["other"]
    if other:
        aware = "is CUDA-aware and " if planned["cuda_aware"] else ""
        found = f"Open MPI {other['version']} in {other['path']} {aware}meets the request, so none is built"
        setup = f"export PATH={other['path']}/bin:$PATH"
    else:
        kind = f"for CUDA {planned['cuda']}" if planned["cuda"] else "for CUDA, from conda-forge's packages"
        found = f"Open MPI {kind if planned['cuda_aware'] else 'without CUDA'}{', with UCC' * planned['has_ucc']}"
        setup = f". {planned['prefix']}/env/{recipes.OPENMPI}.sh"
    launcher = "srun --mpi=pmix" if planned["slurm_pmix"] else "mpiexec"
    after = [f"Next: {setup}; {launcher} -n 2 PROGRAM"]
    after += [] if other else [module_hint(planned["prefix"], recipes.OPENMPI)]
    return [found, *report(built, proof, planned["notes"], after)]
