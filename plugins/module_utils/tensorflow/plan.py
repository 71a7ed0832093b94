"""The planners of the role tf_source_build: first the source tree, then the tools that it requires and the wheel."""

from __future__ import annotations

from .. import values, versions
from ..build.model import Packages, Proof
from ..build.summary import module_hint, report
from ..toolchain import plan as toolchain
from ..toolchain.model import BuildFiles
from . import recipe, releases, request, tools, tree
from .model import TensorFlowFacts, TensorFlowPlan
from .request import ROLE, Request

# Estimates, in MiB: Bazel's output without and with CUDA, and the memory of Bazel itself.
DISK_MIB, CUDA_DISK_MIB, BAZEL_MEMORY_MIB = 20 * 1024, 40 * 1024, 2048


def read_request(variables: values.Variables, host: TensorFlowFacts) -> Request:
    asked = request.read(variables)
    if asked.source or not values.unset(variables.get("version")):
        return asked
    gpus = [] if asked.cuda is False else asked.capabilities or host["capabilities"]
    return asked._replace(version=releases.default(host["built_version"], gpus))


def begin(asked: Request, host: TensorFlowFacts, files: BuildFiles) -> toolchain.Toolchain:
    chain = toolchain.Toolchain(f"{ROLE}_tools", asked.tools, host["toolchain"], files["toolchain"])
    chain.take("patch")
    return chain


def source(variables: values.Variables, host: TensorFlowFacts, files: BuildFiles) -> dict[str, object]:
    asked = read_request(variables, host)
    chain = begin(asked, host, files)
    own = tree.recipe(asked, files["own"]["folder"], chain.tools)
    return {"recipes": [*chain.recipes, own], "name": own["name"], "facts": tree.FACTS, "given": bool(asked.source)}


def obstacles(asked: Request, version: str, on_gpu: bool, host: TensorFlowFacts) -> list[str]:
    """The reasons why this host cannot compile TensorFlow. They are ignored if the wheel is already built or cached."""
    disk = asked.min_disk_mib if asked.min_disk_mib is not None else CUDA_DISK_MIB if on_gpu else DISK_MIB
    memory, found = asked.job_memory_mib + BAZEL_MEMORY_MIB, []
    if asked.slurm is not None:
        found += (
            [values.refuse(f"{ROLE}_slurm", asked.slurm or True, host["slurm_fault"])] if host["slurm_fault"] else []
        )
    elif host["memory_mib"] < memory:
        cause = f"with Bazel, one job takes {memory} MiB, and the host has {host['memory_mib']}."
        found.append(
            values.refuse(f"{ROLE}_job_memory", asked.job_memory_mib, f"{cause} Use a larger host, or lower it.")
        )
    if host["output_fault"] or host["output_room_mib"] < disk:
        fix = host["output_fault"] or (
            f"it has room for {host['output_room_mib']} MiB, and Bazel needs {disk} ({ROLE}_min_disk). "
            "Make room, or name a folder on another local disk."
        )
        found.append(values.refuse(f"{ROLE}_output_dir", host["folders"]["output_dir"], fix))
    if versions.within(version, ">=2.21") and not host["has_xxd"]:
        fix = "its build needs /usr/bin/xxd. Have that installed, or use 2.20."
        found.append(values.refuse(f"{ROLE}_version", version, fix))
    return list(map(str, found))


def plan(variables: values.Variables, host: TensorFlowFacts, files: BuildFiles, facts: str) -> TensorFlowPlan:
    """`facts` is the file that tree.GATHER extracted from the source tree, and is empty until the tree is unpacked."""
    asked = read_request(variables, host)
    said = tree.expected(asked.version) if not facts else tree.read(asked, facts)
    chain = begin(asked, host, files)
    chosen = tools.choose(asked, said, host, chain)
    wheel = recipe.recipe(asked, said, chosen, host, files["own"])
    device = f"CUDA {chosen.cuda}, cuDNN {chosen.cudnn}, compute capability {', '.join(chosen.capabilities)}"
    extra = "[and-cuda]" if chosen.capabilities and said.hermetic_cuda else ""
    return {
        "name": asked.name,
        "title": f"TensorFlow {said.version} for {device if chosen.capabilities else 'the CPU'}",
        "toolchain": chain.planned(asked.name, asked.force_proof),
        "recipes": [*chain.recipes, wheel],
        "obstacles": obstacles(asked, said.version, bool(chosen.capabilities), host),
        "output_dir": host["folders"]["output_dir"],
        "offline": {
            "architecture": host["toolchain"]["architecture"],
            "glibc": host["toolchain"]["glibc"],
            "requirement": f"tensorflow{extra}=={versions.series(said.version)}.*",
            "python": versions.series(chosen.tools["python"]["version"]),
            "constraints": wheel["files"][releases.CONSTRAINTS],
            "has_wheelhouse": bool(host["folders"]["wheelhouse"]),
        },
        "install": {
            "package": asked.name,
            "prefix": host["toolchain"]["prefix"],
            "python": chosen.tools["python"],
            "how": asked.install,
            "path": host["folders"]["path"],
            "wheelhouse": host["folders"]["wheelhouse"],
            "extra": extra,
            "on_gpu": bool(chosen.capabilities),
            "has_gpu": host["has_gpu"],
            "force_proof": asked.force_proof,
        },
    }


def summary(planned: TensorFlowPlan, built: Packages, proof: Proof) -> list[str]:
    name, prefix = planned["name"], planned["install"]["prefix"]
    python = "python" if planned["install"]["how"] == "venv" else proof.get("python")
    after = [
        f"Next: . {prefix}/env/{name}.sh; {python} -c 'import tensorflow'",
        module_hint(prefix, name),
    ]
    output = f"{planned['output_dir']} shortens the next build, and may be deleted"
    notes = [output] * (built[name]["state"] == "built")
    return [planned["title"], *toolchain.kept(planned["toolchain"]), *report(built, proof, notes, after)]
