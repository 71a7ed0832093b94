"""The third planner. Each host compares its current state with the cluster's plan, and lists what must change."""

from __future__ import annotations

from collections.abc import Mapping

from ...module_utils.errors import Refusal
from ...module_utils.facts.model import HostFacts
from ...module_utils.slurm import paths
from ...module_utils.slurm.model import ConfigRecord, SlurmFacts
from ...module_utils.slurm.plan import gres
from ...module_utils.system import managed
from ...module_utils.system.model import SystemChanges
from . import accounting, differences, guard, history, host_files, lab_policy, mig_layout, source, summary, takeover
from .model import ClusterPlan, GpuLimits, HostPlan, NodePlan


def new_record(host: SlurmFacts, own: NodePlan, cluster: ClusterPlan, site_files: Mapping[str, str]) -> ConfigRecord:
    return ConfigRecord(
        in_cluster=bool(own["member"]["peer"]),
        memory_mib=own["memory_mib"],
        nodes=cluster["nodes"] if "slurmctld" in own["member"]["daemons"] else [],
        site_files={path: managed.digest(text) for path, text in site_files.items()},
        found_at=[host["prefix"] or "", host["config_dir"]] if host["prefix_was_found"] else [],
        policy=cluster["shared"]["policy"],
        devices=gres.in_slurm_order(own["gpus"]["devices"]),
        left_out=own["gpus"]["left_out"],
        allows_outside_use=not own["settings"]["require_empty_gpus"],
        contributions=own["contributions"] if "slurmctld" in own["member"]["daemons"] else {},
    )


def describe_changes(host: SlurmFacts, own: NodePlan, pending: SystemChanges, limit_before: GpuLimits) -> list[str]:
    """List the changes after which the daemons must be started or reconfigured."""
    member, limit = own["member"], own["settings"]["gpu_limits"]
    is_controller = "slurmctld" in member["daemons"]
    changes = [*source.describe(host), *map(mig_layout.describe, own["gpus"]["new_mig_layouts"])]
    changes += differences.announce(host, pending, is_controller)
    if is_controller:
        changes += lab_policy.describe_changes(limit_before, limit) + accounting.replaced_defaults(host, limit)
    if host["shows_commands"]:
        changes.append("slurmdbd.conf: sacct shows users only their own jobs, whose command lines may hold secrets")
    if member["pending"]:
        changes.append(f"Add the loopback address {member['command'][3]}, without which srun cannot work here")
    return changes


def fingerprint(facts: HostFacts, shared_digest: str, texts: Mapping[str, str], record: ConfigRecord) -> str:
    """Return a digest of everything whose change calls for a new test job."""
    uuids = [device["uuid"] for device in record["devices"]]
    system = [facts["slurm"]["version"], facts["slurm"]["kernel"], facts["gpus"]["driver_version"], uuids]
    return managed.digest([shared_digest, texts["cgroup.conf"], texts["gres.conf"], *system])


def plan(facts: HostFacts, own: NodePlan, cluster: ClusterPlan, inventory_name: str) -> HostPlan:
    if inventory_name in cluster["refused"]:
        raise Refusal(cluster["refused"][inventory_name])
    host, settings, member, shared = facts["slurm"], own["settings"], own["member"], cluster["shared"]
    is_controller = "slurmctld" in member["daemons"]
    daemons = member["daemons"] + ["slurmdbd"] * (shared["accounting"] and is_controller)
    # The site's files come first, because slurm.conf may include them.
    site_files = host_files.site_files(host["config_dir"], shared)
    wanted = {**site_files, **host_files.generated_files(facts, own, shared, daemons)}
    texts = {name: wanted[f"{host['config_dir']}/{name}"] for name in paths.KEY_VALUE_FILES}
    advice = takeover.advice(host["current"]["foreign_text"], texts, shared["site_scripts"], bool(member["peer"]))
    foreign = guard.foreign_files(wanted, host, settings, advice)
    pending = host_files.system_changes(host, own, shared["settings"], wanted, daemons, foreign)
    record = new_record(host, own, cluster, site_files)

    unsettled = set(daemons) - set(host["current_daemons"]) | set(host["active_daemons"]) - set(daemons)
    limit, limit_before = settings["gpu_limits"], accounting.limits_before(host, settings["gpu_limits"])
    rewrites = bool(pending["files"] or pending["obsolete"] or (is_controller and limit != limit_before))
    rewrites = rewrites or host["origin"]["switches"]
    losses = [*cluster["losses"] * bool(rewrites or unsettled), *guard.over_limit(host, limit_before, limit)]
    guard.jobs(host, losses if is_controller else [], settings["force"])

    changes = describe_changes(host, own, pending, limit_before)
    if changes:
        changes.append(f"Start, restart or reconfigure {', '.join(daemons)}; then run a test job")
    elif unsettled:
        changes.append(f"Start or stop {' and '.join(sorted(unsettled))}")
    elif record != host["current"]["record"]:
        changes.append("Update the record of the nodes in /var/lib/gpunode")
    changes += [f"Forced, although {loss}" for loss in losses if is_controller]

    can_undo = (host["in_use"] and rewrites) or (bool(host["checkpoint"]) and cluster["checkpoint_is_safe"])
    variables = {**own["variables"], "memory_policy": shared["policy"]}
    applied = history.new_entry(host, variables, texts, shared)
    users = [*settings["users"], *limit["users"], *sorted({jobs["user"] for jobs in host["queue"] or ()})]
    start = bool(changes) or ("slurmdbd" in daemons and accounting.has_work(host, settings, users))
    settle = bool(can_undo or host["checkpoint"] or applied)
    digest = fingerprint(facts, shared["digest"], texts, record)
    is_settled = not (start or settle or settings["force_check"] or cluster["provisional"])
    read = list(dict.fromkeys([*paths.all_files(host["config_dir"], own["member"]["name"]), *host["files"]]))
    notes = [
        *([*cluster["notes"], *shared["notes"]] if is_controller else []),
        *([advice.strip()] if advice and host["in_use"] else []),
    ]
    return {
        **pending,
        "changes": changes,
        "needs_packages": cluster["needs_packages"],
        "optional_packages": accounting.optional_packages(settings, pending["packages"]),
        "provisional": cluster["provisional"],
        "dropped": own["dropped"] if rewrites else [],
        "unchanged": {"paths": read, "digest": managed.digest(host["files"])} if start or settle else {},
        "candidates": host_files.candidates(host, wanted, own),
        "record": record,
        "applied": applied,
        "account_ids": {paths.ACCOUNT: cluster["account_id"]},
        "can_undo": can_undo,
        "renew_checkpoint": cluster["renew_checkpoint"] and rewrites,
        "settle": settle,
        "force": settings["force"],
        "address_command": member["command"] if member["pending"] else [],
        "version": host["version"],
        "cluster_name": shared["settings"]["clustername"],
        "daemons": daemons,
        "start": start,
        # Replacing somebody else's file needs a restart, because it is unknown what slurmctld has loaded.
        "may_reload": not foreign,
        "users": users,
        "new_mig_layouts": own["gpus"]["new_mig_layouts"],
        "qos_limits": accounting.qos_limits(host, settings, shared["settings"]) if "slurmdbd" in daemons else None,
        "fingerprint": digest,
        "checked": facts.get("slurm_check", {}).get(digest) if is_settled else None,
        "force_check": settings["force_check"],
        "summary": summary.describe(facts, own, shared, notes),
    }
