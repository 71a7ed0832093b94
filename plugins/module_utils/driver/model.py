"""The facts that the role nvidia_driver plans from, and the names of its files and services."""

from __future__ import annotations

from typing import TypedDict

from ..hardware.model import GpuInfo
from ..provision.model import CheckRequest, SystemFacts

# This file also marks the driver as one that the role installed.
NO_NOUVEAU = "/etc/modprobe.d/gpunode-nvidia.conf"
NVSWITCH_MODULES = "/etc/modules-load.d/gpunode-nvswitch.conf"
LOW_PRIORITY = "/etc/apt/preferences.d/gpunode-cuda"
NEEDRESTART = "/etc/needrestart/conf.d/gpunode-nvidia.conf"
NON_FREE = "/etc/apt/sources.list.d/gpunode-non-free.list"
PERSISTENCE_UNIT, FABRIC_UNIT = "nvidia-persistenced.service", "nvidia-fabricmanager.service"
OTHER_DRIVERS = ("nouveau", "nova_core")
VERSIONLOCK = "python3-dnf-plugin-versionlock"


class Card(TypedDict):
    """A GPU on the PCI bus, whether or not a driver runs it."""

    address: str
    id: int  # the PCI device id
    datacenter: bool


class DriverFacts(SystemFacts):
    gpus: GpuInfo
    cards: list[Card]
    nvswitch: str | None  # "bus" if it is a PCI device, "adapter" if it is managed through an InfiniBand adapter
    fabric: str | None  # the version of the fabric manager
    modules: dict[str, str]  # the version of the driver's kernel module, by kernel release
    loaded: list[str]  # which of the conflicting drivers and ib_umad are loaded
    dkms: list[str]  # the drivers that are registered with DKMS, as NAME/VERSION
    runfile: bool  # a driver was installed from NVIDIA's .run file
    held: list[str]  # the packages that are held against upgrades
    toolkit: str | None  # the version of the CUDA toolkit
    dracut: bool  # the initramfs is built with dracut, not with update-initramfs
    stale_initramfs: list[str]  # the kernel releases whose initramfs may still load nouveau


class DriverCheck(CheckRequest):
    gpus: int
