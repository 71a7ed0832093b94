"""Compute the identity of each build, its number of parallel jobs and the disk space that it needs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from .. import values
from ..system.managed import digest
from .model import CheckedRecipe, Machine


class Build(NamedTuple):
    recipe: CheckedRecipe
    inputs: Mapping[str, object]
    home: str  # the folder that holds every build of the package
    needs: tuple[Build, ...]  # its direct and indirect dependencies, in dependency order

    @property
    def name(self) -> str:
        return self.recipe["name"]

    @property
    def title(self) -> str:
        return f"{self.name} {self.recipe['version']}"

    @property
    def identity(self) -> str:
        return digest(self.inputs)

    @property
    def folder_name(self) -> str:
        return f"{self.recipe['version']}-{self.identity[:16]}"

    @property
    def label(self) -> str:
        return f"{self.name}-{self.folder_name}"

    @property
    def path(self) -> str:
        return f"{self.home}/{self.folder_name}"

    @property
    def placeholders(self) -> dict[str, str]:
        return {"prefix": self.path, **{other.name: other.path for other in self.needs}}


def identify(recipes: Sequence[CheckedRecipe], machine: Machine, prefix: str) -> list[Build]:
    """Collect the inputs that are hashed into each build's identity.

    Changing this dictionary makes every user rebuild everything. A source counts by its checksum, not by its URL.
    """
    builds: dict[str, Build] = {}
    for recipe in recipes:
        direct = [builds[name] for name in recipe["depends"]]
        needs = {other.name: other for build in direct for other in (*build.needs, build)}
        inputs = {
            "name": recipe["name"],
            "version": recipe["version"],
            "steps": recipe["steps"],
            "env": recipe["env"],
            "inputs": recipe["inputs"],
            "sources": [[source["into"], source["digest"]] for source in recipe["sources"]],
            "patches": [digest(patch["text"]) for patch in recipe["patches"]],
            "depends": {build.name: build.identity for build in direct},
            "prefix": prefix,
            "system": machine["system"],
            "architecture": machine["architecture"],
            "cpu": None if recipe["portable"] else machine["cpu"],
            "compiler": machine["compilers"][recipe["env"].get("CC", "gcc")],
        }
        builds[recipe["name"]] = Build(recipe, inputs, f"{prefix}/pkg/{recipe['name']}", tuple(needs.values()))
    return list(builds.values())


def parallelism(cores: int, free_memory_mib: int, job_memory_mib: int) -> int:
    return max(1, min(cores, free_memory_mib // job_memory_mib))


def check_space(variable: str, folder: str, free_mib: int, needed_mib: int) -> None:
    if free_mib < needed_mib:
        fix = f"its disk has {free_mib} MiB free, and the build needs {needed_mib}. Make room, or name another folder."
        raise values.refuse(variable, folder, fix)


def space_needed(compiled: Sequence[Build], unpacked_mib: int) -> tuple[int, int]:
    """The MiB needed in the build folder, and in the prefix.

    Only one build tree exists at a time. An install is estimated at a quarter of its build tree.
    """
    sizes = [build.recipe["disk_mib"] for build in compiled]
    return max(sizes, default=0), sum(sizes) // 4 + unpacked_mib
