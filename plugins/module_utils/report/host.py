"""Run the health check of a host: describe it, run every check that applies, and look for configuration drift."""

from __future__ import annotations

import os
import socket
import time
from collections.abc import Mapping
from typing import Any

from ..hardware import gpus as gpu_info
from ..hardware import topology as cpu_info
from ..rdma import observe as rdma_info
from ..slurm import record, selection
from ..slurm.client import Slurm
from ..system import host
from . import adapters, disks, findings, gpus, services, slurm, use
from .software import Software

GPU_KEYS = ("index", "minor", "name", "pci_address", "memory_mib", "numa_node", "pcie")


def examine(asked: Mapping[str, Any], sources: Mapping[str, str]) -> dict[str, Any]:
    host.require_root()
    seconds, wanted = asked["timeout"], asked["hardware"]
    install = Slurm.find(asked["slurm_prefix"], asked["slurm_config_dir"])
    listed, topology = gpu_info.observe_live(seconds), cpu_info.observe()
    seen = gpus.with_links(listed, seconds)
    rdma = rdma_info.observe(None, seen["gpus"])
    excluded = selection.excluded_here(asked["exclude_gpus"], record.stored())
    for_jobs, _left_out = selection.split(listed["gpus"], excluded, with_display=False)
    # Look for GPU processes outside Slurm first, because the CUDA test below would count as one.
    use_findings = findings.guarded("gpu.health", lambda: use.examine(install, for_jobs)) if for_jobs else []
    rates, found = gpus.examine(seen, asked, excluded) if "nvidia_driver" in wanted else ([], [])
    slurm_findings = findings.guarded(
        "slurm.daemons", lambda: slurm.examine(install, listed, topology, asked, excluded)
    )
    found += [*use_findings, *use.login_limits(install), *findings.guarded("host.disks", disks.examine)]
    found += findings.guarded("host.backup", services.backups)
    found += findings.guarded("host.notifications", services.notifications)
    found += [*slurm_findings, *(adapters.transfers(rdma, asked) if "ofed" in wanted else [])]
    if rdma["pairs"] and seen["status"] == "ok" and "gpudirect" in wanted:
        found += findings.guarded("gpudirect.transfer", lambda: adapters.gpudirect(listed, asked))
    passed = {each["check"] for each in slurm_findings if each["status"] == findings.PASSED}
    found += findings.guarded(
        "host.examined",
        lambda: Software(asked, sources, install, "slurm.job" in passed, bool(seen["gpus"])).examine(asked["features"]),
    )
    system = {
        "hostname": socket.gethostname(),
        "system": host.os_release().get("PRETTY_NAME"),
        "kernel": os.uname().release,
        "driver": seen["driver_version"],
        "slurm": install.version() if "slurm.daemons" in passed else None,
        "rdma_stack": rdma["stack"] and "{name} {version}".format(**rdma["stack"]),
    }
    hardware = {
        "topology": topology,
        "gpus": [{key: gpu[key] for key in GPU_KEYS} for gpu in seen["gpus"]],
        "nvlinks": seen["nvlinks"],
        "adapters": [device for device in rdma["devices"] if not device["nvswitch"]],
        "pairs": rdma["pairs"],
    }
    timeline = use.timeline(for_jobs, time.time()) if for_jobs else None
    return {
        "inspection": {"system": system, "hardware": hardware, "bandwidth": rates, "use": timeline, "findings": found}
    }
