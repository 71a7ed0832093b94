"""The third planner. Each host compares what it has with what the cluster's plan asks of it."""

from __future__ import annotations

import posixpath
from collections.abc import Mapping

from ...module_utils import managed
from ...module_utils.errors import Refusal
from ...module_utils.model import HostFacts
from ...module_utils.slurm import gres, paths
from ...module_utils.slurm.model import ConfigRecord, SlurmFacts
from ...module_utils.system.model import SystemChanges
from . import guard, host_files, summary
from .model import ClusterPlan, HostPlan, NodePlan
from .node import working_gpus


def candidates(host: SlurmFacts, wanted: Mapping[str, str], own: NodePlan) -> dict[str, str]:
    """The files in Slurm's folder, by name, if any of them is new and there is a Slurm to read them."""
    in_folder = {path: text for path, text in wanted.items() if posixpath.dirname(path) == host["config_dir"]}
    is_new = any(path not in host["files"] or host["files"][path]["content"] != wanted[path] for path in in_folder)
    if not (is_new and host["installed"]) or own["member"]["needs_packages"]:
        return {}
    named = {posixpath.basename(path): text for path, text in in_folder.items()}
    return {name: text for name, text in named.items() if name != "gres.conf" or own["member"]["node"]}


def plan(facts: HostFacts, own: NodePlan, cluster: ClusterPlan, inventory_name: str) -> HostPlan:
    if inventory_name in cluster["refused"]:
        raise Refusal(cluster["refused"][inventory_name])
    host, settings, member, shared = facts["slurm"], own["settings"], own["member"], cluster["shared"]
    is_controller, installing = "slurmctld" in member["daemons"], member["needs_packages"]
    daemons = member["daemons"] + ["slurmdbd"] * (shared["accounting"] and is_controller)
    # The site's files come first, because slurm.conf may include them.
    site_files = host_files.site_files(host["config_dir"], shared)
    wanted = {**site_files, **host_files.generated_files(facts, own, shared, daemons)}
    foreign = guard.foreign_files(wanted, host, settings)
    folders = host_files.folders(host, shared["settings"], wanted)
    # An account that the user names is the user's to create, and Slurm's parser says so if it is missing.
    lacks_account = shared["settings"].get("slurmuser") == paths.ACCOUNT and not host["has_account"]
    pending = SystemChanges(
        packages=paths.packages_for(daemons, host["missing_packages"]),
        accounts=[paths.ACCOUNT] if lacks_account and not installing else [],
        folders=[] if installing else managed.pending_folders(folders, host["folders"]),
        files=managed.pending_files(wanted, host["files"], foreign),
        obsolete=[path for path in host["files"] if path not in wanted and path not in host["current"]["foreign"]],
    )
    record = ConfigRecord(
        in_cluster=bool(member["peer"]),
        memory_mib=own["memory_mib"],
        nodes=cluster["nodes"] if is_controller else [],
        site_files={path: managed.digest(text) for path, text in site_files.items()},
    )
    changes = managed.announce(pending)
    unsettled = set(daemons) - set(host["current_daemons"]) | set(host["active_daemons"]) - set(daemons)
    if member["pending"]:
        changes.append(f"Add the loopback address {member['command'][3]}, without which srun cannot work here")
    if changes:
        changes.append(f"Start, restart or reconfigure {' and '.join(daemons)}, and run a test job")
    elif unsettled:
        changes.append(f"Start or stop {' and '.join(sorted(unsettled))}")
    elif record != host["current"]["record"]:
        changes.append("Update the record of the nodes in /var/lib/gpunode")
    devices = gres.devices(working_gpus(facts["gpus"])) if member["node"] else []
    hardware = [host["version"], host["kernel"], facts["gpus"]["driver_version"], [each.uuid for each in devices]]
    own_files = [wanted[f"{host['config_dir']}/{name}"] for name in ("cgroup.conf", "gres.conf")]
    limits_gpus = "slurmdbd" in daemons and "gpu" in shared["settings"].get("accountingstoragetres", "")
    return {
        **pending,
        "changes": changes,
        "needs_packages": cluster["needs_packages"],
        "candidates": candidates(host, wanted, own),
        "record": record,
        "can_undo": host["has_checkpoint"] or (host["in_use"] and bool(pending["files"] or pending["obsolete"])),
        "address_command": member["command"] if member["pending"] else [],
        "daemons": daemons,
        # With accounting, every run registers the users that were added since.
        "start": bool(changes or "slurmdbd" in daemons),
        # slurmctld may have loaded a foreign file, whatever is on record.
        "may_reload": not foreign,
        "users": [*settings["users"], *(host["queue"]["users"] if host["queue"] else [])],
        "gpu_limit": settings["gpu_limit"] if limits_gpus else None,
        "fingerprint": managed.digest([shared["digest"], *own_files, *hardware]),
        "force_check": settings["force_check"],
        "summary": summary.describe(facts, own, shared, cluster["notes"] if is_controller else []),
    }
