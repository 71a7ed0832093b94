# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Write a report, a snapshot, a preview or downloads on the controller, or ask the user."""

from __future__ import annotations

from typing import Any

from ..plugin_utils.controller import ControllerAction


class ActionModule(ControllerAction):
    _VALID_ARGS = frozenset({"writer", "inputs"})

    def work(self, options: dict[str, Any]) -> dict[str, Any]:
        return self.call(options["writer"], options.get("inputs", {}))
