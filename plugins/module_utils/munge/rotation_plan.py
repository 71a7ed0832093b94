"""Decide whose key a host takes in a rotation, and refuse one that would cut a node off."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from .. import values
from ..errors import Refusal
from ..slurm import former
from ..slurm.syntax import entities, short_name


def plan(host: Mapping[str, Any], own: str, controller: str, present: Sequence[str], force: object) -> dict[str, Any]:
    """`present` has the host names of all that answered; `own` and `controller` are inventory names."""
    said = host["former"]
    if not (host["installed"] and said["keys"]):
        raise Refusal("No Slurm is set up here. Run site.yml or cluster.yml first, with the same variables.")
    if said["in_cluster"] and not controller:
        raise Refusal("This host is part of a cluster, which has one key. Give the inventory of cluster.yml.")
    nodes = entities(former.content(host["files"], host["config_dir"], "slurm.conf"), "nodename") if present else {}
    absent = sorted(set(nodes) - {short_name(name) for name in present}) if said["in_cluster"] else []
    if absent and not values.flag("slurm_single_node_force", force):
        raise Refusal(
            f"{', '.join(absent)} did not answer, and would be cut off with the jobs there. Run again when all are up; "
            "or set slurm_single_node_force=true, and later run cluster.yml with munge_replace_key=true."
        )
    return {"leader": controller if said["in_cluster"] else own}
