"""Keep a host's snapshot on the controller, read it back, and show the files that were planned from it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ansible.utils.display import Display

from ..module_utils import values
from ..module_utils.facts.model import HostFacts
from ..module_utils.hardware import roles
from . import gathering, snapshots
from .controller import ControllerAction, output_folder

FOLDER = "gpunode_preview_dir"


def capture(action: ControllerAction) -> dict[str, Any]:
    parent = output_folder(snapshots.VARIABLE, action.variable(snapshots.VARIABLE), snapshots.USUAL)
    folder = snapshots.host_folder(parent, action.host)
    captured = gathering.gather(
        action,
        lambda request: action.call_step("internal_inspect", "capture", request=request),
        [*roles.ROLES, "munge", "slurm"],
    )
    if captured.get("failed"):
        return captured
    if not action.check_mode:
        snapshots.write(folder, captured["files"], captured["links"])
        Display().display(f"The snapshot is in {folder}")
    return {"folder": str(folder)}


def read(action: ControllerAction) -> HostFacts:
    facts = snapshots.read(
        snapshots.find(action.variable(snapshots.VARIABLE), action.host), gathering.variables(action)
    )
    prefixes = {"slurm_single_node_prefix": facts["slurm"]["prefix"], "munge_prefix": facts["munge"]["prefix"]}
    for variable, captured in prefixes.items():
        if values.optional_path(variable, action.variable(variable)) not in (None, captured):
            fix = f"the snapshot was made with {captured or 'none'}. Capture it again with this value."
            raise values.refuse(variable, action.variable(variable), fix)
    return facts


def show(action: ControllerAction, plans: list[dict[str, Any]]) -> Mapping[str, object]:
    name = action.host
    planned = {file["path"]: file["content"] for plan in plans for file in plan["files"]}
    changes = [line for plan in plans for line in plan["changes"] if not line.startswith("Set up the folder")]
    shown = [f"==> {name}:{path} <==\n{text}" for path, text in planned.items()]
    Display().display("\n".join([*shown, f"On {name}, site.yml would:", *(f"  {line}" for line in changes)]))
    if not values.unset(action.variable(FOLDER)):
        folder = snapshots.host_folder(output_folder(FOLDER, action.variable(FOLDER), ""), name)
        snapshots.write(folder, {path.lstrip("/"): text for path, text in planned.items()}, {})
    return {"files": planned}
