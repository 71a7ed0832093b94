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
    _VALID_ARGS = frozenset({"step", "options"})

    def work(self, options: dict[str, Any]) -> dict[str, Any]:
        return self.check(**options["options"])

    def check(self, role: str, wanted: dict[str, Any], force: bool, record: dict[str, list[str]]) -> dict[str, Any]:
        for warning in wanted["warnings"]:
            Display().warning(warning)
        if self._task.check_mode:
            return {"skipped": True}
        earlier = None if force or wanted["force"] else check_records.recorded(record, wanted["fingerprint"])
        if earlier is not None:
            return {"checks": earlier}
        return self.call_step("internal_hardware_check", "check", role=role, wanted=wanted)
