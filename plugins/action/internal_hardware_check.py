# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Run a hardware role's check, unless the same configuration has already passed it."""

from __future__ import annotations

from typing import Any

from ansible.utils.display import Display

from ..module_utils.system import check_records
from ..plugin_utils.controller import ControllerAction


class ActionModule(ControllerAction):
    _requires_connection = True
    _VALID_ARGS = frozenset({"role", "wanted", "force", "record"})

    def work(self, options: dict[str, Any]) -> dict[str, Any]:
        wanted = options["wanted"]
        for warning in wanted["warnings"]:
            Display().warning(warning)
        if self._task.check_mode:
            return {"skipped": True}
        force = options["force"] or wanted["force"]
        earlier = None if force else check_records.recorded(options["record"], wanted["fingerprint"])
        if earlier is not None:
            return {"checks": earlier}
        return self.call_module("internal_hardware_check", {"role": options["role"], "wanted": wanted})
