"""Decide which hosts a playbook may set up."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

from . import values
from .errors import Refusal

CLUSTER_GROUPS = {"gpunode_controller_group": "slurm_controller", "gpunode_node_group": "slurm_nodes"}


def host_pattern(group: object, groups: Mapping[str, Sequence[str]], sources: Sequence[str]) -> str:
    """The play's hosts. `sources` holds the inventories that the user supplied, readable or not."""
    if not sources:
        if values.unset(group) or values.trimmed(group) == "localhost":
            return "localhost"
        raise values.refuse("gpunode_hosts", group, "there is no inventory to look it up in. Pass one with -i.")
    if not groups.get("all"):
        raise Refusal(
            f"The inventory {', '.join(sources)} is unreadable or lists no host. "
            "Correct its path or content; to set up this very machine, give no inventory."
        )
    name = "gpunode" if values.unset(group) else values.identifier("gpunode_hosts", group)
    if not groups.get(name) and name not in groups["all"]:
        filled = ", ".join(sorted(known for known, hosts in groups.items() if hosts))
        raise values.refuse(
            "gpunode_hosts",
            name,
            f"that group is missing or empty in {', '.join(sources)}. "
            f"Put the servers into it, or name another with -e gpunode_hosts=GROUP ({filled}).",
        )
    return name


def cluster(variables: Mapping[str, object], groups: Mapping[str, Sequence[str]]) -> dict[str, Any] | None:
    """The controller and the compute nodes. None if the inventory has neither group."""
    named = {key: variables.get(key) for key in CLUSTER_GROUPS}
    names = {
        key: CLUSTER_GROUPS[key] if values.unset(name) else values.identifier(key, name) for key, name in named.items()
    }
    controllers, nodes = (list(groups.get(name, [])) for name in names.values())
    if not (controllers or nodes) and all(map(values.unset, named.values())):
        return None
    for (key, name), fits, need in zip(names.items(), (len(controllers) == 1, nodes), ("exactly one host", "a host")):
        if not fits:
            raise values.refuse(
                key, name, f"that group of the inventory must have {need}. Correct the variable or the inventory."
            )
    return {"controller": controllers[0], "nodes": nodes, "pattern": ",".join(names.values())}


def pattern_for(
    kind: str, variables: Mapping[str, object], groups: Mapping[str, Sequence[str]], sources: Sequence[str]
) -> str:
    has_own = groups.get("gpunode") or not values.unset(variables["gpunode_hosts"])
    found = cluster(variables, groups) if kind == "cluster" or (kind == "any" and not has_own) else None
    # Without any inventory, leave the error to the role, so that --syntax-check works on the playbook.
    if kind == "cluster" and sources and not found:
        raise Refusal("Give an inventory that has the groups slurm_controller and slurm_nodes, with -i.")
    return str(found["pattern"]) if found else host_pattern(variables["gpunode_hosts"], groups, sources)


def check_encoding(path: str, start: bytes) -> None:
    """Refuse an inventory with a byte order mark, which Ansible would read as part of the first word of an INI file."""
    is_yaml = path.lower().endswith((".yml", ".yaml", ".json"))
    if start.startswith((b"\xff\xfe", b"\xfe\xff")) or (
        not is_yaml and re.match(rb"\xef\xbb\xbf(\[|[^#;\n]*=)", start)
    ):
        raise Refusal(f"The inventory {path} begins with a byte order mark. Save it as plain UTF-8, without a BOM.")


def names_inventory(argv: Sequence[str]) -> bool:
    return any(re.match(r"--inv|-[vbkKCD]*i", word) for word in argv)
