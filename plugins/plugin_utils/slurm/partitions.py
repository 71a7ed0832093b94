"""Plan the partitions, and the default share of a node that each job gets."""

from __future__ import annotations

from collections.abc import Sequence

from ...module_utils import values
from ...module_utils.slurm import syntax
from ...module_utils.slurm.model import Node, Shares
from ...module_utils.slurm.paths import CPU_PARTITION, ROLE
from ...module_utils.slurm.plan import memory
from ...module_utils.slurm.syntax import Keys
from . import lab_policy
from .model import Overrides, Settings


def caps_cpu_jobs(left: Shares, settings: Settings) -> bool:
    """Whether CPU-only jobs are limited to a part of the node."""
    return bool(left["gpus"] and settings["cpu_job_cores"])


def default_keys(left: Shares, policy: str) -> Keys:
    """Without a memory default, the first job takes all memory and the other GPUs stand idle."""
    keys, gpus, cores, threads = Keys(), left["gpus"], left["cores"], left["threads"]
    for key, parts in memory.divisors(policy, gpus, cores, threads, left["small_jobs"]).items():
        if key == "DefMemPerGPU" and policy == "flexible":
            continue
        if key != "DefMemPerNode":
            among = values.plural(parts, key.removeprefix("DefMemPer"))
        elif policy == "flexible":
            among = f"{parts}, for a job whose memory job_submit.lua does not fill in"
        elif policy == "per_gpu":
            among = f"{parts}, for a job without GPUs"
        else:
            among = (
                f"{values.plural(parts, 'shard' if left['small_jobs'] else 'GPU')}, for every job"
                if gpus
                else f"{parts} jobs"
            )
        keys.set(key, left["memory_mib"] // parts, f"{left['memory_mib']} MiB / {among}")
        # With fewer cores than GPUs, any default would make Slurm refuse a job that asks for all GPUs.
        if key == "DefMemPerGPU" and cores >= gpus:
            each = min(cores // gpus, left["nearby_cores"] or cores)
            even = f"{cores} cores / {among}"
            why = even if each == cores // gpus else "the cores that each GPU can have on its own socket"
            keys.set("DefCpuPerGPU", each * threads, f"{why}, x {threads} threads")
    return keys


def least_defaults(nodes: Sequence[Node], policy: str) -> Keys:
    """Return the smallest defaults among the nodes, because Slurm has defaults per partition but not per node."""
    distinct = {tuple(node["shares"].items()): node["shares"] for node in nodes}.values()
    defaults = [default_keys(shares, policy).entries for shares in distinct]
    common = (key for key in defaults[0] if all(key in each for each in defaults))
    return Keys.of(min((each[key] for each in defaults), key=lambda entry: int(entry[1])) for key in common)


def main_nodes(nodes: Sequence[Node]) -> Sequence[Node]:
    """Return the nodes that determine the cluster's defaults: the GPU nodes, or all nodes if none has a GPU."""
    return [node for node in nodes if node["shares"]["gpus"]] or nodes


def by_hardware(nodes: Sequence[Node]) -> dict[str, Sequence[Node]]:
    """A partition for each kind of node. Its name depends on no other node, so it stays as the cluster grows."""
    kinds: dict[str, list[Node]] = {}
    for node in nodes:
        left = node["shares"]
        gibibytes = round(left["memory_mib"] / (left["gpus"] or left["cores"] * left["threads"]) / 1024)
        kinds.setdefault(f"{node['models']}_{gibibytes}g", []).append(node)
    plain = [node for node in nodes if not node["shares"]["gpus"]]
    beside = {CPU_PARTITION: plain} if plain and len(plain) < len(nodes) else {}
    return {**beside, **kinds} if len(kinds) > 1 else {}


def fit_default_time(keys: Keys, own: Overrides) -> None:
    """A partition with a short limit does not inherit a longer default, with which no job could start there."""
    if not syntax.is_longer(keys.get("DefaultTime"), keys.get("MaxTime")):
        return
    if "defaulttime" in map(str.lower, own):
        name, fix = (
            f"{ROLE}_partitions",
            f"its DefaultTime is longer than its MaxTime ({keys.get('MaxTime')}). Shorten it.",
        )
        raise values.refuse(name, keys.get("PartitionName"), fix)
    keys.set("DefaultTime", None)


def put_cpu_jobs_first(planned: Sequence[Keys]) -> None:
    """CPU-only jobs have cores of their own, so they neither wait behind GPU jobs nor keep those waiting."""
    for keys in (keys for keys in planned if keys.get("PartitionName") == CPU_PARTITION):
        keys.set("PriorityTier", keys.get("PriorityTier", "2"), "its jobs are looked at first")
        keys.set("PriorityJobFactor", "0", "and they stay below bf_min_prio_reserve")


def plan(nodes: Sequence[Node], settings: Settings, policy: str, common: Keys) -> list[Keys]:
    """`common` has the keys that every partition gets."""
    left = main_nodes(nodes)[0]["shares"]
    wanted = dict(settings["partitions"]) or {"gpu" if left["gpus"] else CPU_PARTITION: {}}
    capped = CPU_PARTITION if caps_cpu_jobs(left, settings) else None
    if capped:
        wanted = {"gpu": {}, **wanted} if list(wanted) == [capped] else {**wanted, capped: wanted.get(capped, {})}
    groups = dict.fromkeys(wanted, nodes if settings["partitions"] else main_nodes(nodes))
    if not settings["partitions"]:
        groups.update({name: group for name, group in by_hardware(nodes).items() if name not in wanted})
    special = lab_policy.queues(settings)
    groups.update({name: main_nodes(nodes) for name in special if name not in groups})
    result = []
    for name, group in groups.items():
        listed = ",".join(node["name"] for node in group)
        keys = Keys(PartitionName=name, Nodes=listed, MaxTime=settings["max_time"] or "INFINITE", State="UP")
        keys.set("DefaultTime", settings["default_time"])
        keys.entries.update(common.entries)
        if name in special:
            keys.entries.update(special[name].entries)
        elif name not in wanted:
            keys.entries.update(least_defaults(group, policy).entries)
        elif name == capped:
            cores, memory_mib = settings["cpu_job_cores"], settings["cpu_job_memory_mib"]
            cpus = cores * left["threads"]
            keys.set("MaxCPUsPerNode", cpus, f"{cores} x {left['threads']} CPUs set aside")
            keys.set("DefMemPerCPU", memory_mib // cpus, f"{memory_mib} MiB / {cpus}")
            keys.set("MaxMemPerCPU", memory_mib // cpus, "more memory takes more of those CPUs")
        keys.override(wanted.get(name, {}))
        fit_default_time(keys, wanted.get(name, {}))
        result.append(keys)
    if not any(keys.get("Default").upper() in ("YES", "TRUE", "1") for keys in result):
        next(keys for keys in result if keys.get("PartitionName") != capped).set("Default", "YES")
    lab_policy.attach_limits(result, settings["gpu_limits"])
    return result
