"""Stop before any change if Slurm's source cannot be had."""

from __future__ import annotations

from collections.abc import Sequence

from ...module_utils.build import settings, source
from ...module_utils.build.model import Recipe
from ...module_utils.errors import Refusal
from ...module_utils.slurm.paths import ROLE
from ..controller import ControllerAction
from ..controller_files import folder_variable
from .source import OVERRIDES


def require(action: ControllerAction, recipes: Sequence[Recipe], is_upgrade: bool = False) -> dict[str, object]:
    downloads = folder_variable("gpunode_downloads", action.variable("gpunode_downloads"), True)
    artifacts = folder_variable("gpunode_controller_cache", action.variable("gpunode_controller_cache"), False)
    variables = {**{name: action.variable(name) for name in settings.VARIABLES}, **OVERRIDES}
    for recipe in recipes:
        given, label = recipe["sources"][0], f"{recipe['name']}-{recipe['version']}"
        is_here = downloads and (downloads / source.file_name(given.get("url", ""))).is_file()
        if "url" not in given or is_here or (artifacts and any(artifacts.glob(f"{label}-*"))):
            continue
        tried = action.call_step("internal_build_step", "try_source", variables=variables, given=given, label=label)
        if tried.get("failed"):
            other = "" if is_upgrade else f" Or set {ROLE}_source=distribution, to install the system's older Slurm."
            raise Refusal(
                f"Slurm {recipe['version']} cannot be built, so nothing was changed. {tried.get('msg')}\n"
                f"You can also name another copy in {ROLE}_source.{other}"
            )
    return {}
