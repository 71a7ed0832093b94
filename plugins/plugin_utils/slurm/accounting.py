"""Plan accounting: slurmdbd on MariaDB, fair share, and the GPUs that one user may hold."""

from __future__ import annotations

from collections.abc import Sequence

from ...module_utils import values
from ...module_utils.errors import Refusal
from ...module_utils.slurm import config
from ...module_utils.slurm.model import Line, SlurmFacts
from ...module_utils.slurm.paths import ACCOUNTING_STORAGE, NO_LIMIT, ROLE
from ...module_utils.slurm.syntax import Keys
from .model import Settings

# The number of CPUs that a GPU counts as in a user's share.
GPU_WEIGHT = 100


def is_wanted(settings: Settings, host: SlurmFacts) -> bool:
    """A host that has accounting keeps it, so that a forgotten variable leaves no gap in the records."""
    wanted = "slurmdbd" in host["current"]["daemons"] if settings["accounting"] is None else settings["accounting"]
    if settings["gpu_limit"] and not wanted:
        fix = f"Slurm keeps limits in its accounting. Set {ROLE}_accounting=true too."
        raise values.refuse(f"{ROLE}_gpu_limit", settings["gpu_limit"], fix)
    if wanted and host["slurmdbd_conf"] == "foreign":
        raise Refusal(
            f"{host['config_dir']}/slurmdbd.conf was not written by gpunode.hpc, or was edited. Move it away; or unset "
            f"{ROLE}_accounting, and name your own slurmdbd with the AccountingStorage keys in {ROLE}_config."
        )
    if wanted and host["prefix"] and "slurmdbd" in host["absent_programs"]:
        raise values.refuse(f"{ROLE}_prefix", host["prefix"], "it lacks sbin/slurmdbd. Build Slurm with MariaDB.")
    return wanted


def keys(settings: Settings, address: str, types: Sequence[str]) -> Keys:
    planned = Keys(AccountingStorageType=ACCOUNTING_STORAGE, AccountingStorageHost=address)
    planned.set("AccountingStorageTRES", ",".join(f"gres/{name}" for name in types) or None)
    planned.set("AccountingStorageEnforce", "limits" if settings["gpu_limit"] else None, "Only known users may submit.")
    planned.set("PriorityType", "priority/multifactor", "Who has used less of late goes first.")
    planned.set("PriorityWeightFairshare", 10000)
    planned.set("PriorityWeightAge", 1000)
    return planned


def billing(settings: Settings, types: Sequence[str]) -> Keys:
    weights = {"gpu": GPU_WEIGHT, "shard": max(1, GPU_WEIGHT // (settings["shards"] or 1))}
    return Keys(TRESBillingWeights=",".join(["CPU=1", *(f"GRES/{name}={weights[name]}" for name in types)]))


def gpu_limit_before(host: SlurmFacts, now: int | None) -> int | None:
    """Release 0.3.0 kept no history. If it enforced a limit, that is taken to be `now`."""
    if host["history"]:
        before = host["history"][0]["variables"].get("gpu_limit")
        return None if before is None else values.count(f"{ROLE}_gpu_limit", before)
    return now if "limits" in host["current"]["settings"].get("accountingstorageenforce", "") else None


def gpu_limit(host: SlurmFacts, settings: Settings, conf: Line) -> int | None:
    """A limit that the role has set is cleared with its variable. One that an admin set by hand stays."""
    if "gpu" not in conf.get("accountingstoragetres", ""):
        return None
    earlier = (host["current"]["settings"], config.settings(host["current"]["checkpoint"]))
    unenforced = "accountingstorageenforce" not in conf and any("accountingstorageenforce" in each for each in earlier)
    return settings["gpu_limit"] or (NO_LIMIT if unenforced or gpu_limit_before(host, None) else None)
