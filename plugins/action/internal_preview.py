# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Read a snapshot, and show the files that were planned from it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ansible.utils.display import Display

from ..module_utils import values
from ..module_utils.facts.model import HostFacts
from ..plugin_utils import snapshots
from ..plugin_utils.controller import output_folder
from ..plugin_utils.gathering import GatheringAction

FOLDER = "gpunode_preview_dir"


class ActionModule(GatheringAction):
    _requires_connection = False
    _VALID_ARGS = frozenset({"plans"})

    def read(self, name: str) -> HostFacts:
        facts = snapshots.read(snapshots.find(self.variable(snapshots.VARIABLE), name), self.variables())
        prefixes = {"slurm_single_node_prefix": facts["slurm"]["prefix"], "munge_prefix": facts["munge"]["prefix"]}
        for variable, captured in prefixes.items():
            if values.optional_path(variable, self.variable(variable)) not in (None, captured):
                fix = f"the snapshot was made with {captured or 'none'}. Capture it again with this value."
                raise values.refuse(variable, self.variable(variable), fix)
        return facts

    def work(self, options: dict[str, Any]) -> Mapping[str, object]:
        name = self.task_vars["inventory_hostname"]
        if "plans" not in options:
            return self.read(name)
        planned = {file["path"]: file["content"] for plan in options["plans"] for file in plan["files"]}
        changes = [
            line for plan in options["plans"] for line in plan["changes"] if not line.startswith("Set up the folder")
        ]
        shown = [f"==> {name}:{path} <==\n{text}" for path, text in planned.items()]
        Display().display("\n".join([*shown, f"On {name}, site.yml would:", *(f"  {line}" for line in changes)]))
        if not values.unset(self.variable(FOLDER)):
            folder = snapshots.host_folder(output_folder(FOLDER, self.variable(FOLDER), ""), name)
            snapshots.write(folder, {path.lstrip("/"): text for path, text in planned.items()}, {})
        return {"files": planned}
