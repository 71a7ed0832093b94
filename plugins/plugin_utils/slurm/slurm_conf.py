"""Plan the slurm.conf that all hosts share."""

from __future__ import annotations

from collections.abc import Sequence

from ...module_utils import values, versions
from ...module_utils.slurm import confinement, paths, syntax
from ...module_utils.slurm.model import Line, Node, SlurmFacts
from ...module_utils.slurm.paths import ROLE
from ...module_utils.slurm.syntax import Keys
from ...module_utils.system import managed
from .. import templates
from . import accounting, contributions, differences, job_defaults, lab_policy, partitions, scheduling, submit_rules
from .model import Addressing, NodePlan, Settings, SharedConfig, SubmitRules

# Slurm rejects these pairs of keys together. If the user sets the first key, the role omits the second.
EXCLUSIVE = {
    "defmempercpu": "defmempernode",
    "defmempernode": "defmempercpu",
    "propagateresourcelimits": "propagateresourcelimitsexcept",
}


def identity(host: SlurmFacts, at: Addressing, binds_cores: bool) -> Keys:
    """Return the keys for names, ports, paths and plugins.

    A host that has already run Slurm keeps its ClusterName, its state folders and its SlurmUser.
    """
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
        PluginDir=host["plugin_dir"] if host["prefix"] and not host["origin"]["is_built"] else None,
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


def running_jobs(host: SlurmFacts, nodes: Sequence[Node], types: Sequence[str]) -> Keys:
    keys = Keys(SchedulerType="sched/backfill", SelectType="select/cons_tres", SelectTypeParameters="CR_Core_Memory")
    keys.set("GresTypes", ",".join(types) or None)
    if any(node["hybrid"] for node in nodes) and versions.within(host["version"], ">=23.2"):
        keys.set("SlurmdParameters", "allow_ecores", "Count efficiency cores too.")
    keys.set("LaunchParameters", "use_interactive_step", "salloc opens its shell inside the job.")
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


def plan_notes(
    settings: Settings, host: SlurmFacts, keys: Keys, accounts: bool, rules: SubmitRules | None
) -> list[str]:
    notes = []
    if accounts and not keys.get("JobAcctGatherType") and "jobacctgathertype" not in map(str.lower, settings["config"]):
        notes.append("sacct does not show the memory that jobs use yet. To enable that, run again while no job runs.")
    if lab_policy.has_limits(settings["gpu_limits"]) and not (rules and rules["registers_users"]):
        cause = job_defaults.lua_obstacle(settings, host)
        notes.append(f"A new user cannot submit until the next run, because {cause}. List LDAP users in {ROLE}_users.")
    if settings["accounting"] is None and not keys.get("AccountingStorageType"):
        notes.append(accounting.offer(settings, host))
    return notes


