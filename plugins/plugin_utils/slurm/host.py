"""The third planner. Each host compares what it has with what the cluster's plan asks of it."""

from __future__ import annotations

import posixpath
from collections.abc import Mapping, Sequence

from ...module_utils import managed, values
from ...module_utils.errors import Refusal
from ...module_utils.model import HostFacts
from ...module_utils.slurm import config, gres, paths
from ...module_utils.slurm.model import Applied, ConfigRecord, Line, SlurmFacts
from ...module_utils.system.model import SystemChanges
from . import differences, guard, host_files, summary, takeover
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


def gpu_limit_before(host: SlurmFacts, now: int | None) -> int | None:
    """Release 0.3.0 kept no history. If it enforced a limit, that is taken to be the present one, or any."""
    if host["history"]:
        before = host["history"][0]["variables"].get("gpu_limit")
        return None if before is None else values.count(f"{paths.ROLE}_gpu_limit", before)
    return now if "limits" in host["current"]["settings"].get("accountingstorageenforce", "") else None


def gpu_limit(host: SlurmFacts, own: NodePlan, conf: Line) -> int | None:
    """A limit that the role has set is cleared with its variable. One that an admin set by hand stays."""
    if "gpu" not in conf.get("accountingstoragetres", ""):
        return None
    earlier = (host["current"]["settings"], config.settings(host["current"]["checkpoint"]))
    unenforced = "accountingstorageenforce" not in conf and any("accountingstorageenforce" in each for each in earlier)
    return own["settings"]["gpu_limit"] or (paths.NO_LIMIT if unenforced or gpu_limit_before(host, None) else None)


def announce(host: SlurmFacts, pending: SystemChanges, is_controller: bool) -> list[str]:
    """Slurm's own files are described key by key. A compute node leaves slurm.conf to its controller."""
    lines, whole = [], []
    for file in pending["files"]:
        name, found = posixpath.basename(file["path"]), host["files"].get(file["path"])
        before = host["current"]["foreign_text"].get(name) or (found["content"] if found else "")
        by_key = before and name in paths.CONFIG_FILES[0 if is_controller else 1 : 3]
        keys = differences.describe(before, file["content"]) if by_key else []
        lines += [f"{name}: {line}" for line in keys]
        whole += [file] if file["backup"] or not keys else []
    return [*managed.announce({**pending, "files": whole}), *lines]


def new_entry(host: SlurmFacts, own: NodePlan, texts: Mapping[str, str]) -> Applied | None:
    entry = Applied(
        time="",
        variables=own["variables"],
        files={name: differences.without_secrets(text) for name, text in texts.items()},
    )
    return None if host["history"] and {**host["history"][0], "time": ""} == entry else entry


def system_changes(
    host: SlurmFacts,
    own: NodePlan,
    conf: Line,
    wanted: Mapping[str, str],
    daemons: Sequence[str],
    foreign: Sequence[str],
) -> SystemChanges:
    installing = own["member"]["needs_packages"]
    # An account that the user names is the user's to create, and Slurm's parser says so if it is missing.
    lacks_account = conf.get("slurmuser") == paths.ACCOUNT and not host["has_account"]
    return SystemChanges(
        packages=paths.packages_for(daemons, host["missing_packages"]),
        accounts=[paths.ACCOUNT] if lacks_account and not installing else [],
        folders=[] if installing else managed.pending_folders(host_files.folders(host, conf, wanted), host["folders"]),
        files=managed.pending_files(wanted, host["files"], foreign),
        obsolete=[path for path in host["files"] if path not in wanted and path not in host["current"]["foreign"]],
    )


