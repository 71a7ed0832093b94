"""The health checks of RDMA and GPUDirect."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..gpudirect import findings as bus_faults
from ..gpudirect import method, observe, proof
from ..hardware.model import GpuInfo
from ..hardware.roles import CHECK_RECORDS
from ..rdma import proof as rdma
from ..rdma.model import RdmaInfo
from ..system import host, records
from . import findings
from .findings import Finding, failed, not_provable, passed


def transfers(seen: RdmaInfo, asked: Mapping[str, Any]) -> list[Finding]:
    found = []
    container = host.in_container() if asked["user_space_only"] is None else asked["user_space_only"]
    if seen["without_driver"] and not container:
        cause = f"The card at {', '.join(seen['without_driver'])} has no RDMA device."
        found += not_provable("rdma.transfer", cause, "If it is meant for RDMA, run site.yml, which loads its modules.")
    if rdma.ports():
        found += findings.run("rdma.transfer", lambda: rdma.transfers(container))
    if findings.has_failed(found):
        records.forget(CHECK_RECORDS["ofed"])
    return found


def gpudirect(gpus: GpuInfo, asked: Mapping[str, Any]) -> list[Finding]:
    """Check the PCIe settings, and test a transfer with the method that the role gpudirect would choose."""
    seen = observe.observe(gpus, asked["timeout"], asked["prefix"])
    obstacles = bus_faults.peer_obstacles(seen)
    found = [each for obstacle in obstacles for each in failed("gpudirect.bus", *obstacle.split(". ", 1))]
    others = [line for line in bus_faults.bus_problems(seen) if line not in obstacles]
    found = found or passed("gpudirect.bus", "Neither ACS nor the IOMMU is in the way", *others)
    chosen = method.choose(method.read(asked["gpudirect_method"]), seen)
    wanted = proof.plan_trials(chosen, seen, with_gdrcopy="gdrdrv" in seen["loaded"])
    if wanted["method"] == "peermem" and "nvidia_peermem" not in seen["loaded"]:
        fix = "Run site.yml, or: modprobe nvidia-peermem"
        return found + failed("gpudirect.transfer", f"nvidia-peermem is not loaded, and {wanted['reason']}.", fix)
    found += findings.run("gpudirect.transfer", lambda: proof.check(wanted))
    if findings.has_failed(found):
        records.forget(CHECK_RECORDS["gpudirect"])
    return found
