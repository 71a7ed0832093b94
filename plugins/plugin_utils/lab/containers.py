"""Plan the role containers: where Apptainer comes from, its command, and its AppArmor profile."""

from __future__ import annotations

from ...module_utils import values
from ...module_utils.build.model import Recipe
from ...module_utils.lab import containers
from ...module_utils.lab.model import ContainersFacts
from ...module_utils.summary import Summary
from ...module_utils.system import managed
from ...module_utils.system.model import SystemChanges
from ...module_utils.toolchain import binaries
from .. import shipped, templates

ROLE, PACKAGE = "containers", "apptainer"
# Apptainer must find its own helpers, such as squashfuse, whatever is on the user's PATH.
HELPERS = "echo 'binary path = @prefix@/env/bin:$PATH:/usr/sbin:/usr/bin' >>@prefix@/env/etc/apptainer/apptainer.conf"


class ContainersPlan(SystemChanges):
    recipes: list[Recipe]
    changes: list[str]
    summary: Summary


def recipe() -> Recipe:
    lock = shipped.toolchain_files()["lock"]
    binary = next(each for each in lock["binaries"] if each["tool"] == PACKAGE)
    made = binaries.recipe(PACKAGE, {"version": binary["version"], "files": binary["files"]}, lock)
    return {
        **made,
        "name": PACKAGE,
        "version": binary["version"],
        "system": "custom",
        "portable": True,
        "install": [*made["install"], HELPERS],
        "creates": ["bin/apptainer"],
        "test": ["@prefix@/bin/apptainer --version"],
    }


def plan(facts: ContainersFacts, remove: bool = False) -> ContainersPlan:
    """Keep an existing Apptainer. Otherwise install the distribution's package or, without one, conda-forge's."""
    is_needed = not (remove or facts["has_apptainer"])
    from_conda = is_needed and not facts["system_packages"]
    if from_conda and facts["machine"] != "x86_64":
        fix = f"the collection has Apptainer only for x86-64, and this is {facts['machine']}. Install Apptainer first."
        raise values.refuse("An entry of gpunode_features", ROLE, fix)
    folder = f"{facts['prefix']}/pkg/{PACKAGE}"
    wanted = {containers.COMMAND: templates.render(ROLE, "apptainer", folder=folder)} if from_conda else {}
    if from_conda and facts["restricts_namespaces"]:
        wanted[containers.PROFILE] = templates.render(ROLE, "apparmor-profile", folder=folder)
    pending = managed.plan_files(wanted, facts["files"], facts["folders"])
    pending["packages"] = facts["system_packages"] if is_needed else []
    origin = "conda-forge" if from_conda else "the distribution" if is_needed else "this host"
    is_new = from_conda and containers.COMMAND not in facts["files"]
    install = [f"Install Apptainer from conda-forge into {folder}"] if is_new else []
    example = "Next: srun --gpus=1 apptainer exec --nv IMAGE.sif nvidia-smi -L"
    return {
        **pending,
        "recipes": [recipe()] if from_conda else [],
        "changes": [*install, *managed.announce(pending)],
        "summary": Summary(found=[f"Apptainer is from {origin}"], notes=[], next=[example]),
    }
