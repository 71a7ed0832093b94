"""Suggest the variables that keep the settings of files that somebody else wrote or edited."""

from __future__ import annotations

import re
from collections.abc import Mapping

import yaml

from ...module_utils.slurm.paths import ROLE
from ...module_utils.slurm.syntax import Keys
from . import differences

# These keys are not suggested, because the role derives them from the host or Slurm no longer supports them.
NOT_KEPT = re.compile(
    r"slurmctldhost|control(machine|addr)|slurm(ctl)?d(pidfile|port)|grestypes|gres|node(addr|hostname)|state|nodeset"
    r"|nodes|downnodes|reason|cryptotype|fastschedule|cgroupautomount|\w*kmem\w*"
)


def differing(theirs: Keys, ours: Keys) -> dict[str, str]:
    entries = (entry for lower, entry in theirs.entries.items() if not NOT_KEPT.fullmatch(lower))
    return {key: differences.shown(key, value) for key, value, _why in entries if value and value != ours.get(key)}


def partitions(sections: Mapping[tuple[str, str], Keys], in_cluster: bool) -> list[dict[str, str]]:
    found = []
    for name, keys in ((name, keys) for (kind, name), keys in sections.items() if kind == "partition"):
        own = {key: value for key, value, _why in keys.entries.values() if in_cluster or key.lower() != "nodes"}
        found.append({"name": name, **own})
    return found


def advice(
    foreign: Mapping[str, str], planned: Mapping[str, str], site_scripts: Mapping[str, list[str]], in_cluster: bool
) -> str:
    """Return the suggestion as text. `foreign` and `planned` have the text of slurm.conf and cgroup.conf by name."""
    variables: dict[str, object] = {}
    if "slurm.conf" in foreign:
        theirs, ours = differences.sections(foreign["slurm.conf"]), differences.sections(planned["slurm.conf"])
        ours["", ""].override({key: listed[-1] for key, listed in site_scripts.items() if listed})
        # The role adds its own scripts by itself.
        for key, listed in site_scripts.items():
            if "/gpunode-" in (theirs["", ""].get(key) or "") or not (listed or theirs["", ""].get(key)):
                theirs["", ""].override({key: ours["", ""].get(key)})
        their_node, our_node = (
            next((keys for key, keys in each.items() if key[0] == "node"), Keys()) for each in (theirs, ours)
        )
        variables["config"] = {
            **differing(theirs["", ""], ours["", ""]),
            **({} if in_cluster else differing(their_node, our_node)),
        }
        if partitions(theirs, in_cluster) != partitions(ours, in_cluster):
            variables["partitions"] = partitions(theirs, in_cluster)
    if "cgroup.conf" in foreign:
        variables["cgroup_config"] = differing(
            *(differences.sections(each["cgroup.conf"])["", ""] for each in (foreign, planned))
        )
    named = {f"{ROLE}_{name}": value for name, value in variables.items() if value}
    text = yaml.safe_dump(named, sort_keys=False, width=1000)
    return f"\nAdd these to your variables to keep the present settings:\n\n{text}" if named else ""
