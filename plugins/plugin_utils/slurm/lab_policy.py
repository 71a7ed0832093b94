"""Plan the debug queue, the preemptible queue, and the GPUs that one user may hold in each queue."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ...module_utils import values
from ...module_utils.slurm import syntax
from ...module_utils.slurm.paths import NO_LIMIT, ORDINARY_QOS, QUEUE_QOS, ROLE, UNLIMITED, USER_QOS
from ...module_utils.slurm.syntax import Keys
from .model import GpuLimits, Queue, Settings

# Slurm starts the jobs of a higher tier first. An ordinary partition has the tier 1.
DEBUG_TIER, PREEMPTIBLE_TIER = 10, 0


def read_queue(kind: str, given: object) -> Queue | None:
    """Read the debug or preemptible queue's variable: a boolean, or a dictionary that overrides the defaults."""
    variable = f"{ROLE}_{kind}_queue"
    if not isinstance(given, Mapping) and not values.flag(variable, given):
        return None
    known = ("name", "max_time", *["grace_time"] * (kind == "preemptible"))
    entry = values.record(variable, given if isinstance(given, Mapping) else {}, known)
    max_time = entry.get("max_time", "30m" if kind == "debug" else None)
    return Queue(
        name=values.identifier(f"{variable}.name", entry.get("name", kind)),
        max_time=None if values.unset(max_time) else syntax.duration(f"{variable}.max_time", max_time) or "INFINITE",
        grace_seconds=values.count(f"{variable}.grace_time", entry.get("grace_time", 0)),
    )


def read_limits(variables: Mapping[str, object]) -> GpuLimits:
    """Read the GPU limits from the role's variables (without their prefix), or from those of a history entry."""

    def exceptions(kind: str) -> dict[str, int | None]:
        variable = f"{ROLE}_{kind}_gpu_limits"
        return {
            (values.user_name(variable, name) if kind == "user" else values.identifier(f"A key of {variable}", name)): (
                None if values.trimmed(limit).lower() == "unlimited" else values.count(f"{variable}.{name}", limit)
            )
            for name, limit in values.mapping(variable, variables.get(f"{kind}_gpu_limits")).items()
        }

    limit = variables.get("gpu_limit")
    everyone = None if values.unset(limit) else values.count(f"{ROLE}_gpu_limit", limit, 1)
    users, queues = exceptions("user"), exceptions("queue")
    preemptible = read_queue("preemptible", variables.get("preemptible_queue"))
    if preemptible and (everyone or users):
        queues.setdefault(preemptible["name"], None)
    return GpuLimits(everyone=everyone, users=users, queues=queues)


def has_limits(limits: GpuLimits) -> bool:
    return bool(limits["everyone"] or limits["users"] or limits["queues"])


def limit_for(limits: GpuLimits, user: str, queue: str) -> int | None:
    return limits["queues"].get(queue, limits["users"].get(user, limits["everyone"]))


def describe_changes(before: GpuLimits, after: GpuLimits) -> list[str]:
    def labelled(limits: GpuLimits) -> dict[str, int | None]:
        return {
            "one user may hold": limits["everyone"],
            **{f"{name} may hold": limit for name, limit in limits["users"].items()},
            **{f"one user may hold in {name}": limit for name, limit in limits["queues"].items()},
        }

    def shown(limits: Mapping[str, int | None], label: str) -> object:
        return "the usual limit" if label not in limits else "no limit" if limits[label] is None else limits[label]

    old, new = labelled(before), labelled(after)
    pairs = {label: (shown(old, label), shown(new, label)) for label in {**old, **new}}
    return [f"GPUs that {label}: {one} -> {other}" for label, (one, other) in pairs.items() if one != other]


def qos_limits(limits: GpuLimits) -> dict[str, int]:
    """The limit of each QOS.

    Slurm counts a job in its own QOS and in its partition's. So once a queue has a limit of its own, the usual limit
    moves from the jobs' QOS to one that the other partitions share.
    """
    usual = limits["everyone"] or NO_LIMIT
    planned = {"normal": NO_LIMIT, ORDINARY_QOS: usual} if limits["queues"] else {"normal": usual}
    for prefix, exceptions in ((QUEUE_QOS, limits["queues"]), (USER_QOS, limits["users"])):
        planned.update({prefix + name.lower(): UNLIMITED if n is None else n for name, n in exceptions.items()})
    return planned


def keys(settings: Settings) -> Keys:
    planned = Keys()
    if settings["preemptible_queue"]:
        planned.set("PreemptType", "preempt/partition_prio", "Other jobs take the place of preemptible ones.")
        planned.set("PreemptMode", "REQUEUE")
    return planned


def partition_defaults(settings: Settings) -> list[Keys]:
    """Return a PartitionName=DEFAULT line, which also applies to partitions in the site's own files."""
    line = Keys(PartitionName="DEFAULT")
    line.set("PreemptMode", "OFF" if settings["preemptible_queue"] else None, "only preemptible jobs give way")
    line.set("QOS", ORDINARY_QOS if settings["gpu_limits"]["queues"] else None, "it holds the usual GPU limit")
    return [line] if len(line.entries) > 1 else []


def queues(settings: Settings) -> dict[str, Keys]:
    """Return the keys that are specific to the debug queue and to the preemptible queue, by partition name."""
    found = {}
    for queue, tier in ((settings["debug_queue"], DEBUG_TIER), (settings["preemptible_queue"], PREEMPTIBLE_TIER)):
        if queue:
            own = found[queue["name"]] = Keys(MaxTime=queue["max_time"], PriorityTier=tier)
            own.set("PreemptMode", "REQUEUE" if tier == PREEMPTIBLE_TIER else None)
            own.set("GraceTime", queue["grace_seconds"] or None)
    if settings["debug_queue"] and settings["preemptible_queue"] and len(found) == 1:
        fix = "the preemptible queue has that name. Choose another."
        raise values.refuse(f"{ROLE}_debug_queue.name", settings["debug_queue"]["name"], fix)
    return found


def attach_limits(partitions: Sequence[Keys], limits: GpuLimits) -> None:
    named = {each.get("PartitionName"): each for each in partitions}
    for name in limits["queues"]:
        if name not in named:
            fix = f"there is no such queue. Use one of {', '.join(named)}."
            raise values.refuse(f"A key of {ROLE}_queue_gpu_limits", name, fix)
        named[name].set("QOS", QUEUE_QOS + name.lower())
