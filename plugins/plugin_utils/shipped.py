"""Read the data files that the collection ships: lock files, role defaults and variables, and argument specs."""

from __future__ import annotations

import functools
import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ansible.module_utils.common.yaml import yaml_load

if TYPE_CHECKING:
    from ..module_utils.toolchain.model import BuildFiles, ToolchainFiles

ROLES = Path(__file__).resolve().parents[2] / "roles"
BUILD_ROLES = ("openmpi_cuda", "chainermn_env", "toolchain", "tf_source_build")


@functools.lru_cache(maxsize=None)
def toolchain_files() -> ToolchainFiles:
    folder = ROLES / "toolchain/files"
    return {"folder": str(folder), "lock": json.loads((folder / "conda-forge.json").read_text(encoding="utf-8"))}


def with_toolchain(role: str) -> BuildFiles:
    folder = ROLES / role / "files"
    lock = json.loads((folder / "wheels.json").read_text(encoding="utf-8"))
    return {"own": {"folder": str(folder), "lock": lock}, "toolchain": toolchain_files()}


@functools.lru_cache(maxsize=None)
def load(path: Path) -> Any:
    return yaml_load(path.read_text(encoding="utf-8"))


def defaults(role: str) -> dict[str, object]:
    return dict(load(ROLES / role / "defaults/main.yml"))


def roles_with_defaults() -> list[str]:
    return sorted(path.parts[-3] for path in ROLES.glob("*/defaults/main.yml"))


def short_defaults(role: str) -> dict[str, object]:
    """A role's defaults, without the role's name as a prefix of each key."""
    return {name.removeprefix(f"{role}_"): value for name, value in defaults(role).items()}


def table(role: str, name: str) -> Any:
    """Data from a role's vars/main.yml, such as the packages of each system."""
    return load(ROLES / role / "vars/main.yml")[f"__{role}_{name}"]


def features() -> dict[str, str]:
    """The role of each feature, by the feature's name, which is also its tag."""
    tasks = load(ROLES.parent / "playbooks/tasks/features.yml")
    return {task["tags"]: task["ansible.builtin.include_role"]["name"].rpartition(".")[2] for task in tasks}


def role_checks() -> dict[str, dict[str, str]]:
    """For each role that adds to the report: the name of its `check`, the `fix`, and a new check's `title`."""
    return {path.parts[-3]: load(path) for path in sorted(ROLES.glob("*/meta/report.yml"))}


def variables() -> dict[str, list[str]]:
    """The variable names in each role's argument specs, by role."""
    found = {}
    for path in sorted(ROLES.glob("*/meta/argument_specs.yml")):
        entries = load(path)["argument_specs"].values()
        found[path.parts[-3]] = [name for entry in entries for name in entry.get("options", ())]
    return found
