# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Capture a host, and keep its snapshot on the controller."""

from __future__ import annotations

from typing import Any

from ansible.utils.display import Display

from ..plugin_utils import snapshots
from ..plugin_utils.controller import ControllerAction, output_folder


class ActionModule(ControllerAction):
    _requires_connection = True

    def work(self, options: dict[str, Any]) -> dict[str, Any]:
        folder = output_folder(snapshots.VARIABLE, self.variable(snapshots.VARIABLE), snapshots.USUAL)
        folder /= self.task_vars["inventory_hostname"].replace("/", "_")
        try:
            captured: dict[str, Any] = self._execute_module("gpunode.hpc.snapshot", options, task_vars=self.task_vars)
        finally:
            self._remove_tmp_path(self._connection._shell.tmpdir)
        if captured.get("failed"):
            return captured
        if not self._task.check_mode:
            snapshots.write(folder, captured["files"], captured["links"])
            Display().display(f"The snapshot is in {folder}")
        return {"folder": str(folder)}
