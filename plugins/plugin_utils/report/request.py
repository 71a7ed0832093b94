"""Turn the variables of `host_report` into a checked request."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ...module_utils import values
from ...module_utils.hardware import roles
from ...module_utils.slurm import selection
from .. import shipped, site
from . import rules
from .checks import CHECKS

ROLE = "host_report"


def read(given: Mapping[str, Any]) -> dict[str, Any]:
    areas = [*dict.fromkeys(check.partition(".")[0] for check in CHECKS), *CHECKS]
    hardware, count = roles.named(given["hardware"]), given["gpu_count"]
    return {
        **given,
        "required": values.choices(f"{ROLE}_require", given["required"], areas),
        "rules": rules.read(given["rules"]),
        "exclude_gpus": selection.read_exclusions(given["exclude_gpus"]),
        "local_users": values.user_names("slurm_cluster_local_users", given["local_users"]),
        "bandwidth": values.flag(f"{ROLE}_bandwidth", given["bandwidth"]),
        "pythons": values.word_list(f"{ROLE}_pythons", given["pythons"]),
        "mpi_pythons": values.word_list("openmpi_cuda_pythons", given["mpi_pythons"]),
        "features": [role for role in site.feature_roles(given["features"]) if role in shipped.role_checks()],
        "hardware": list(roles.ROLES) if hardware is None else hardware,
        "timeout": values.count("slurm_single_node_gpu_timeout", given["timeout"], 1),
        "gpu_count": None if values.unset(count) else values.count("slurm_single_node_gpu_count", count),
        "munge": values.flag("slurm_single_node_manage_munge", given["munge"]),
        "user_space_only": values.optional_flag("ofed_user_space_only", given["user_space_only"]),
    }
