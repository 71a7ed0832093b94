"""Read from sysfs the PCIe settings that affect transfers between a GPU and an adapter: the IOMMU and ACS."""

from __future__ import annotations

import struct
from collections.abc import Iterable
from pathlib import Path

from ..hardware import pci
from ..system import files

ACS_CAPABILITY = 0x000D
# The control bits of Access Control Services that redirect peer-to-peer requests and completions to the root complex.
ACS_REDIRECTS = 0b1100


def is_translated(device: Path) -> bool:
    return files.read_stripped(device / "iommu_group/type").startswith("DMA")


def redirects(bridge: Path) -> bool:
    """Whether ACS redirection is on for a PCI bridge. Only root can read the extended capabilities that say so."""
    try:
        space = (bridge / "config").read_bytes()
    except OSError:
        return False
    offset, seen = 0x100, set()
    while 0x100 <= offset <= len(space) - 8 and offset not in seen:
        seen.add(offset)
        header, _supported, control = struct.unpack_from("<IHH", space, offset)
        if header & 0xFFFF == ACS_CAPABILITY:
            return bool(control & ACS_REDIRECTS)
        offset = header >> 20 & 0xFFC
    return False


def redirecting(bus: Path, pairs: Iterable[tuple[str, str]]) -> list[str]:
    """The ports with ACS redirection, on the switches that a GPU shares with its adapter.

    A pair without a common switch is ignored, because its traffic passes through the CPU anyway.
    """
    ports: set[str] = set()
    for pair in pairs:
        one, other = (pci.place(bus / address)["route"] for address in pair)
        if len(one) > 2 and one[:2] == other[:2]:
            ports |= {*one[:-1]} ^ {*other[:-1]}
    return sorted(port for port in ports if redirects(bus / port))
