"""Capture a host: its hardware, and in host.json what the roles of site.yml observe of its system."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .. import values
from ..driver import observe as driver
from ..gpudirect import observe as gpudirect
from ..munge import observe as munge
from ..ofed import observe as ofed
from ..slurm import observe as slurm
from ..system import host
from . import hardware
from .disguise import HOSTNAME, Disguise

FORMAT = 1
MANIFEST = "host.json"
# What a new slurm.conf takes over from the former one. The rest of that may name people and servers.
FORMER_KEYS = ("clustername", "statesavelocation", "slurmdspooldir", "accountingstoragetype")


def of_slurm(found: Mapping[str, Any], disguise: Disguise) -> dict[str, Any]:
    former = found["former"]
    keys = {key: former["keys"][key] for key in FORMER_KEYS if key in former["keys"]}
    # A cluster is often called after its host or its owner.
    cluster = {"clustername": "gpunode"} if "clustername" in keys else {}
    return {
        **found,
        "hostname": HOSTNAME,
        "address": found["address"] and disguise.address(found["address"]),
        "saved_cluster": found["saved_cluster"] and "gpunode",
        "former": {**former, "keys": {**keys, **cluster}, "foreign": []},
        "queue": slurm.NO_JOBS,
        "unproved_from": "",
        "files": {},
        "folders": dict.fromkeys(found["folders"], "root"),
        "rotated_logs": [pattern for pattern in found["rotated_logs"] if pattern.startswith("/var/log/")],
    }


def of_role(found: Mapping[str, Any]) -> dict[str, Any]:
    """A file's presence counts, and not what it holds."""
    return {**found, "boot": "", "jobs": False, "files": {path: {"content": ""} for path in found["files"]}}


def capture(options: Mapping[str, Any]) -> dict[str, Any]:
    host.require_root()
    seconds, disguise = values.count("slurm_single_node_gpu_timeout", options["timeout"], 1), Disguise()
    texts, links = hardware.copy(Path("/"), seconds)
    common = {"done": [], "timeout": seconds, "prefix": None}
    of_munge = munge.observe(options["munge_prefix"], options["munge_packages"])
    socket = of_munge["paths"]["socket"] if of_munge["prefix"] else None
    rdma = ofed.observe({**common, "variables": {}, "packages": options["ofed_packages"]})
    addresses = {name: list(map(disguise.address, listed)) for name, listed in rdma["addresses"].items()}
    observed = {
        "munge": {**of_munge, "files": {}},
        "slurm_single_node": of_slurm(slurm.observe({**options["slurm"], "munge_socket": socket}), disguise),
        "nvidia_driver": of_role(driver.observe(common)),
        "ofed": {**of_role(rdma), "addresses": addresses, "allotted": []},
        "gpudirect": of_role(gpudirect.observe(common)),
    }
    texts, links, observed = disguise.data([texts, links, observed])
    manifest = json.dumps({"format": FORMAT, "observed": observed}, indent=1, sort_keys=True)
    return {"files": {**texts, MANIFEST: f"{manifest}\n"}, "links": links}
