"""Choose the hardware roles to run on a host."""

from __future__ import annotations

from collections.abc import Mapping

from .. import values
from .model import GpuInfo

ROLES = ("ofed", "nvidia_driver", "gpudirect")
CHECK_RECORDS = {"ofed": "proof-rdma", "nvidia_driver": "proof-driver", "gpudirect": "proof-gpudirect"}


def named(given: object) -> list[str] | None:
    """The roles that gpunode_hardware names, or None if they should be chosen from the detected hardware."""
    word = values.trimmed(given).lower()
    if values.unset(given) or word == "auto":
        return None
    return [] if word in ("none", *values.NO) else values.choices("gpunode_hardware", given, ROLES)


def why_skip_driver(gpus: GpuInfo, variables: Mapping[str, object]) -> str | None:
    """Why the role nvidia_driver is skipped, or None if it runs.

    A fault that installing a driver cannot fix is left to the Slurm role, which can continue with fewer GPUs.
    """
    if gpus["status"] == "no_gpu":
        return "the host has no NVIDIA GPU"
    if gpus["status"] not in ("ok", "no_driver", "version_mismatch"):
        return "a GPU does not answer"
    counted = not values.unset(variables.get("slurm_single_node_gpu_count"))
    if counted and not values.flag("nvidia_driver_install", variables.get("nvidia_driver_install")) and gpus["problem"]:
        return "slurm_single_node_gpu_count is set and nvidia_driver_install is not"
    return None


def reasons_to_skip(variables: Mapping[str, object], gpus: GpuInfo, has_adapter: bool) -> dict[str, str | None]:
    """For each role, why it does not run on this host, or None if it does."""
    roles = named(variables.get("gpunode_hardware"))
    if roles is not None:
        return {role: None if role in roles else "gpunode_hardware leaves it out" for role in ROLES}
    no_adapter, no_driver = None if has_adapter else "the host has no RDMA adapter", why_skip_driver(gpus, variables)
    return {"ofed": no_adapter, "nvidia_driver": no_driver, "gpudirect": no_driver or no_adapter}
