"""Capture a snapshot of a host: its hardware files and, in host.json, the facts that site.yml plans from."""

from __future__ import annotations

import json
from pathlib import Path

from ..facts import gather as facts
from ..facts.model import HostFacts
from ..provision.model import SystemFacts
from ..slurm.model import ConfigRecord, SlurmFacts
from . import hardware
from .disguise import HOSTNAME, Disguise

FORMAT = 2
MANIFEST = "host.json"
# The keys that a new slurm.conf inherits from the current one. The others are dropped: they may name users and servers.
KEPT_KEYS = (
    "clustername",
    "statesavelocation",
    "slurmdspooldir",
    "slurmuser",
    "accountingstoragetype",
    "jobacctgathertype",
)


def of_slurm(found: SlurmFacts, disguise: Disguise) -> SlurmFacts:
    """The facts about Slurm, without the names, addresses, jobs and file contents that could identify the site."""
    current = found["current"]
    settings = {key: current["settings"][key] for key in KEPT_KEYS if key in current["settings"]}
    # A cluster is often called after its host or its owner.
    settings.update({"clustername": "gpunode"} if "clustername" in settings else {})
    record: ConfigRecord = {**current["record"], "nodes": [], "site_files": {}, "contributions": {}}
    return {
        **found,
        "hostname": HOSTNAME,
        "address": found["address"] and disguise.address(found["address"]),
        "saved_cluster": found["saved_cluster"] and "gpunode",
        "current": {
            **current,
            "settings": settings,
            "foreign": [],
            "foreign_text": {},
            "record": record,
            "on_disk": [],
            "checkpoint": [],
            "loaded": [],
        },
        "queue": [],
        "checkpoint": None,
        "full_disks": [],
        "history": [],
        "accounting": {**found["accounting"], "default_qos": {}},
        "files": {},
        "other_files": [],
        "folders": dict.fromkeys(found["folders"], "root"),
        "rotated_logs": [pattern for pattern in found["rotated_logs"] if pattern.startswith("/var/log/")],
    }


def forget_contents(found: SystemFacts) -> None:
    """Only the presence of a file is kept, not its content."""
    found.update({"boot": "", "jobs": False})
    for file in found["files"].values():
        file["content"] = ""


def capture(request: facts.Request) -> dict[str, object]:
    found, disguise = facts.gather(request), Disguise()
    texts, links = hardware.copy(Path("/"), facts.gpu_timeout(request["variables"]))
    addresses = {name: list(map(disguise.address, listed)) for name, listed in found["ofed"]["addresses"].items()}
    for part in (found["nvidia_driver"], found["ofed"], found["gpudirect"]):
        forget_contents(part)
    observed = HostFacts(
        munge={**found["munge"], "files": {}, "key": None},
        slurm=of_slurm(found["slurm"], disguise),
        nvidia_driver=found["nvidia_driver"],
        ofed={**found["ofed"], "addresses": addresses, "allotted": []},
        gpudirect=found["gpudirect"],
    )
    texts, links, observed = disguise.data([texts, links, observed])
    manifest = json.dumps({"format": FORMAT, "observed": observed}, indent=1, sort_keys=True)
    return {"files": {**texts, MANIFEST: f"{manifest}\n"}, "links": links}
