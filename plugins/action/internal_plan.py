# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Run a planner on the controller."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..plugin_utils import by_name
from ..plugin_utils.controller import ControllerAction

# Each task runs in a new process, and Ansible keeps no bytecode. Planners that are loaded here are compiled only once.
for planner in (
    "site.plan",
    "command.plan",
    "munge.plan.plan",
    "slurm.node.plan",
    "slurm.cluster.plan",
    "slurm.host.plan",
    "monitor.plan",
    "logins.plan",
    "access.plan",
    "backup.timer.plan",
    "backup.settings.store",
):
    by_name.find(planner)


class ActionModule(ControllerAction):
    _VALID_ARGS = frozenset({"planner", "role", "inputs"})

    def work(self, options: dict[str, Any]) -> Mapping[str, object]:
        variables = {"variables": self.role_variables(options["role"])} if "role" in options else {}
        return self.call(options["planner"], {**variables, **options.get("inputs", {})})
