"""Plan the slurm.conf that all hosts share."""

from __future__ import annotations

from collections.abc import Sequence

from ...module_utils import managed, values, versions
from ...module_utils.slurm import confinement, paths, syntax
from ...module_utils.slurm.model import Line, Node, SlurmFacts
from ...module_utils.slurm.paths import ROLE
from ...module_utils.slurm.syntax import Keys
from .. import templates
from . import accounting, partitions
from .model import Addressing, Settings, SharedConfig

FEW_NODES = 16
# A user's key drops the key of ours that Slurm does not accept beside it.
EXCLUSIVE = {
    "defmempercpu": "defmempernode",
    "defmempernode": "defmempercpu",
    "propagateresourcelimits": "propagateresourcelimitsexcept",
}


def identity(host: SlurmFacts, at: Addressing, binds_cores: bool) -> Keys:
    """A host that has run Slurm keeps its cluster name, its queue and the user who owns that."""
    current = host["current"]["settings"]
    # A slurm.conf that never ran, such as a package's example, has no state in Slurm's default folders.
    if not host["in_use"]:
        current = {key: value for key, value in current.items() if paths.STATE_DEFAULTS.get(key) != value}
    keys = Keys(
        ClusterName=host["saved_cluster"] or current.get("clustername", "gpunode"),
        SlurmctldHost=f"{at['name']}({at['address']})",
        SlurmctldPort=6817,
        SlurmdPort=6818,
        SlurmUser=current["slurmuser"] if host["in_use"] else paths.ACCOUNT,
        AuthType="auth/munge",
        AuthInfo=f"socket={host['munge_socket']}" if host["munge_socket"] else None,
        PluginDir=host["plugin_dir"] if host["prefix"] else None,
        StateSaveLocation=current.get("statesavelocation", paths.STATE_FOLDER),
        SlurmdSpoolDir=current.get("slurmdspooldir", paths.SPOOL_FOLDER),
        SlurmctldPidFile="/run/slurmctld/slurmctld.pid",
        SlurmdPidFile="/run/slurmd.pid",
        SlurmctldLogFile=f"{paths.LOG_FOLDER}/slurmctld.log",
        SlurmdLogFile=f"{paths.LOG_FOLDER}/slurmd.log",
    )
    why = "Listen only where the host name resolves: on loopback."
    keys.set("CommunicationParameters", at["bind_parameters"], why)
    confined = not confinement.obstacle(host)
    keys.set("ProctrackType", "proctrack/cgroup" if confined else "proctrack/linuxproc")
    keys.set("TaskPlugin", "task/cgroup" + ",task/affinity" * binds_cores if confined else "task/none")
    return keys


def scheduling(host: SlurmFacts, nodes: Sequence[Node], types: Sequence[str]) -> Keys:
    keys = Keys(SchedulerType="sched/backfill", SelectType="select/cons_tres", SelectTypeParameters="CR_Core_Memory")
    if len(nodes) <= FEW_NODES:
        why = "Few nodes are cheap to schedule, so a job need not wait for the next round."
        keys.set("SchedulerParameters", "batch_sched_delay=0,bf_interval=1", why)
    keys.set("GresTypes", ",".join(types) or None)
    if any(node["hybrid"] for node in nodes) and versions.within(host["version"], ">=23.2"):
        keys.set("SlurmdParameters", "allow_ecores", "Count efficiency cores too.")
    keys.set("ReturnToService", 2, "Take jobs again after an unannounced reboot.")
    keys.set("KillWait", 60, "Big GPU jobs take long to end; the defaults would drain the node.")
    keys.set("UnkillableStepTimeout", 300)
    if any(node["rdma"] for node in nodes):
        why = "RDMA locks memory, whatever the submitter's shell allows."
        keys.set("PropagateResourceLimitsExcept", "MEMLOCK", why)
    return keys


def apply_overrides(keys: Keys, settings: Settings, saved_cluster: str | None) -> None:
    for key, value in settings["config"].items():
        if value and key.lower() in EXCLUSIVE:
            keys.set(EXCLUSIVE[key.lower()], None)
    keys.override(settings["config"], f"From {ROLE}_config.")
    if saved_cluster and keys.get("ClusterName").lower() != saved_cluster.lower():
        fix = (
            f"Slurm's saved state belongs to the cluster {saved_cluster!r}. Keep that name, or stop Slurm and "
            "move the folder at StateSaveLocation away, which empties the queue."
        )
        raise values.refuse(f"{ROLE}_config.ClusterName", keys.get("ClusterName"), fix)


def plan(
    settings: Settings, host: SlurmFacts, at: Addressing, nodes: Sequence[Node]
) -> tuple[SharedConfig, list[Line]]:
    """`host` is the controller. The lines are the same configuration as the guard reads it."""
    main, shares = partitions.main_nodes(nodes), [node["shares"] for node in nodes]
    types = ["gpu"] * any(each["gpus"] for each in shares) + ["shard"] * any(each["small_jobs"] for each in shares)
    has_lua = "job_submit_lua" in (host["plugins"] or ["job_submit_lua"])
    routes = partitions.sets_aside(main[0]["shares"], settings) and has_lua
    own_lua = any(file["name"] == "job_submit.lua" for file in settings["files"])
    if own_lua and not has_lua:
        raise values.refuse(f"{ROLE}_files", "job_submit.lua", "this Slurm was built without Lua. Rebuild it with Lua.")
    binds_cores, accounts = all(node["binds_cores"] for node in nodes), accounting.is_wanted(settings, host)

    keys = identity(host, at, binds_cores)
    keys.entries.update(scheduling(host, nodes, types).entries)
    keys.set("JobSubmitPlugins", "lua" if routes or own_lua else None)
    keys.set("EnforcePartLimits", "ALL" if settings["max_time"] else None, "A job past the limit would wait for ever.")
    if types and settings["health_interval"]:
        keys.set("HealthCheckProgram", f"{host['config_dir']}/{paths.HEALTH_SCRIPT}")
        keys.set("HealthCheckInterval", settings["health_interval"])
    keys.entries.update(accounting.keys(settings, at["address"], types).entries if accounts else {})
    keys.entries.update(partitions.least_defaults(main, settings).entries)
    apply_overrides(keys, settings, host["saved_cluster"])
    node_lines = [Keys.of(node["entries"]) for node in nodes]
    queues = partitions.plan(nodes, settings, accounting.billing(settings, types) if accounts else Keys())

    includes = [file for file in settings["files"] if file["include"]]
    lines = [{key: value} for key, value in keys.parsed().items()] + [each.parsed() for each in (*node_lines, *queues)]
    lines += [line for file in includes for line in syntax.parse_lines(file["content"])]
    text = templates.render(ROLE, "slurm.conf", keys=keys, nodes=node_lines, partitions=queues, includes=includes)
    shared = SharedConfig(
        slurm_conf=text,
        digest=managed.digest([text, settings["files"]] if settings["files"] else text),
        settings=keys.parsed(),
        files=settings["files"],
        routes_cpu_jobs=routes,
        binds_cores=binds_cores,
        accounting=accounts,
    )
    return shared, lines
