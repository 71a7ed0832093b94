"""Plan what site.yml does beside Slurm: the features that are asked for, and the roles that the hardware calls for."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from . import values

FEATURES = {"mpi": "openmpi_cuda", "chainermn": "chainermn_env", "tensorflow": "tf_source_build"}
HARDWARE = ("ofed", "nvidia_driver", "gpudirect")


def names(variable: str, given: object, choices: Sequence[str]) -> list[str]:
    return [values.choice(variable, name, choices) for name in values.word_list(variable, given)]


def feature_roles(asked: object) -> list[str]:
    """ChainerMN's role runs that of MPI itself."""
    listed = names("gpunode_features", asked, list(FEATURES))
    return [role for name, role in FEATURES.items() if name in listed and not (name == "mpi" and "chainermn" in listed)]


def against_driver(gpus: Mapping[str, Any], variables: Mapping[str, Any]) -> str | None:
    """A fault that no install cures is left to Slurm's role, which can go on with fewer GPUs."""
    if gpus["status"] == "no_gpu":
        return "the host has no NVIDIA GPU"
    if gpus["status"] not in ("ok", "no_driver", "version_mismatch"):
        return "a GPU does not answer"
    content = not values.unset(variables["gpu_count"]) and not values.flag(
        "nvidia_driver_install", variables["install"]
    )
    return (
        "slurm_single_node_gpu_count is set and nvidia_driver_install is not" if gpus["problem"] and content else None
    )


def hardware_roles(named: object) -> list[str] | None:
    """None leaves the choice to what is found."""
    word = values.trimmed(named).lower()
    if values.unset(named) or word == "auto":
        return None
    return [] if word in ("none", *values.NO) else names("gpunode_hardware", named, HARDWARE)


def site(variables: Mapping[str, Any], gpus: Mapping[str, Any], rdma: Mapping[str, Any]) -> dict[str, Any]:
    roles = hardware_roles(variables["hardware"])
    if roles is None:
        no_adapter = None if rdma["devices"] or rdma["without_driver"] else "the host has no RDMA adapter"
        no_driver = against_driver(gpus, variables)
        reasons = {"ofed": no_adapter, "nvidia_driver": no_driver, "gpudirect": no_driver or no_adapter}
    else:
        reasons = {role: None if role in roles else "gpunode_hardware leaves it out" for role in HARDWARE}
    return {
        "features": feature_roles(variables["features"]),
        "hardware": [role for role in HARDWARE if not reasons[role]],
        "skipped": [f"Skipping {role}, as {reason}" for role, reason in reasons.items() if reason],
    }


def container(asked: object) -> dict[str, list[str]]:
    """It always gets MPI."""
    return {"roles": feature_roles([*values.word_list("gpunode_features", asked), "mpi"])}
