"""The second planner. The controller compares the members of its cluster, and plans one slurm.conf for them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from ...module_utils import values
from ...module_utils.errors import Refusal
from ...module_utils.slurm import config, releases
from ...module_utils.slurm.model import SlurmFacts
from ...module_utils.slurm.paths import ACCOUNT, ACCOUNT_ID, ROLE, SRUN_PORTS
from . import guard, slurm_conf
from .model import ClusterPlan, Member, NodePlan

# munge rejects a credential if the clocks differ by more than 300 s. This limit leaves a margin for measuring delays.
CLOCK_SECONDS = 120
SHOWN = 5


def mismatches(own: Member, controller: Member) -> Iterator[str]:
    """Describe each difference from the controller that prevents a host from joining the cluster."""
    if not (own["peer"] and controller["peer"]):
        return
    apart, ids = abs(own["peer"]["clock_ahead"] - controller["peer"]["clock_ahead"]), controller["peer"]["user_ids"]
    if apart > CLOCK_SECONDS:
        yield f"Its clock is {apart:.0f} s from the controller's, and munge allows 300. Run a time service on both."
    here, there = (releases.release(each["version"]) for each in (own, controller))
    if here != there:
        yield f"It has Slurm {here}, and the controller {there}. Install the same release on both: {releases.UPGRADE}."
    users = own["peer"]["user_ids"].items()
    differing = [f"{name} ({uid} here, {ids[name]} there)" for name, uid in users if ids.get(name, uid) != uid]
    if differing:
        yield f"User ids differ from the controller's: {', '.join(differing[:SHOWN])}. Fix them with usermod -u."
    if bool(own["obstacle"]) != bool(controller["obstacle"]):
        which = "this host" if own["obstacle"] else "the controller"
        yield f"All nodes confine jobs or none does, and on {which} {own['obstacle'] or controller['obstacle']}"
    if own["peer"]["network_config"]:
        yield "Its slurm.conf is on a network mount, and each node needs files of its own. Copy the folder to its disk."
    if own["folders"] != controller["folders"]:
        yield f"Its Slurm or munge paths differ from the controller's. Use the same {ROLE}_prefix and munge_prefix."


def absence_notes(absent: Sequence[str]) -> list[str]:
    names = values.first_few(absent, SHOWN)
    return [f"{names}: kept as they were, and not set up, so run again when they are back"] if absent else []


def account_id(members: Sequence[Member]) -> int:
    """Return the id for a new account slurm: its id on another host of the cluster, or else the default."""
    known = (member["peer"]["user_ids"].get(ACCOUNT) for member in members if member["peer"])
    return next(filter(None, known), ACCOUNT_ID)


def firewall_notes(members: Sequence[Member]) -> list[str]:
    names = [member["name"] for member in members if member["peer"] and member["peer"]["firewalld"]]
    sources = " ".join(f"--add-source={member['address']}" for member in members)
    said = f"firewalld runs on {', '.join(names[:SHOWN])}. To let the cluster's hosts in, run there"
    return [f"{said}: firewall-cmd --permanent --zone=trusted {sources}; firewall-cmd --reload"] if names else []


def plan(host: SlurmFacts, own: NodePlan, members: Mapping[str, Member], listed: Sequence[str]) -> ClusterPlan:
    """Plan the cluster.

    `members` has the other reachable hosts, and `listed` has all other compute nodes, both by inventory name.
    """
    controller, refused = own["member"], {}
    accepted = {controller["name"]: controller}
    for label, member in members.items():
        faults = list(mismatches(member, controller))
        if member["name"] in accepted:
            faults.append(f"Another host is called {member['name']} too. Give each its own host name.")
        if faults:
            refused[label] = "This host cannot join the cluster. " + " ".join(faults)
        else:
            accepted[member["name"]] = member
    nodes = {name: member["node"] for name, member in accepted.items() if member["node"]}
    record = host["current"]["record"]
    nodes.update(
        {
            node["name"]: node
            for node in record["nodes"]
            if node["name"] in nodes and accepted[node["name"]]["awaits_driver"]
        }
    )
    # The host name of an unreachable host is unknown, so no node is removed while any host is unreachable.
    if any(label not in members or label in refused for label in listed):
        nodes.update({node["name"]: node for node in record["nodes"] if node["name"] not in accepted})
        unknown = set(config.entities(host["current"]["on_disk"], "nodename")) - {*nodes, *accepted}
        if unknown and not record["nodes"] and not own["settings"]["force"]:
            raise Refusal(
                f"The controller has no record of {', '.join(sorted(unknown))}, so it cannot plan for them while "
                f"a node is absent. Run again when all nodes are up, or set {ROLE}_force=true to drop them."
            )
    if not nodes:
        raise Refusal(" ".join(["No compute node can be set up.", *list(refused.values())[:1]]))
    ordered = [nodes[name] for name in sorted(nodes)]
    firewalls = firewall_notes(list(accepted.values()))
    # Keep an existing SrunPortRange, because the host with the firewall may only be down.
    pins_srun_ports = bool(firewalls) or (
        bool(controller["peer"]) and host["current"]["settings"].get("srunportrange") == SRUN_PORTS
    )
    shared, lines = slurm_conf.plan(own, host, ordered, pins_srun_ports)
    checkpoint = host["current"]["checkpoint"]
    is_safe = not (checkpoint and host["queue"] and guard.losses(host, checkpoint))
    for_accounting = shared["accounting"] and bool(host["missing_packages"])
    awaits_driver = any(member["awaits_driver"] for member in accepted.values())
    return ClusterPlan(
        shared=shared,
        nodes=ordered if controller["peer"] else [],
        needs_packages=for_accounting or any(member["needs_packages"] for member in accepted.values()),
        provisional=any(member["provisional"] for member in accepted.values()),
        awaits_driver=awaits_driver,
        losses=[] if awaits_driver else guard.losses(host, lines),
        renew_checkpoint=host["checkpoint"] == "unchecked" or not is_safe,
        checkpoint_is_safe=is_safe,
        refused=refused,
        account_id=account_id(list(accepted.values())),
        notes=[*absence_notes([name for name in sorted(nodes) if name not in accepted]), *firewalls],
    )
