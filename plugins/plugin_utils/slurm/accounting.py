"""Plan accounting: slurmdbd on MariaDB, fair share, and the GPUs that one user may hold."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ...module_utils import values
from ...module_utils.errors import Refusal
from ...module_utils.slurm import config, confinement, paths
from ...module_utils.slurm.model import Line, SlurmFacts
from ...module_utils.slurm.paths import ACCOUNTING_STORAGE, ROLE
from ...module_utils.slurm.syntax import Keys
from . import lab_policy
from .model import GpuLimits, Settings

# The number of CPUs that a GPU counts as in a user's share.
GPU_WEIGHT = 100


def obstacle(settings: Settings, host: SlurmFacts) -> str | None:
    """Return why a new host does not get accounting by default."""
    if {"accountingstoragetype", "accountingstoragehost"} & set(map(str.lower, settings["config"])):
        return f"{ROLE}_config names a storage for accounting"
    if host["slurmdbd_conf"] == "foreign":
        return f"{host['config_dir']}/slurmdbd.conf is the site's own"
    if host["prefix"] and not host["origin"]["is_built"]:
        return f"the site has installed this Slurm itself, in {host['prefix']}"
    return (
        "MariaDB or slurmdbd could not be installed" if settings["database_failed"] else host["accounting"]["obstacle"]
    )


def offer(settings: Settings, host: SlurmFacts) -> str:
    cause = None if host["in_use"] else obstacle(settings, host)
    return (
        f"Accounting is off{f', because {cause}' if cause else ''}. So there is no fair share, and tools that ask "
        f"sacct, such as Snakemake and submitit, do not see jobs end. To turn it on, set {ROLE}_accounting=true."
    )


def is_wanted(settings: Settings, host: SlurmFacts) -> bool:
    """A host that is in use keeps its choice, so that a forgotten variable leaves no gap in the records."""
    usual = "slurmdbd" in host["current"]["daemons"] or not (host["in_use"] or obstacle(settings, host))
    wanted = usual if settings["accounting"] is None else settings["accounting"]
    limits = settings["gpu_limits"]
    given = {"gpu_limit": limits["everyone"], "user_gpu_limits": limits["users"], "queue_gpu_limits": limits["queues"]}
    for name, value in given.items():
        if value and not wanted:
            fix = f"Slurm keeps limits in its accounting. Set {ROLE}_accounting=true too."
            raise values.refuse(f"{ROLE}_{name}", value, fix)
    if wanted and host["slurmdbd_conf"] == "foreign":
        raise Refusal(
            f"{host['config_dir']}/slurmdbd.conf was not written by gpunode.hpc, or was edited. Move it away; or unset "
            f"{ROLE}_accounting, and name your own slurmdbd with the AccountingStorage keys in {ROLE}_config."
        )
    if wanted and host["prefix"] and "slurmdbd" in host["absent_programs"]:
        raise values.refuse(f"{ROLE}_prefix", host["prefix"], "it lacks sbin/slurmdbd. Build Slurm with MariaDB.")
    return wanted


def keys(settings: Settings, address: str, types: Sequence[str], lines: Sequence[Line]) -> Keys:
    planned = Keys(AccountingStorageType=ACCOUNTING_STORAGE, AccountingStorageHost=address)
    # Without its type, a MIG device would be recorded as a whole GPU.
    mig = sorted({name for line in lines for name in re.findall(r"gpu:\d+[cg]\.[^:]+", line.get("gres", ""))})
    planned.set("AccountingStorageTRES", ",".join(f"gres/{name}" for name in (*types, *mig)) or None)
    if lab_policy.has_limits(settings["gpu_limits"]):
        planned.set("AccountingStorageEnforce", "limits,qos", "Slurm applies limits only to registered users.")
    return planned


def billing(settings: Settings, types: Sequence[str]) -> Keys:
    weights = {"gpu": GPU_WEIGHT, "shard": max(1, GPU_WEIGHT // (settings["shards"] or 1))}
    return Keys(TRESBillingWeights=",".join(["CPU=1", *(f"GRES/{name}={weights[name]}" for name in types)]))


def gatherer(host: SlurmFacts, accounts: bool) -> str | None:
    """Return the JobAcctGatherType to use. Slurm's manual allows changing it only while no job runs."""
    current = host["current"]["settings"].get("jobacctgathertype") if host["in_use"] else None
    is_quiet = host["queue"] is not None and all(jobs["waiting"] for jobs in host["queue"])
    if current or (host["in_use"] and not (accounts and is_quiet)):
        return current
    return "jobacct_gather/linux" if confinement.obstacle(host) else "jobacct_gather/cgroup"


def limits_before(host: SlurmFacts, now: GpuLimits) -> GpuLimits:
    """Return the GPU limits of the last run.

    Release 0.3.0 kept no history. If it enforced a limit, that limit is assumed to equal the one in `now`.
    """
    if host["history"]:
        return lab_policy.read_limits(host["history"][0]["variables"])
    is_enforced = "limits" in host["current"]["settings"].get("accountingstorageenforce", "")
    return GpuLimits(everyone=now["everyone"] if is_enforced else None, users={}, queues={})


def qos_limits(host: SlurmFacts, settings: Settings, conf: Line) -> dict[str, int] | None:
    """Return the GPU limit to set on each QOS.

    A limit that the role set is cleared when its variable is removed. A limit that an admin set by hand stays.
    """
    if "gpu" not in conf.get("accountingstoragetres", ""):
        return None
    limits = settings["gpu_limits"]
    earlier = (host["current"]["settings"], config.settings(host["current"]["checkpoint"]))
    unenforced = "accountingstorageenforce" not in conf and any("accountingstorageenforce" in each for each in earlier)
    is_ours = unenforced or limits["everyone"] or limits_before(host, limits)["everyone"]
    return {name: limit for name, limit in lab_policy.qos_limits(limits).items() if name != "normal" or is_ours}


def optional_packages(settings: Settings, packages: Sequence[str]) -> list[str]:
    is_optional = settings["accounting"] is None and not lab_policy.has_limits(settings["gpu_limits"])
    return sorted(set(packages) - set(paths.packages_for(paths.DAEMONS, packages))) if is_optional else []


def replaced_defaults(host: SlurmFacts, limits: GpuLimits) -> list[str]:
    """Describe each default QOS that an admin has set, and that a user's own GPU limit replaces."""
    defaults = host["accounting"]["default_qos"]
    return [
        f"The default QOS of {user}: {defaults[user]} -> {paths.USER_QOS}{user.lower()}, for the GPU limit"
        for user in limits["users"]
        if defaults.get(user, "") not in ("", "normal") and not defaults[user].startswith(paths.ORDINARY_QOS)
    ]


def has_work(host: SlurmFacts, settings: Settings, users: Sequence[str]) -> bool:
    """Whether a run that changes no file must still look after the database, its users or its limits."""
    known = host["accounting"]
    is_complete = known["is_ready"] and set(users) <= set(known["default_qos"])
    return not is_complete or lab_policy.has_limits(settings["gpu_limits"])
