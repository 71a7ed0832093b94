# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Report misspelt variables, which Ansible would silently ignore."""

from __future__ import annotations

from typing import Any

from ansible.utils.display import Display

from ..module_utils import values
from ..module_utils.errors import Refusal
from ..plugin_utils import shipped, spelling
from ..plugin_utils.controller import ControllerAction

FOREIGN = "gpunode_foreign_variables"


class ActionModule(ControllerAction):
    _VALID_ARGS = frozenset({"role"})

    def work(self, options: dict[str, Any]) -> dict[str, Any]:
        specs = shipped.variables()
        roles = [options["role"]] if options.get("role") else [role for role in specs if role != "common"]
        known = sorted({name for names in specs.values() for name in names})
        prefixes = tuple(f"{name}_" for name in ("gpunode", *roles))
        found = spelling.strays(self.task_vars, known, prefixes, values.word_list(FOREIGN, self.variable(FOREIGN)))
        message = "{0.name} is not a variable of gpunode.hpc. The closest name is {0.nearest}."
        fix = f"Correct it, or list it in {FOREIGN} if it is someone else's."
        for stray in (stray for stray in found if not stray.certain):
            Display().warning(f"{message.format(stray)} {fix}")
        if any(stray.certain for stray in found):
            raise Refusal(" ".join([*(message.format(stray) for stray in found if stray.certain), fix]))
        return {}
