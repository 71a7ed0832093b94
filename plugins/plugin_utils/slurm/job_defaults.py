"""Plan a job's default resources: the memory policy, and the shares that job_submit.lua fills in."""

from __future__ import annotations

from collections.abc import Sequence

from ...module_utils import values
from ...module_utils.slurm import syntax
from ...module_utils.slurm.model import Node, SlurmFacts
from ...module_utils.slurm.paths import ROLE
from ...module_utils.slurm.plan import memory
from ...module_utils.slurm.plan.memory import Share
from ...module_utils.slurm.syntax import Keys
from .model import Settings


def wanted_policy(settings: Settings, host: SlurmFacts) -> str:
    """Resolve the policy auto: a host keeps its policy, which is per_gpu if an earlier release set it up."""
    current = host["current"]
    is_from_before = host["in_use"] and "slurm.conf" not in current["foreign_text"]
    kept = current["record"]["policy"] or ("per_gpu" if is_from_before else "flexible")
    return kept if settings["memory_policy"] == "auto" else settings["memory_policy"]


def has_lua_plugin(host: SlurmFacts) -> bool:
    """If Slurm is not installed yet, assume that it will come from packages, which include the plugin."""
    return "job_submit_lua" in (host["plugins"] or ["job_submit_lua"])


def given_key(settings: Settings, key: str, default: str) -> str:
    return next((value or "" for name, value in settings["config"].items() if name.lower() == key), default)


def lua_obstacle(settings: Settings, host: SlurmFacts) -> str | None:
    """Return why the role cannot install its own job_submit.lua, or None if it can."""
    script = f"{host['config_dir']}/job_submit.lua"
    if not has_lua_plugin(host):
        return "this Slurm has no job_submit/lua plugin that it can load"
    if "lua" not in given_key(settings, "jobsubmitplugins", "lua"):
        return f"JobSubmitPlugins in {ROLE}_config leaves out lua"
    if script in host["current"]["foreign"] and not any(file["name"] == "job_submit.lua" for file in settings["files"]):
        return f"{script} is the site's own, and is not listed in {ROLE}_files"
    return None


def obstacle(settings: Settings, host: SlurmFacts) -> str | None:
    """Why the policy flexible cannot be used."""
    counts_gpus = "cons_tres" in given_key(settings, "selecttype", "cons_tres")
    return lua_obstacle(settings, host) or (None if counts_gpus else "SelectType is not select/cons_tres")


def limitation(settings: Settings, cause: str | None) -> str | None:
    """Return a note about the drawbacks of the policy per_gpu, unless the admin chose that policy."""
    if settings["memory_policy"] == "per_gpu":
        return None
    loss = "A GPU can stand idle beside a small CPU job, or a job that gives its own --mem, --hint or --ntasks"
    if cause:
        return f"The memory policy is per_gpu, because {cause}. {loss}."
    return f"This host keeps the memory policy per_gpu. {loss}. To prevent that, set {ROLE}_memory_policy=flexible."


def of_nodes(nodes: Sequence[Node], settings: Settings, partition: Keys | None = None) -> Share:
    """Return the smallest share among the GPU nodes.

    A field is 0 if the site sets that default in slurm.conf. `cores` is also 0 if a node has fewer cores than GPUs.
    """
    shares = [
        memory.share_of_each_gpu(
            left["gpus"], left["cores"], left["threads"], left["memory_mib"], not settings["cpu_job_cores"]
        )
        for left in (node["shares"] for node in nodes)
        if left["gpus"]
    ]
    least = Share(*map(min, zip(*shares))) if shares else Share(0, 0, 1, 0, 0)
    named = {*map(str.lower, settings["config"]), *(partition.entries if partition else ())}
    return Share(
        gpus=least.gpus,
        cores=0 if "defcpupergpu" in named else least.cores,
        threads=least.threads,
        memory_mib=0 if "defmempergpu" in named else least.memory_mib,
        memory_per_cpu_mib=0 if named & {"defmempercpu", "defmempernode"} else least.memory_per_cpu_mib,
        nodes=len(shares),
    )


def by_partition(nodes: Sequence[Node], settings: Settings, partitions: Sequence[Keys]) -> dict[str, Share]:
    """Return each partition's share. The entry "" applies to partitions that the role does not know."""
    shares = {"": of_nodes(nodes, settings)}
    for keys in partitions:
        listed = set(syntax.host_list(keys.get("Nodes")))
        own = [node for node in nodes if node["name"] in listed]
        shares[keys.get("PartitionName")] = of_nodes(own or nodes, settings, keys)
    return shares


def describe(share: Share) -> str:
    cpus = f"{values.plural(share.cores * share.threads, 'CPU')} and " if share.cores else ""
    memory_mib = f"{share.memory_mib} MiB" if share.memory_mib else "the site's default memory"
    otherwise = f"; without a GPU, {share.memory_per_cpu_mib} MiB for each CPU" if share.memory_per_cpu_mib else ""
    return f"{cpus}{memory_mib} for each GPU{otherwise}"
