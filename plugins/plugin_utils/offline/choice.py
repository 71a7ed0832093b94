"""List the roles and the files that offline.yml must download for the chosen playbooks."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ...module_utils import values
from ...module_utils.ofed import request as ofed
from .. import shipped, site
from ..gpudirect import gdrcopy
from ..slurm import source as slurm

PLAYBOOKS = ("site", "cluster", "container", "toolchain", "upgrade_slurm", *shipped.features(), "none")


def plan(variables: Mapping[str, Any]) -> dict[str, Any]:
    """`roles` must each be planned on a host. `recipes` has the hardware roles' downloads, which need no host facts."""
    given = [
        values.trimmed(name).removesuffix(".yml")
        for name in values.word_list("gpunode_playbooks", variables["playbooks"])
    ]
    chosen = values.choices("gpunode_playbooks", given, PLAYBOOKS)
    asked, sources = [name for name in chosen if name in shipped.features()], []
    own = values.word_list("gpunode_features", variables["features"])
    if "container" in chosen:
        asked += ["mpi", *(["chainermn"] if values.unset(variables["features"]) else own)]
    if {"site", "cluster"} & set(chosen):
        installer, release = ofed.installer(variables["installer"], []), gdrcopy.release(variables)
        asked += own
        sources = [*([installer.source] if installer else []), *([release[1]] if release else [])]
    if {"site", "cluster", "upgrade_slurm"} & set(chosen):
        sources += slurm.downloads(variables["slurm"], variables["distribution"], "upgrade_slurm" in chosen)
    roles = site.feature_roles(asked) + ["toolchain"] * ("toolchain" in chosen)
    # Only the roles that download files have plan_first.yml.
    roles = [role for role in roles if (shipped.ROLES / role / "tasks/plan_first.yml").exists()]
    return {"roles": roles, "plans": [f"{role}_plan" for role in roles], "recipes": [{"sources": sources}]}
