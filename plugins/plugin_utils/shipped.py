"""The locks, patches and argument specs that the collection ships."""

from __future__ import annotations

import functools
import json
from pathlib import Path
from typing import Any

from ansible.module_utils.common.yaml import yaml_load

ROLES = Path(__file__).resolve().parents[2] / "roles"
LOCKS = {"toolchain": "conda-forge.json", "tf_source_build": "wheels.json", "chainermn_env": "wheels.json"}


@functools.lru_cache(maxsize=None)
def files(role: str) -> dict[str, Any]:
    folder = ROLES / role / "files"
    return {"folder": str(folder), "lock": json.loads((folder / LOCKS[role]).read_text(encoding="utf-8"))}


def with_toolchain(role: str) -> dict[str, Any]:
    return {"own": files(role), "toolchain": files("toolchain")}


def variables() -> dict[str, list[str]]:
    """The names in each role's argument specs."""
    found = {}
    for path in sorted(ROLES.glob("*/meta/argument_specs.yml")):
        entries = yaml_load(path.read_text(encoding="utf-8"))["argument_specs"].values()
        found[path.parts[-3]] = [name for entry in entries for name in entry["options"]]
    return found