def plan(
    own: NodePlan, host: SlurmFacts, nodes: Sequence[Node], pins_srun_ports: bool
) -> tuple[SharedConfig, list[Line]]:
    """Plan slurm.conf on `host`, the controller. Also return its parsed lines, for `guard.losses`."""
    at, by_role = own["member"], own["contributions"]
    settings: Settings = {**own["settings"], "files": contributions.all_files(own["settings"]["files"], by_role)}
    main, shares = partitions.main_nodes(nodes), [node["shares"] for node in nodes]
    types = ["gpu"] * any(each["gpus"] for each in shares) + ["shard"] * any(each["small_jobs"] for each in shares)
    own_lua = any(file["name"] == "job_submit.lua" for file in settings["files"])
    if own_lua and not job_defaults.has_lua_plugin(host):
        raise values.refuse(f"{ROLE}_files", "job_submit.lua", "this Slurm was built without Lua. Rebuild it with Lua.")
    binds_cores, accounts = all(node["binds_cores"] for node in nodes), accounting.is_wanted(settings, host)
    wanted, obstacle = job_defaults.wanted_policy(settings, host), job_defaults.obstacle(settings, host)
    policy = "per_gpu" if wanted == "flexible" and obstacle else wanted
    queues = partitions.plan(nodes, settings, policy, accounting.billing(settings, types) if accounts else Keys())
    node_lines = [Keys.of(node["entries"]) for node in nodes]
    includes = [file for file in settings["files"] if file["include"]]
    included = [line for file in includes for line in syntax.parse_lines(file["content"])]
    lines = [each.parsed() for each in node_lines]
    rules = submit_rules.plan(settings, host, nodes, queues, lines + included, policy, accounts)
    cpu_jobs_pass = bool(rules and rules["routes_cpu_jobs"]) and not scheduling.sets_own_order(settings)
    if cpu_jobs_pass:
        partitions.put_cpu_jobs_first(queues)
    queues = [*lab_policy.partition_defaults(settings), *queues]
    lines += [each.parsed() for each in queues] + included
    longest = scheduling.longest_job(lines)
    is_bounded = bool(longest) or not scheduling.needs_backfill(host, accounts)

    keys = identity(host, at, binds_cores)
    keys.entries.update(running_jobs(host, nodes, types).entries)
    keys.entries.update(scheduling.parameters(settings, len(nodes), longest, is_bounded, cpu_jobs_pass).entries)
    keys.entries.update(scheduling.priorities(accounts, cpu_jobs_pass).entries)
    keys.set("SrunPortRange", paths.SRUN_PORTS if pins_srun_ports else None, "A firewall must know these ports.")
    keys.set("JobSubmitPlugins", "lua" if rules or own_lua else None)
    why = "A job past a partition's limits would wait for ever."
    keys.set("EnforcePartLimits", "ALL" if settings["max_time"] else "ANY", why)
    checks_health = types and settings["health_interval"]
    if checks_health:
        keys.set("HealthCheckProgram", f"{host['config_dir']}/{paths.HEALTH_SCRIPT}")
        keys.set("HealthCheckInterval", settings["health_interval"])
    keys.set("JobAcctGatherType", accounting.gatherer(host, accounts), "Measure the memory that jobs use.")
    keys.entries.update(accounting.keys(settings, at["address"], types, lines).entries if accounts else {})
    keys.entries.update({**lab_policy.keys(settings).entries, **partitions.least_defaults(main, policy).entries})
    apply_overrides(keys, settings, host["saved_cluster"])
    contributions.add_keys(keys, settings["files"], list(settings["config"]), by_role)
    own_scripts = (
        {"HealthCheckProgram": paths.HEALTH_SCRIPT} if checks_health and keys.get("HealthCheckProgram") else {}
    )
    own_scripts.update({"Prolog": paths.PROLOG, "Epilog": paths.EPILOG} if types else {})
    own_scripts["TaskProlog"] = paths.TASK_PROLOG
    site_scripts = contributions.add_scripts(keys, settings["files"], host["config_dir"], own_scripts, by_role)
    notes = [job_defaults.limitation(settings, obstacle)] if types and policy == "per_gpu" else []
    notes += plan_notes(settings, host, keys, accounts, rules) + scheduling.notes(settings, keys.parsed(), is_bounded)
    lines = [{key: value} for key, value in keys.parsed().items()] + lines
    text = templates.render(ROLE, "slurm.conf", keys=keys, nodes=node_lines, partitions=queues, includes=includes)
    # The text grows with the cluster, so it is searched once here and not for each host.
    hidden = differences.without_secrets(text)
    shared = SharedConfig(
        slurm_conf=text,
        slurm_conf_for_history=None if hidden == text else hidden,
        digest=managed.digest([text, settings["files"], rules]),
        settings=keys.parsed(),
        files=settings["files"],
        policy=wanted,
        policy_in_force=policy,
        submit_rules=rules,
        own_scripts=list(own_scripts.values()),
        site_scripts=site_scripts,
        binds_cores=binds_cores,
        accounting=accounts,
        notes=[note for note in notes if note],
    )
    return shared, lines
