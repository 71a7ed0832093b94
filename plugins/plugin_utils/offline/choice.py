"""Say whose downloads the chosen playbooks need."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ...module_utils import features, values
from ...module_utils.gpudirect import gdrcopy
from ...module_utils.ofed import request as ofed

PLAYBOOKS = ("site", "cluster", "container", "toolchain", *features.FEATURES, "none")


def plan(variables: Mapping[str, Any]) -> dict[str, Any]:
    """`recipes` are those of the hardware's roles, which follow from the variables alone."""
    given = [
        values.trimmed(name).removesuffix(".yml")
        for name in values.word_list("gpunode_playbooks", variables["playbooks"])
    ]
    chosen = features.names("gpunode_playbooks", given, PLAYBOOKS)
    asked, sources = [name for name in chosen if name in features.FEATURES], []
    own = values.word_list("gpunode_features", variables["features"])
    if "container" in chosen:
        asked += ["mpi", *(["chainermn"] if values.unset(variables["features"]) else own)]
    if {"site", "cluster"} & set(chosen):
        installer, release = ofed.installer(variables["installer"], []), gdrcopy.release(variables)
        asked += own
        sources = [*([installer.source] if installer else []), *([release[1]] if release else [])]
    roles = features.feature_roles(asked) + ["toolchain"] * ("toolchain" in chosen)
    return {"roles": roles, "plans": [f"__{role}_plan" for role in roles], "recipes": [{"sources": sources}]}
