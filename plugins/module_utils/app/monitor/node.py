"""This host as a node of Slurm, read from the files that the role has written."""

from __future__ import annotations

import re
from collections.abc import Iterable

from ...errors import Refusal
from ...slurm import paths, syntax
from ...slurm.answers import Job
from ...slurm.client import Slurm
from ...slurm.model import LeftOut, Scheduled
from . import state
from .model import Card, HealthState


def blank_card(gpu: Scheduled | LeftOut, uuid: str | None) -> Card:
    return Card(
        index=gpu["index"],
        uuid=uuid,
        name=gpu["name"],
        type=None,
        mig=[],
        shards=0,
        utilization=None,
        memory_used_mib=None,
        memory_mib=None,
        temperature=None,
        power_w=None,
        faults=[],
        offline=None,
        occupied=None,
        jobs=[],
        outside=[],
    )


class Node:
    def __init__(self, slurm: Slurm) -> None:
        state.require_readable()
        self.slurm, self.config, record = slurm, slurm.config(), slurm.record()
        if not self.config.nodes:
            raise Refusal(f"No Slurm is set up in {slurm.config_dir}. Run site.yml.")
        self.name, self.settings = self.config.node, self.config.settings
        # A device's position in this list is its index in Slurm.
        self.devices, self.left_out = record["devices"], record["left_out"]
        self.allows_outside_use = record["allows_outside_use"]
        self.whole = [at for at, device in enumerate(self.devices) if not device["mig"]]
        self.uuids = list(dict.fromkeys(device["gpu_uuid"] for device in self.devices if device["gpu_uuid"]))
        shards = syntax.gres_counts(self.config.nodes.get(self.name, {}).get("gres", ""))["shard"]
        self.shards_per_gpu = shards // max(1, len(self.whole))
        own_checks = (paths.HEALTH_SCRIPT, paths.combined_script("HealthCheckProgram"))
        self.has_health_check = self.settings.get("healthcheckprogram", "").endswith(own_checks)
        self.preempts = self.settings.get("preempttype", "preempt/none") != "preempt/none"
        self.is_private = bool(re.search("jobs|usage", self.settings.get("privatedata", "").lower()))

    def cards(self) -> list[Card]:
        """Return a Card for each GPU, without measurements."""
        found: dict[int, Card] = {}
        for device in self.devices:
            card = found.setdefault(device["index"], blank_card(device, device["gpu_uuid"]))
            if device["mig"]:
                card["type"] = "MIG"
                card["mig"].append(device["type"])
            else:
                card.update({"type": device["type"], "shards": self.shards_per_gpu, "memory_mib": device["memory_mib"]})
        others = [blank_card(gpu, gpu["uuid"]) for gpu in self.left_out]
        return sorted([*found.values(), *others], key=lambda card: (card["index"] is None, card["index"]))

    def running(self, jobs: Iterable[Job]) -> list[Job]:
        return [job for job in jobs if not job.is_waiting and job.state != "COMPLETING" and self.name in job.nodes]

    def blocked(self, known: HealthState) -> dict[int, str]:
        """Return why no job may start on a device, by the device's index."""
        found = {}
        for at, device in enumerate(self.devices):
            uuid, name = device["gpu_uuid"] or "", f"GPU {device['index']}"
            if uuid in known["offline"]:
                found[at] = f"{name} is offline ({known['offline'][uuid]})"
            elif device["file"] in known["occupied_files"] and not self.allows_outside_use:
                found[at] = f"{name} is in use outside Slurm ({known['occupied'][uuid]})"
        return found
