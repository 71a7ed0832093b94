# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Take or release the lock that lets one run at a time change a host."""

from __future__ import annotations

import os
import time
from typing import Any

from ..module_utils.errors import Refusal
from ..module_utils.steps import lock
from ..plugin_utils.controller import ControllerAction


class ActionModule(ControllerAction):
    _requires_connection = True
    _VALID_ARGS = frozenset({"step", "options"})

    def work(self, options: dict[str, Any]) -> dict[str, Any]:
        if self._task.check_mode:
            return {}
        # Each task runs in a child process of ansible-playbook, so the parent process identifies the run.
        arguments = {**options.get("options", {}), "run": lock.describe_run(os.getppid())}
        result = self.call_step("internal_lock", options["step"], **arguments)
        if result.get("holder") and lock.has_ended(result["holder"]["run"]):
            result = self.call_step("internal_lock", "take", **arguments, ended=result["holder"]["run"])
        if result.get("holder"):
            since = time.strftime("%H:%M:%S", time.localtime(result["holder"]["since"]))
            raise Refusal(
                f"Another run has been changing this host since {since}: {result['holder']['run']['description']}. "
                "Run again when it has ended."
            )
        return result
