"""Check the variables of slurm_single_node, and turn them into `Settings`."""

from __future__ import annotations

from collections.abc import Mapping

from ...module_utils import values
from ...module_utils.slurm import selection, syntax
from ...module_utils.slurm.paths import ROLE
from ...module_utils.slurm.plan import memory
from .. import shipped
from . import differences, lab_policy, mig_layout, scheduling, site_files
from .model import Overrides, Settings

# These keys belong on the NodeName line. Users set them in slurm_single_node_config, like any other key.
NODE_KEYS = {
    *("boards", "sockets", "socketsperboard", "corespersocket", "threadspercore", "cpus", "cpubind"),
    *("corespeccount", "cpuspeclist", "realmemory", "memspeclimit", "tmpdisk"),
    *("feature", "features", "gres", "nodeaddr", "nodehostname", "weight"),
}
MINUTE_KEYS = {
    *("maxtime", "defaulttime", "overtimelimit", "preemptexempttime", "resvoverrun"),
    *("prioritydecayhalflife", "prioritymaxage", "prioritycalcperiod"),
}
PATH_KEYS = {
    *("statesavelocation", "slurmdspooldir"),
    *("slurmctldpidfile", "slurmdpidfile", "slurmctldlogfile", "slurmdlogfile"),
}


def refuse_clock_times(name: str, given: object) -> None:
    """Refuse a number that probably comes from an unquoted time.

    YAML reads 4:00:00 as 14400 and 30:00 as 1800, which Slurm would take as minutes. Plain minutes are valid too, so a
    number is accepted if it is below 600, or if it is a multiple of 12 hours (720) that a round clock time (a multiple
    of 300) cannot produce.
    """
    for key, value in values.mapping(name, given).items():
        is_number = key.lower() in MINUTE_KEYS and isinstance(value, int)
        if is_number and value >= 600 and (value % 720 or value % 300 == 0):
            clock = f"{value // 3600}:{value // 60 % 60:02}:{value % 60:02}"
            fix = f'YAML makes that number of an unquoted time. Write "{clock}" in quotes, or "{value}" for minutes.'
            raise values.refuse(f"{name}.{key}", value, fix)


def config_keys(given: object, name: str = f"{ROLE}_config") -> Overrides:
    refuse_clock_times(name, given)
    keys = syntax.user_keys(name, given)
    for key, value in keys.items():
        if key.lower() in ("nodename", "partitionname", "include"):
            fix = f"give the node's keys, such as RealMemory, one by one. Use {ROLE}_partitions and {ROLE}_files."
            raise values.refuse(f"{name}.{key}", value, fix)
        if value == differences.HIDDEN:
            raise values.refuse(f"{name}.{key}", value, "that is a placeholder. Copy the real secret from slurm.conf.")
        if value and key.lower() in PATH_KEYS:
            keys[key] = values.path(f"{name}.{key}", value)
        if value and key.lower() in ("clustername", "slurmuser"):
            values.identifier(f"{name}.{key}", value)
    return keys


def partitions(given: object) -> dict[str, Overrides]:
    result = {}
    for at, item in enumerate(values.sequence(f"{ROLE}_partitions", given)):
        variable = f"{ROLE}_partitions[{at}]"
        refuse_clock_times(variable, item)
        keys = values.mapping(variable, item)
        label = next((key for key in keys if key.lower() == "name"), "name")
        name = values.identifier(f"{variable}.name", keys.pop(label, None))
        if name in result or name.lower() == "default":
            raise values.refuse(f"{variable}.name", name, "that name is taken. Choose another.")
        result[name] = syntax.user_keys(variable, keys)
    return result


def cpu_jobs(given: object) -> tuple[int, int]:
    name = f"{ROLE}_cpu_jobs"
    aside = {key.lower(): value for key, value in values.mapping(name, given).items()}
    if not aside:
        return 0, 0
    if set(aside) != {"cores", "memory_mib"}:
        raise values.refuse(name, given, "give both cores and memory_mib, as in {cores: 4, memory_mib: 16384}.")
    cores = values.count(f"{name}.cores", aside["cores"], 1)
    return cores, values.mebibytes(f"{name}.memory_mib", aside["memory_mib"], 1)


def read(variables: Mapping[str, object], read_file: site_files.ReadFile, force_check: object) -> Settings:
    """`variables` has the role's variables without their prefix."""

    def count(key: str, minimum: int = 0) -> int | None:
        return None if values.unset(variables.get(key)) else values.count(f"{ROLE}_{key}", variables[key], minimum)

    keys, reserve = config_keys(variables.get("config")), variables.get("reserved_memory_mib")
    interval = count("health_interval")
    cores, memory_mib = cpu_jobs(variables.get("cpu_jobs"))
    policy, bound = variables.get("memory_policy", "auto"), variables.get("overtake_for")
    max_time, default_time = (
        syntax.duration(f"{ROLE}_{key}", variables.get(key)) for key in ("max_time", "default_time")
    )
    if syntax.is_longer(default_time, max_time):
        fix = f"it is longer than {ROLE}_max_time ({variables['max_time']}). Shorten it, or raise that limit."
        raise values.refuse(f"{ROLE}_default_time", variables["default_time"], fix)
    return Settings(
        config={key: value for key, value in keys.items() if key.lower() not in NODE_KEYS},
        node_config={key: value for key, value in keys.items() if key.lower() in NODE_KEYS},
        cgroup_config=syntax.user_keys(f"{ROLE}_cgroup_config", variables.get("cgroup_config")),
        partitions=partitions(variables.get("partitions")),
        files=site_files.read(variables.get("files"), read_file),
        reserved_memory_mib=None if values.unset(reserve) else values.mebibytes(f"{ROLE}_reserved_memory_mib", reserve),
        memory_policy=values.choice(f"{ROLE}_memory_policy", policy, memory.POLICIES),
        cpu_job_cores=cores,
        cpu_job_memory_mib=memory_mib,
        gpu_count=count("gpu_count"),
        exclude_gpus=selection.read_exclusions(variables.get("exclude_gpus")),
        mig_layout=mig_layout.read(variables.get("mig_layout")),
        replace_config=values.flag(f"{ROLE}_replace_config", variables.get("replace_config")),
        force=values.flag(f"{ROLE}_force", variables.get("force")),
        force_check=values.flag("gpunode_force_proof", force_check),
        shards=count("shards") or 0,
        max_time=max_time,
        default_time=default_time,
        overtake_seconds=scheduling.read_bound(
            shipped.short_defaults(ROLE)["overtake_for"] if values.unset(bound) else bound
        ),
        health_interval=120 if interval is None else interval,
        require_empty_gpus=values.optional_flag(f"{ROLE}_require_empty_gpus", variables.get("require_empty_gpus"))
        is not False,
        accounting=values.optional_flag(f"{ROLE}_accounting", variables.get("accounting")),
        database_failed=False,
        gpu_limits=lab_policy.read_limits(variables),
        debug_queue=lab_policy.read_queue("debug", variables.get("debug_queue")),
        preemptible_queue=lab_policy.read_queue("preemptible", variables.get("preemptible_queue")),
        users=values.user_names(f"{ROLE}_users", variables.get("users")),
    )
