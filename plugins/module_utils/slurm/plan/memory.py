"""Divide a host's memory among its jobs. The role, the module slurm_memory_info and the filter all use this."""

from __future__ import annotations

from ... import values

POLICIES = ("per_gpu", "per_node")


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
    parts = divisors(values.choice("policy", policy, POLICIES), gpus, *cpus, gpus * values.count("shards", shards))
    reserved = reserve("reserved_mib", reserved_mib, memory, max(parts.values()))
    shares = {f"def_mem_per_{key[len('DefMemPer') :].lower()}": (memory - reserved) // parts[key] for key in parts}
    return {**shares, "reserved_mib": reserved}


def steady(found_mib: int, previous_mib: int | None, asked_reserve: int | None) -> int:
    """Keep the previous memory size if the new one differs only slightly, as it often does after a reboot."""
    if previous_mib is None:
        return found_mib
    reserved = default_reserve(previous_mib) if asked_reserve is None else asked_reserve
    return previous_mib if abs(found_mib - previous_mib) <= min(reserved // 4, previous_mib // 100) else found_mib
