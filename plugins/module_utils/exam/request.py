"""Turn the variables of `host_report` into a checked request."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .. import features, values
from ..slurm.settings import optional_count
from .findings import CHECKS

ROLE = "host_report"
# The check that a role's own proof answers, and the playbook that mends it.
PROOFS = {
    "openmpi_cuda": ("mpi.exchange", "mpi"),
    "chainermn_env": ("chainermn.training", "chainermn"),
    "tf_source_build": ("tensorflow.product", "tensorflow"),
}


def read(given: Mapping[str, Any]) -> dict[str, Any]:
    areas = [*dict.fromkeys(check.partition(".")[0] for check in CHECKS), *CHECKS]
    hardware = features.hardware_roles(given["hardware"])
    return {
        **given,
        "required": features.names(f"{ROLE}_require", given["required"], areas),
        "bandwidth": values.flag(f"{ROLE}_bandwidth", given["bandwidth"]),
        "pythons": values.word_list(f"{ROLE}_pythons", given["pythons"]),
        "mpi_pythons": values.word_list("openmpi_cuda_pythons", given["mpi_pythons"]),
        "features": features.feature_roles(given["features"]),
        "hardware": list(features.HARDWARE) if hardware is None else hardware,
        "timeout": values.count("slurm_single_node_gpu_timeout", given["timeout"], 1),
        "gpu_count": optional_count(given, "gpu_count"),
        "munge": values.flag("slurm_single_node_manage_munge", given["munge"]),
        "user_space_only": values.optional_flag("ofed_user_space_only", given["user_space_only"]),
    }
