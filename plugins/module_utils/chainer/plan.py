"""The planner of the role chainermn_env: the profile, the layers to build, and the packages that conflict with them."""

from __future__ import annotations

import re
from collections.abc import Sequence

from .. import values
from ..build.model import Packages, Proof
from ..build.summary import module_hint, report
from ..mpi import recipes as mpi_recipes
from ..mpi.model import MpiPlan
from ..toolchain.model import BuildFiles
from ..toolchain.plan import Toolchain
from . import chainerx, profiles, request
from .model import ChainerFacts, ChainerPlan
from .recipes import Layers
from .request import ROLE

# If the environment has these projects, they would shadow the locked versions, so they are moved aside. Its other
# packages stay, and come before the layers on Python's path.
LOCKED = r"chainer|chainerx|chainermn|onnx_chainer|numpy|mpi4py"
CUPY = r"cupy|cupyx|cupy_backends|cupy[_-](?:cuda|rocm)[\w-]*?|nvidia_nccl_cu\d+"


def entries_of(entries: Sequence[str], projects: str) -> list[str]:
    return [entry for entry in entries if re.fullmatch(rf"(?:{projects})(?:\.libs|-\d.*-info)?", entry, re.IGNORECASE)]


def conflicts(host: ChainerFacts, on_gpu: bool) -> list[str]:
    entries, projects = host["entries"], f"{LOCKED}|{CUPY}" if on_gpu else LOCKED
    for entry in entries:
        if re.fullmatch(rf"(?:__editable__\.)?(?:{projects})(?:-\d.*)?\.(?:egg|egg-link|pth)", entry, re.IGNORECASE):
            fix = f"it has {entry}, an editable or egg install that the role cannot set aside. Remove it with pip."
            raise values.refuse(f"{ROLE}_path", host["path"], fix)
    cupies = [entry for entry in entries_of(entries, CUPY) if re.fullmatch(r"cupy.*-info", entry)]
    if len(cupies) > 1 and not on_gpu:
        fix = f"it has {' and '.join(cupies)}, which overwrite each other. Remove both with pip, or use a GPU profile."
        raise values.refuse(f"{ROLE}_path", host["path"], fix)
    return entries_of(entries, projects)


def plan(variables: values.Variables, host: ChainerFacts, mpi: MpiPlan, files: BuildFiles) -> ChainerPlan:
    """`mpi` is the plan of openmpi_cuda, which has no recipes until this run has installed the CUDA toolkit."""
    asked = request.read(variables)
    if not mpi["recipes"]:
        return {"recipes": [], "changes": []}
    profile, layers = profiles.choose(asked.profile, host), Layers(host, files["own"])
    on_gpu = profile is not profiles.CPU
    cuda, tools = host["toolkit"] if on_gpu else None, host["toolchain"] if asked.chainerx else None
    below = [layers.chainer(), *([layers.cupy(profile, cuda)] if cuda else [])]
    chain = Toolchain(f"{ROLE}_tools", asked.tools, tools, files["toolchain"]) if tools else None
    below += [chainerx.recipe(asked, layers, chain)] if chain else []
    # Later layers come first on Python's path: ChainerX's package hides the empty one that Chainer brings.
    order = [layer["name"] for layer in reversed(below)]
    top = layers.environment(asked.name, host["path"], order, mpi["other"], cuda)
    aside = conflicts(host, on_gpu)
    ours = [name for name in aside if not (host["own_mpi4py"] and name.startswith("mpi4py"))]
    notes = ["The host has no GPU and no complete CUDA toolkit"] if asked.profile == "auto" and not on_gpu else []
    return {
        "recipes": [*mpi["recipes"], *(chain.recipes if chain else []), *below, top],
        "toolchain": chain.planned(asked.name, asked.force_proof) if chain else None,
        "changes": [f"Set aside {', '.join(ours)} in {host['path']}"] if ours else [],
        "environment": {
            "path": host["path"],
            "python": layers.python,
            "layers": [asked.name, *order],
            "conflicts": aside,
            "wheel": mpi_recipes.mpi4py_name(host["python"]),
            "on_gpu": on_gpu,
            "chainerx": asked.chainerx,
            "data": host["data"],
            "force_proof": asked.force_proof,
            "cuda": cuda["home"] if cuda else None,
            "mpi": {"other": mpi["other"], "prefix": mpi["prefix"], "slurm_pmix": mpi["slurm_pmix"]},
        },
        "title": f"Chainer for Python 3.{layers.minor} in {host['path']}, with the profile {profile.name}",
        "notes": notes,
    }


def summary(planned: ChainerPlan, built: Packages, proof: Proof) -> list[str]:
    environment = planned["environment"]
    name, prefix = environment["layers"][0], environment["mpi"]["prefix"]
    after = [
        f"Next: . {prefix}/env/{name}.sh; mpiexec -n 2 python $CHAINERMN_EXAMPLES/train.py",
        module_hint(prefix, name),
    ]
    moved = [f"The packages that were replaced are now in {proof['set_aside']}"] if proof.get("set_aside") else []
    layers = {layer: built[layer] for layer in reversed(environment["layers"])}
    return [planned["title"], *report(layers, proof, [*planned["notes"], *moved], after)]
