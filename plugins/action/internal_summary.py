# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Show the summary that a role ends with."""

from __future__ import annotations

from typing import Any

from ..module_utils import checks, summary, values
from ..module_utils.errors import Refusal
from ..plugin_utils import by_name
from ..plugin_utils.controller import ControllerAction


class ActionModule(ControllerAction):
    _VALID_ARGS = frozenset({"plan", "result", "planner", "built"})

    def lines(self, options: dict[str, Any]) -> list[str]:
        plan, result = options.get("plan", {}), options["result"]
        if "planner" in options:
            return list(by_name.find(options["planner"])(plan, options["built"], result))
        notes = [*plan.get("notes", []), *result.get("notes", [])]
        described = summary.Summary(found=plan.get("found", []), notes=notes, next=plan.get("next", []))
        return summary.lines(described, result.get("checks"))

    def work(self, options: dict[str, Any]) -> dict[str, object]:
        failures = [each for each in options["result"].get("checks", []) if each["status"] == "failed"]
        if failures:
            raise Refusal("\n".join(map(checks.describe, failures)))
        # In a run that changes nothing, the callback `terminal` shows only the summaries that have news.
        is_news = any(each["retry"] for each in options["result"].get("checks", [])) or values.flag(
            "gpunode_force_proof", self.variable("gpunode_force_proof")
        )
        return {"msg": self.lines(options), "is_news": is_news, "_ansible_verbose_always": True}
