"""Decide whose key a host takes in a rotation, and refuse a rotation that would cut a node off."""

from __future__ import annotations

from collections.abc import Sequence

from ...module_utils import values
from ...module_utils.errors import Refusal
from ...module_utils.slurm import config
from ...module_utils.slurm.model import SlurmFacts
from ...module_utils.system.network import short_name
from ..slurm import guard


def plan(host: SlurmFacts, own: str, controller: str, present: Sequence[str], force: object) -> dict[str, str]:
    """Choose the host that supplies the new key.

    `present` has the host names of all reachable hosts. `own` and `controller` are inventory names.
    """
    current = host["current"]
    if not (host["installed"] and current["settings"]):
        raise Refusal("No Slurm is set up here. Run site.yml or cluster.yml first, with the same variables.")
    # slurmctld restarts, and then loads the files on disk.
    guard.disks(host)
    forced = values.flag("slurm_single_node_force", force)
    guard.jobs(host, guard.losses(host, current["on_disk"]), forced)
    if not current["record"]["in_cluster"]:
        return {"key_host": own}
    if not controller:
        raise Refusal("This host is part of a cluster, which has one key. Give the inventory of cluster.yml.")
    absent = sorted(set(config.entities(current["on_disk"], "nodename")) - set(map(short_name, present)))
    if absent and not forced:
        raise Refusal(
            f"{', '.join(absent)} did not answer, and would be cut off with the jobs there. Run again when all are up; "
            "or set slurm_single_node_force=true, and later run cluster.yml with munge_replace_key=true."
        )
    return {"key_host": controller}
