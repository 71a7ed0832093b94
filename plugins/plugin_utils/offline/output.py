"""Gather on the controller the downloads that the hosts' plans name."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ansible.utils.display import Display

from ...module_utils import values
from ...module_utils.build import source
from ...module_utils.errors import Refusal
from ..controller import ControllerAction, output_folder
from .folder import Folder

VARIABLE = "gpunode_downloads"


def want(folder: Folder, plan: dict[str, Any]) -> None:
    for recipe in plan["recipes"]:
        names = folder.want(recipe.get("sources", []))
        if "offline" in plan and recipe.get("name") == plan["name"]:
            tree = recipe["sources"][0]
            place = str(Path(tree["folder"]).expanduser().absolute()) if tree.get("folder") else ""
            folder.want_build({**plan["offline"], "source": names[0] if "://" in tree.get("url", "") else place})


def download(action: ControllerAction, plans: list[dict[str, Any]]) -> dict[str, Any]:
    mirror = action.variable("gpunode_mirror")
    folder = Folder(
        output_folder(VARIABLE, action.variable(VARIABLE), "gpunode-downloads"),
        None if values.unset(mirror) else source.location("gpunode_mirror", mirror),
    )
    for plan in plans:
        want(folder, plan)
    if action.check_mode:
        lacking = [each["url"] for name, each in folder.files.items() if not (folder.path / name).exists()]
        Display().display("\n".join(f"Would fetch {source.without_password(url)}" for url in lacking))
        return {"changed": bool(lacking)}
    folder.fill()
    for note in dict.fromkeys(folder.notes):
        Display().warning(note)
    if folder.failures:
        fix = (
            f"Take {folder.path} to a machine with a network, and there run offline.yml with "
            f"-e gpunode_playbooks=none -e {VARIABLE}=FOLDER."
        )
        raise Refusal("\n".join([f"Some files could not be fetched. {fix}", *sorted(folder.failures.values())]))
    counts = f"{values.plural(len(folder.files), 'file')}, {len(folder.fetched)} of them new"
    Display().display(f"{folder.path} has {counts}. Next: give each playbook -e {VARIABLE}={folder.path}")
    return {"changed": bool(folder.fetched), "folder": str(folder.path)}
