# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Gather the facts about a host, unless the caller has them already."""

from __future__ import annotations

from typing import Any

from ..module_utils import values
from ..plugin_utils import gathering
from ..plugin_utils.controller import ControllerAction


class ActionModule(ControllerAction):
    _requires_connection = True
    _VALID_ARGS = frozenset({"parts", "known", "offers", "in_cluster", "steps_back", "slurm_build"})

    def work(self, options: dict[str, Any]) -> dict[str, Any]:
        known, in_cluster = dict(options.get("known") or {}), bool(options.get("in_cluster"))
        if known and all(part in known for part in options["parts"]):
            return known
        history = 1 + values.count("gpunode_rollback_steps", options.get("steps_back", 0))
        return gathering.gather(
            self,
            lambda request: self.call_module("internal_facts", {"request": request}),
            options["parts"],
            bool(options.get("offers")),
            in_cluster,
            history,
            options.get("slurm_build", ""),
        )
