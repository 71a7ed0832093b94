"""Plan which roles a playbook runs beside Slurm."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TypedDict

from ..module_utils import values
from . import shipped


class SitePlan(TypedDict):
    hardware: list[str]
    features: list[str]
    notes: list[str]


def feature_roles(asked: object) -> list[str]:
    """Return the roles of the features. MPI is omitted if ChainerMN is listed, because that role runs it itself."""
    known = shipped.features()
    listed = values.choices("gpunode_features", asked, list(known))
    return [role for name, role in known.items() if name in listed and not (name == "mpi" and "chainermn" in listed)]


def plan(
    hardware: Mapping[str, str | None], features: object, tags: Sequence[str] = (), variables_set: Sequence[str] = ()
) -> SitePlan:
    """Choose the roles. `hardware` maps each hardware role to a reason to skip it.

    A feature is also enabled by its tag, and by its main variable if `variables_set` has that.
    """
    named = [*tags, *(name.partition("_")[0] for name in variables_set)]
    tagged = [tag for tag in named if tag in shipped.features()]
    return SitePlan(
        hardware=[role for role, reason in hardware.items() if not reason],
        features=list(dict.fromkeys([*feature_roles(features), *feature_roles(tagged)])),
        notes=[f"Skipping {role}, because {reason}" for role, reason in hardware.items() if reason],
    )


def container(asked: object) -> dict[str, list[str]]:
    """Choose the roles for container.yml. MPI is always included, and the role containers never is."""
    roles = feature_roles([*values.word_list("gpunode_features", asked), "mpi"])
    return {"roles": [role for role in roles if role != "containers"]}


def uninstall() -> dict[str, list[str]]:
    """Return the roles that have an uninstall. Slurm comes first, because it refuses while jobs run."""
    roles = sorted(path.parts[-3] for path in shipped.ROLES.glob("*/tasks/uninstall.yml"))
    return {"roles": sorted(roles, key=lambda role: role != "slurm_single_node")}
