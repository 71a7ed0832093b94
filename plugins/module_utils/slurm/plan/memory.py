"""Divide a host's memory among its jobs. The role, the module slurm_memory_info and the filter all use this."""

from __future__ import annotations

from typing import NamedTuple

from ... import values

POLICIES = ("auto", "flexible", "per_gpu", "per_node")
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


def default_reserve(memory_mib: int) -> int:
    """Return 5% of the memory, between 1 and 32 GiB, but never more than a quarter of the memory."""
    return min(max(memory_mib // 20, 1024), 32768, memory_mib // 4)


def reserve(name: str, asked: object, memory_mib: int, shares: int) -> int:
    """Return the MiB reserved for the system. Refuse a value that leaves less than 1 MiB for each share."""
    reserved = default_reserve(memory_mib) if values.unset(asked) else values.mebibytes(name, asked)
    if memory_mib - reserved < shares:
        fix = f"the host has {memory_mib} MiB, so nothing is left for jobs. Lower it, or unset it for the default."
        raise values.refuse(name, asked, fix)
    return reserved


def divisors(policy: str, gpus: int, cores: int, threads: int = 1, small_jobs: int = 0) -> dict[str, int]:
    """For each memory default of slurm.conf, the number that the jobs' memory is divided by."""
    if policy == "per_node":
        return {"DefMemPerNode": small_jobs or gpus or max(cores, 2)}
    if gpus:
        return {"DefMemPerGPU": gpus, "DefMemPerNode": max(small_jobs, gpus, 2)}
    return {"DefMemPerCPU": cores * threads}


def cores_for_each_gpu(cores: int, gpus: int) -> int:
    """Return 0 (no default) if there are fewer cores than GPUs, so that a job can still ask for all GPUs."""
    even = cores // gpus
    if not even:
        return 0
    return max(1, even - 1 if cores % gpus == 0 or even - 1 >= LEAST_PART * cores / gpus else even)


def share_of_each_gpu(gpus: int, cores: int, threads: int, memory_mib: int, leaves_spare: bool) -> Share:
    """Divide a node among its GPUs. `leaves_spare` keeps a little free, so that a small CPU job blocks no GPU."""
    if not leaves_spare:
        return Share(gpus, cores // gpus, threads, memory_mib // gpus, 0)
    each, spare_mib = cores_for_each_gpu(cores, gpus), memory_mib // SPARE_MEMORY_PARTS
    per_core = min(spare_mib // max(1, cores - each * gpus), memory_mib // cores)
    return Share(gpus, each, threads, max(1, (memory_mib - spare_mib) // gpus), max(1, per_core // threads))


def divide(
    real_memory_mib: object,
    gpu_count: object,
    reserved_mib: object = None,
    policy: object = "per_node",
    cores: object = 4,
    threads_per_core: object = 1,
    shards: object = 0,
) -> dict[str, int]:
    memory, gpus = values.mebibytes("real_memory_mib", real_memory_mib, 1), values.count("gpu_count", gpu_count)
    cpus = values.count("cores", cores, 1), values.count("threads_per_core", threads_per_core, 1)
    chosen = values.choice("policy", policy, POLICIES)
    parts = divisors(chosen, gpus, *cpus, gpus * values.count("shards", shards))
    reserved = reserve("reserved_mib", reserved_mib, memory, max(parts.values()))
    shares = {f"def_mem_per_{key[len('DefMemPer') :].lower()}": (memory - reserved) // parts[key] for key in parts}
    if gpus and chosen in ("auto", "flexible"):
        each = share_of_each_gpu(gpus, *cpus, memory - reserved, leaves_spare=True)
        shares.update(def_mem_per_gpu=each.memory_mib, def_mem_per_cpu=each.memory_per_cpu_mib)
    return {**shares, "reserved_mib": reserved}


def steady(found_mib: int, previous_mib: int | None, asked_reserve: int | None) -> int:
    """Keep the previous memory size if the new one differs only slightly, as it often does after a reboot."""
    if previous_mib is None:
        return found_mib
    reserved = default_reserve(previous_mib) if asked_reserve is None else asked_reserve
    return previous_mib if abs(found_mib - previous_mib) <= min(reserved // 4, previous_mib // 100) else found_mib
