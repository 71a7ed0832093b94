"""Convert Slurm's counts of devices and shards to GPUs. As in the sampler, each counts as its part of one GPU."""

from __future__ import annotations

import re
from collections.abc import Mapping

from ...slurm import accounted, syntax
from ...slurm.accounted import Period
from ...slurm.config import Config
from ..monitor.attribution import MIG_SLICES

MIG_TYPE = re.compile(r"gpu:(?:.*_)?(\d+)[cg]\.\d")


def mig_devices(gres: Mapping[str, int]) -> list[int]:
    """Return the number of slices of each MIG device."""
    return [int(found[1]) for name, count in gres.items() for found in [MIG_TYPE.match(name)] * count if found]


def whole_gpus(gres: Mapping[str, int]) -> int:
    return gres.get("gpu", 0) - len(mig_devices(gres))


def gpus(gres: Mapping[str, int]) -> float:
    return whole_gpus(gres) + sum(mig_devices(gres)) / MIG_SLICES


def shards_per_gpu(gres: Mapping[str, int]) -> float:
    return gres.get("shard", 0) / max(1, whole_gpus(gres))


class Cluster:
    """The nodes as slurm.conf describes them today."""

    def __init__(self, config: Config) -> None:
        self.nodes = {name: syntax.gres_counts(keys.get("gres", "")) for name, keys in config.nodes.items()}
        self.gpus_here = gpus(self.nodes.get(config.node, {}))
        self.shards = {name: shards_per_gpu(gres) for name, gres in self.nodes.items() if whole_gpus(gres)}

    def is_tracked(self, period: Period) -> bool:
        """Whether accounting recorded the GPUs then, and told today's MIG devices from whole GPUs."""
        has_mig = any(map(mig_devices, self.nodes.values()))
        has_todays_devices = period.gres.get("gpu") == sum(gres["gpu"] for gres in self.nodes.values())
        return bool(period.gres.get("gpu")) and not (has_mig and has_todays_devices and not mig_devices(period.gres))

    def job_gpus(self, period: Period, tres: str, nodes: str) -> float:
        """Accounting has only the cluster's total of shards. Where the nodes differ, the job's node is looked up."""
        gres, per_gpu = accounted.gres_of(tres), shards_per_gpu(period.gres)
        if "shard" in gres and len(set(self.shards.values())) > 1:
            per_gpu = self.shards.get(syntax.host_list(nodes)[0]) or per_gpu
        return gpus(gres) + gres.get("shard", 0) / (per_gpu or 1)
