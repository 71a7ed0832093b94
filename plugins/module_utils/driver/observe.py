"""Gather facts about the NVIDIA devices on the PCI bus, and about the installed and the loaded driver."""

from __future__ import annotations

import glob
import os
import re
import shutil
from pathlib import Path

from .. import versions
from ..hardware import gpus, pci, toolkit
from ..hardware.model import GpuInfo
from ..provision import addresses
from ..provision import observe as shared
from ..system import files, kernel, packages, process
from . import model
from .model import NO_NOUVEAU, Card, DriverFacts

# Debian puts the driver's flavour into the names of its modules.
MODULE = r"nvidia(?:-current|-tesla(?:-\d+)?)?(?:-open)?"
NVSWITCHES = ("0x1ac2", "0x1af1", "0x22a3")
PACKAGES = (
    *("*nvidia*", "libcuda*", "cuda-drivers*", "libnvcuvid*", "nvlsm", "infiniband-diags", model.VERSIONLOCK),
    *("cuda-toolkit-[0-9]*", "libcudnn9*", "libnccl*", "linux-image-[a-z]*"),
)
FILES = (
    *(NO_NOUVEAU, model.NVSWITCH_MODULES, model.NEEDRESTART, model.LOW_PRIORITY, model.NON_FREE),
    *addresses.paths("cuda").values(),
)


def card(address: str) -> Card:
    """Describe the GPU at a PCI address. Datacenter GPUs have the PCI class 0x0302, a 3D controller with no display."""
    kind, number = (files.read_stripped(pci.DEVICES / address / name) for name in ("class", "device"))
    return {"address": address, "id": int(number, 16), "datacenter": kind.startswith("0x0302")}


def nvswitch() -> str | None:
    """How the host reaches its NVSwitch, "bus" or "adapter", or None if it has no NVSwitch."""
    devices = [device for device in pci.DEVICES.glob("*") if not pci.is_set_aside(device)]
    from_nvidia = (device for device in devices if files.read_stripped(device / "vendor") == pci.NVIDIA)
    if any(files.read_stripped(device / "device") in NVSWITCHES for device in from_nvidia):
        return "bus"
    return "adapter" if any(map(pci.manages_nvswitch, devices)) else None


def fabric_version() -> str | None:
    """Ask the program itself for its version, because a cloud image may have installed it from a tarball."""
    match = re.search(r"\d+(\.\d+)+", process.run(["nv-fabricmanager", "--version"]).stdout)
    return match[0] if match else None


def dkms_modules() -> list[str]:
    """The NVIDIA drivers that are registered with DKMS, as NAME/VERSION, from oldest to newest."""
    known = ("/".join(Path(path).parts[-3:-1]) for path in glob.glob("/var/lib/dkms/nvidia*/*/source"))
    return sorted((each for each in known if re.match(rf"{MODULE}(-srv)?/", each)), key=versions.order)


def stale_initramfs(releases: list[str]) -> list[str]:
    """The kernel releases whose initramfs is older than the file that blacklists nouveau."""
    since = os.path.getmtime(NO_NOUVEAU) if os.path.exists(NO_NOUVEAU) else float("inf")
    images = ((one, path) for one in releases for path in (f"/boot/initrd.img-{one}", f"/boot/initramfs-{one}.img"))
    return [release for release, path in images if os.path.exists(path) and os.path.getmtime(path) < since]


def observe(seen: GpuInfo, with_offers: bool) -> DriverFacts:
    host = shared.observe(
        PACKAGES, PACKAGES if with_offers else None, FILES, (model.PERSISTENCE_UNIT, model.FABRIC_UNIT)
    )
    releases = [each["release"] for each in host["kernels"]]
    built = {release: kernel.modinfo(kernel.module_file(release, MODULE), "version") for release in releases}
    dracut, update_initramfs = (shutil.which(tool, path=process.SYSTEM_PATH) for tool in ("dracut", "update-initramfs"))
    cuda, switch = toolkit.find(None, process.search_path()), None if host["container"] else nvswitch()
    return {
        **host,
        "gpus": seen,
        "cards": [] if host["container"] else [card(address) for address in gpus.gpus_on_bus(Path("/"))],
        "nvswitch": switch,
        "fabric": fabric_version() if switch else None,
        "modules": {release: version for release, version in built.items() if version},
        "loaded": kernel.loaded(*model.OTHER_DRIVERS, "ib_umad"),
        "dkms": dkms_modules(),
        "runfile": os.path.exists("/usr/bin/nvidia-uninstall"),
        "held": packages.held(),
        "toolkit": cuda["version"] if cuda else None,
        "dracut": not update_initramfs,
        "stale_initramfs": stale_initramfs(releases) if dracut or update_initramfs else [],
    }
