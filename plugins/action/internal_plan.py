# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Run a planner on the controller."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from importlib import import_module
from typing import Any

from ..plugin_utils import access, monitor, site
from ..plugin_utils.controller import ControllerAction
from ..plugin_utils.munge import plan as munge
from ..plugin_utils.munge import rotation
from ..plugin_utils.report import request
from ..plugin_utils.slurm import cluster, host, node


class ActionModule(ControllerAction):
    _VALID_ARGS = frozenset({"planner", "role", "inputs"})

    def planner(self, name: str) -> Callable[..., Mapping[str, object]]:
        planners: dict[str, Callable[..., Mapping[str, object]]] = {
            "container": site.container,
            "gpu_access": access.plan,
            "gpu_monitor": monitor.plan,
            "health_check": request.read,
            "munge": munge.plan,
            "key_rotation": rotation.plan,
            "site": site.plan,
            "slurm_cluster": cluster.plan,
            "slurm_host": host.plan,
            "slurm_node": partial(node.plan, read_file=self.read_file),
        }
        group, _dot, short_name = name.rpartition(".")
        if group:
            # Ansible compiles every import anew in each run, so a run loads a group only when a task names it.
            planners = import_module(f"..plugin_utils.planners.{group}", __package__).PLANNERS
        return planners[short_name]

    def work(self, options: dict[str, Any]) -> Mapping[str, object]:
        variables = {"variables": self.role_variables(options["role"])} if "role" in options else {}
        return self.planner(options["planner"])(**variables, **options.get("inputs", {}))
