"""Plan what job_submit.lua does with a new job."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from ...module_utils.slurm import config, paths, syntax
from ...module_utils.slurm.model import Line, Node, SlurmFacts
from ...module_utils.slurm.plan import impact
from ...module_utils.slurm.syntax import Keys
from . import job_defaults, lab_policy, partitions
from .model import GpuLimits, Settings, SubmitRules


def resources(node: Line) -> Counter[str]:
    sockets, cores, threads = impact.geometry(node)
    memory_mib = impact.number(node, "realmemory") - impact.number(node, "memspeclimit", 0)
    own = Counter(node=1, cpu=sockets * cores * threads, memory=memory_mib)
    return own + syntax.gres_counts(node.get("gres", ""))


def sizes(lines: Sequence[Line]) -> dict[str, list[int]]:
    """For each resource: the least and the most that a node with this resource has, and the total of all nodes."""
    amounts: dict[str, list[int]] = {}
    for node in config.entities(lines, "nodename").values():
        for name, amount in resources(node).items():
            amounts.setdefault(name, []).append(amount)
    return {name: [min(each), max(each), sum(each)] for name, each in sorted(amounts.items())}


def limits_by_qos(limits: GpuLimits) -> dict[str, int]:
    """Return the limit of a job in each QOS. That of the QOS normal applies in the ordinary queues."""
    if not lab_policy.has_limits(limits):
        return {}
    return {**lab_policy.qos_limits(limits), "normal": limits["everyone"] or paths.UNLIMITED}


def plan(
    settings: Settings,
    host: SlurmFacts,
    nodes: Sequence[Node],
    queues: Sequence[Keys],
    lines: Sequence[Line],
    policy: str,
    accounts: bool,
) -> SubmitRules | None:
    """Return None if the role installs no script. `lines` has the nodes' lines, also those in the site's own files."""
    left, limits = partitions.main_nodes(nodes)[0]["shares"], settings["gpu_limits"]
    shares = job_defaults.by_partition(nodes, settings, queues) if policy == "flexible" and left["gpus"] else {}
    is_usable = not job_defaults.lua_obstacle(settings, host)
    rules = SubmitRules(
        routes_cpu_jobs=partitions.caps_cpu_jobs(left, settings),
        shares={name: list(share) for name, share in shares.items()},
        shards=settings["shards"],
        sizes=sizes(lines),
        gpu_limits=limits_by_qos(limits),
        registers_users=accounts and is_usable,
    )
    is_needed = rules["routes_cpu_jobs"] or (limits["users"] and limits["queues"])
    return rules if (is_usable or is_needed) and job_defaults.has_lua_plugin(host) else None
