"""Find a device's place on the PCI bus, in the live sysfs or a snapshot's."""

from __future__ import annotations

import re
from pathlib import Path

from ..system import files
from .model import PciPlace

DEVICES = Path("/sys/bus/pci/devices")
NVIDIA, MELLANOX = "0x10de", "0x15b3"
ADDRESS = re.compile(r"[0-9a-f]{4,8}:[0-9a-f]{2}:[0-9a-f]{2}\.[0-7]")
HOST_BRIDGE = re.compile(r"pci[0-9a-f]{4,8}:[0-9a-f]{2}")


def numa_node(device: Path) -> int | None:
    node = files.read_stripped(device / "numa_node")
    return int(node) if node.isdigit() else None


def address(device: Path) -> str | None:
    """A device's PCI address, from its symlink, or from its uevent file if a copy of sysfs has lost the symlinks."""
    name = device.resolve().name
    recorded = re.search(r"^PCI_SLOT_NAME=(\S+)", files.read_stripped(device / "uevent"), re.MULTILINE)
    return name if ADDRESS.fullmatch(name) else recorded[1].lower() if recorded else None


def place(device: Path) -> PciPlace:
    steps = [part for part in device.resolve().parts if ADDRESS.fullmatch(part) or HOST_BRIDGE.fullmatch(part)]
    return {"route": steps if steps and HOST_BRIDGE.fullmatch(steps[0]) else [], "numa_node": numa_node(device)}


def manages_nvswitch(device: Path) -> bool:
    """Whether this InfiniBand adapter is the one through which an HGX B200 or later manages its NVSwitch.

    One PCI function of such an adapter has a marker in its vital product data, which only root can read.
    """
    if not files.read_stripped(device / "class").startswith("0x0207"):
        return False
    card = device.resolve()
    return any("SMDL=SW_MNG" in files.read_stripped(vpd) for vpd in card.parent.glob(f"{card.name[:-1]}?/vpd"))


def is_set_aside(device: Path) -> bool:
    """Whether the device is reserved for passthrough to a virtual machine."""
    return (device / "driver").resolve().name in ("vfio-pci", "pci-stub", "pciback")
