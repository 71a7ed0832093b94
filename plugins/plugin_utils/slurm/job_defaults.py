"""Plan a job's default resources: the memory policy, and the shares that job_submit.lua fills in."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ...module_utils import values
from ...module_utils.slurm import syntax
from ...module_utils.slurm.model import Node, Shares, SlurmFacts
from ...module_utils.slurm.paths import ROLE
from ...module_utils.slurm.plan import memory
from ...module_utils.slurm.syntax import Keys
from .model import Settings

POLICIES = ("auto", "flexible", *memory.POLICIES)
# A GPU gives up one core for small jobs if it keeps this fraction of an even share, or if no core would be spare.
LEAST_PART = 0.85
# One part in this many of the memory is left for jobs without GPUs.
SPARE_MEMORY_PARTS = 16


class Share(NamedTuple):
    """The defaults of one partition. job_submit.lua leaves the job alone where a field is 0."""

    gpus: int  # on a node
    cores: int  # for each GPU
    threads: int
    memory_mib: int  # for each GPU
    memory_per_cpu_mib: int  # for a job without GPUs
    nodes: int = 1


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


def cores_for_each_gpu(cores: int, gpus: int) -> int:
    """Return 0 (no default) if there are fewer cores than GPUs, so that a job can still ask for all GPUs."""
    even = cores // gpus
    if not even:
        return 0
    return max(1, even - 1 if cores % gpus == 0 or even - 1 >= LEAST_PART * cores / gpus else even)


def of_node(left: Shares, leaves_spare: bool) -> Share:
    """Divide a node among its GPUs. `leaves_spare` keeps a little free, so that a small CPU job blocks no GPU."""
    gpus, cores, threads, memory_mib = left["gpus"], left["cores"], left["threads"], left["memory_mib"]
    if not leaves_spare:
        return Share(gpus, cores // gpus, threads, memory_mib // gpus, 0)
    each, spare_mib = cores_for_each_gpu(cores, gpus), memory_mib // SPARE_MEMORY_PARTS
    per_core = min(spare_mib // max(1, cores - each * gpus), memory_mib // cores)
    return Share(gpus, each, threads, max(1, (memory_mib - spare_mib) // gpus), max(1, per_core // threads))


def of_nodes(nodes: Sequence[Node], settings: Settings, partition: Keys | None = None) -> Share:
    """Return the smallest share among the GPU nodes.

    A field is 0 if the site sets that default in slurm.conf. `cores` is also 0 if a node has fewer cores than GPUs.
    """
    shares = [of_node(node["shares"], not settings["cpu_job_cores"]) for node in nodes if node["shares"]["gpus"]]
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