def plan(facts: HostFacts, own: NodePlan, cluster: ClusterPlan, inventory_name: str) -> HostPlan:
    if inventory_name in cluster["refused"]:
        raise Refusal(cluster["refused"][inventory_name])
    host, settings, member, shared = facts["slurm"], own["settings"], own["member"], cluster["shared"]
    is_controller = "slurmctld" in member["daemons"]
    daemons = member["daemons"] + ["slurmdbd"] * (shared["accounting"] and is_controller)
    # The site's files come first, because slurm.conf may include them.
    site_files = host_files.site_files(host["config_dir"], shared)
    wanted = {**site_files, **host_files.generated_files(facts, own, shared, daemons)}
    texts = {name: wanted[f"{host['config_dir']}/{name}"] for name in paths.CONFIG_FILES[:3]}
    advice = takeover.advice(host["current"]["foreign_text"], texts, bool(member["peer"]))
    foreign = guard.foreign_files(wanted, host, settings, advice)
    pending = system_changes(host, own, shared["settings"], wanted, daemons, foreign)
    record = ConfigRecord(
        in_cluster=bool(member["peer"]),
        memory_mib=own["memory_mib"],
        nodes=cluster["nodes"] if is_controller else [],
        site_files={path: managed.digest(text) for path, text in site_files.items()},
        found_at=[host["prefix"] or "", host["config_dir"]] if host["prefix_was_found"] else [],
    )
    unsettled = set(daemons) - set(host["current_daemons"]) | set(host["active_daemons"]) - set(daemons)
    limit, limit_before = settings["gpu_limit"], gpu_limit_before(host, settings["gpu_limit"])
    rewrites = bool(pending["files"] or pending["obsolete"] or (is_controller and limit != limit_before))
    losses = [*cluster["losses"] * bool(rewrites or unsettled), *guard.over_limit(host, limit_before, limit)]
    guard.jobs(host, losses if is_controller else [], settings["force"])

    changes = announce(host, pending, is_controller)
    if is_controller and limit != limit_before:
        changes.append(f"GPUs that one user may hold: {limit_before or 'no limit'} -> {limit or 'no limit'}")
    if member["pending"]:
        changes.append(f"Add the loopback address {member['command'][3]}, without which srun cannot work here")
    if changes:
        changes.append(f"Start, restart or reconfigure {', '.join(daemons)}; then run a test job")
    elif unsettled:
        changes.append(f"Start or stop {' and '.join(sorted(unsettled))}")
    elif record != host["current"]["record"]:
        changes.append("Update the record of the nodes in /var/lib/gpunode")
    changes += [f"Forced, although {loss}" for loss in losses if is_controller]
    devices = gres.devices(working_gpus(facts["gpus"])) if member["node"] else []
    hardware = [host["version"], host["kernel"], facts["gpus"]["driver_version"], [each.uuid for each in devices]]
    can_undo = (host["in_use"] and rewrites) or (bool(host["checkpoint"]) and cluster["checkpoint_is_safe"])
    # With accounting, every run registers the users that were added since.
    start, applied = bool(changes or "slurmdbd" in daemons), new_entry(host, own, texts)
    settle = bool(can_undo or host["checkpoint"] or applied)
    read = list(dict.fromkeys([*paths.all_files(host["config_dir"]), *host["files"]]))
    notes = [*(cluster["notes"] if is_controller else []), *([advice.strip()] if advice and foreign else [])]
    return {
        **pending,
        "changes": changes,
        "needs_packages": cluster["needs_packages"],
        "provisional": cluster["provisional"],
        "dropped": own["dropped"] if rewrites else [],
        "unchanged": {"paths": read, "digest": managed.digest(host["files"])} if start or settle else {},
        "candidates": candidates(host, wanted, own),
        "record": record,
        "applied": applied,
        "can_undo": can_undo,
        "renew_checkpoint": cluster["renew_checkpoint"] and rewrites,
        "settle": settle,
        "force": settings["force"],
        "address_command": member["command"] if member["pending"] else [],
        "daemons": daemons,
        "start": start,
        # slurmctld may have loaded a foreign file, whatever is on record.
        "may_reload": not foreign,
        "users": [*settings["users"], *sorted({jobs["user"] for jobs in host["queue"] or ()})],
        "gpu_limit": gpu_limit(host, own, shared["settings"]) if "slurmdbd" in daemons else None,
        "fingerprint": managed.digest([shared["digest"], texts["cgroup.conf"], texts["gres.conf"], *hardware]),
        "force_check": settings["force_check"],
        "summary": summary.describe(facts, own, shared, notes),
    }
