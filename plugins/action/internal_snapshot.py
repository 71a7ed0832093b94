# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Capture a host, and keep its snapshot on the controller."""

from __future__ import annotations

from typing import Any

from ansible.utils.display import Display

from ..module_utils.hardware import roles
from ..plugin_utils import snapshots
from ..plugin_utils.controller import output_folder
from ..plugin_utils.gathering import GatheringAction


class ActionModule(GatheringAction):
    def work(self, options: dict[str, Any]) -> dict[str, Any]:
        parent = output_folder(snapshots.VARIABLE, self.variable(snapshots.VARIABLE), snapshots.USUAL)
        folder = snapshots.host_folder(parent, self.task_vars["inventory_hostname"])
        captured = self.gather("internal_snapshot", [*roles.ROLES, "munge", "slurm"])
        if captured.get("failed"):
            return captured
        if not self._task.check_mode:
            snapshots.write(folder, captured["files"], captured["links"])
            Display().display(f"The snapshot is in {folder}")
        return {"folder": str(folder)}
