# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Ask the user for confirmation. Without a terminal, show a warning and continue."""

from __future__ import annotations

from typing import Any

from ansible.errors import AnsiblePromptInterrupt, AnsiblePromptNoninteractive
from ansible.utils.display import Display

from ..module_utils import values
from ..module_utils.errors import Refusal
from ..plugin_utils.controller import ControllerAction


class ActionModule(ControllerAction):
    _VALID_ARGS = frozenset({"warning", "ask"})

    def work(self, options: dict[str, Any]) -> dict[str, Any]:
        warning = f"{self.host}: {options['warning']}"
        if options["ask"] and not self._task.check_mode:
            try:
                answer = Display().prompt_until(f"{warning}\nGo on? [y/N]").decode(errors="replace")
            except AnsiblePromptInterrupt:
                answer = "no"
            except AnsiblePromptNoninteractive:
                Display().warning(warning)
                return {}
            if answer.strip().lower() not in values.YES:
                raise Refusal("Stopped at your request. Nothing was changed.")
        else:
            Display().warning(warning)
        return {}
