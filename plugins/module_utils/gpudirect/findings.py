"""Describe the settings that silently slow down or break GPUDirect, each with its fix."""

from __future__ import annotations

from collections.abc import Iterable

from .method import capable
from .model import GpuDirectFacts

SMALL_BAR1_MIB = 256


def listed(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))


def peer_obstacles(host: GpuDirectFacts) -> list[str]:
    """ACS and IOMMU settings that hinder peer-to-peer transfers.

    They are not reported in a virtual machine, which needs both and cannot change them.
    """
    found = []
    if host["redirecting"] and not host["virtual"]:
        found.append(
            f"PCIe ACS on {listed(host['redirecting'])} sends traffic between GPU and adapter through the CPU. "
            "Turn ACS off in the firmware's set-up; until a reboot, setpci -s ADDRESS ECAP_ACS+6.w=0 does it"
        )
    if host["translated"] and not host["virtual"]:
        found.append(
            f"The IOMMU translates for {listed(host['translated'])}, which slows or breaks peer transfers. "
            "Add iommu=pt to the kernel's boot line, and reboot"
        )
    return found


def bus_problems(host: GpuDirectFacts) -> list[str]:
    found = peer_obstacles(host)
    small = [gpu["index"] for gpu in capable(host) if 0 < (gpu["bar1_mib"] or 0) <= SMALL_BAR1_MIB]
    if small:
        found.append(
            f"GPU {listed(small)} has a BAR1 window of at most {SMALL_BAR1_MIB} MiB, so large buffers cannot "
            "be registered. Turn on Above 4G Decoding and Resizable BAR in the firmware's set-up"
        )
    return found + [
        f"GPU {pair['gpu']} and its nearest adapter, {pair['device']}, are on different sockets. "
        "Move or add an adapter on the GPU's socket"
        for pair in host["pairs"]
        if pair["distance"] == "system"
    ]


def legacy(host: GpuDirectFacts) -> list[str]:
    found = []
    if "nv_peer_mem" in host["loaded"]:
        found.append("nv_peer_mem is no longer maintained. Remove its package, reboot, and run again to replace it")
    if host["first_generation"]:
        found.append(
            f"ib_core has the parameters of the first GPUDirect ({listed(host['first_generation'])}), which shares "
            "pinned host memory only. RDMA into a GPU needs a newer stack"
        )
    return found
