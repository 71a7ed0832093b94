"""Gather facts about the installed and the loaded RDMA stack, and about the host's IP addresses."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Sequence

from ..build import settings
from ..provision import addresses as repositories
from ..provision import observe as shared
from ..rdma import observe as rdma
from ..rdma.model import Adapter, RdmaInfo
from ..system import files, kernel, packages, process
from ..values import Variables
from . import model, request
from .model import OfedFacts

# The installer of MLNX_OFED also removes Open MPI and UCX.
REMOVED_BY_INSTALLER = (*model.REPLACED, "*openmpi*", "ucx*", "libucx*")
# Every module of NVIDIA's stacks depends on this one.
VENDOR_MODULE = "mlx_compat"
ARPHRD_INFINIBAND = "32"


def unloaded(found: RdmaInfo) -> list[str]:
    """The modules that udev would have loaded, had rdma-core been there when the adapter appeared."""
    layers = {port["link_layer"] for device in found["devices"] for port in device["ports"]}
    drivers = {os.path.realpath(f"/sys/bus/pci/devices/{card}/driver") for card in found["without_driver"]}
    wanted = [
        *(f"{chip}_ib" for chip in ("mlx4", "mlx5") if any(path.endswith(f"/{chip}_core") for path in drivers)),
        *(("ib_uverbs", "rdma_ucm") if layers else ()),
        *(("ib_umad", "ib_ipoib") if "infiniband" in layers else ()),
    ]
    return [name for name in wanted if not kernel.loaded(name) and kernel.module_file(os.uname().release, name)]


def runs_previous_modules() -> bool:
    """Whether the loaded RDMA modules differ from the modules of NVIDIA's stack on the disk."""
    running = kernel.loaded("mlx5_core", "ib_core")
    on_disk = (kernel.modinfo(kernel.module_file(os.uname().release, name), "srcversion") for name in running)
    differ = any(
        files.read_stripped(f"/sys/module/{name}/srcversion") != version for name, version in zip(running, on_disk)
    )
    return bool(running) and (differ or not kernel.loaded(VENDOR_MODULE))


def interfaces(devices: Sequence[Adapter]) -> list[str]:
    """The network interfaces of the RDMA ports: first IPoIB, then IPoIB partitions, then RoCE."""
    ports = [port for device in devices if not device["nvswitch"] for port in device["ports"]]
    kinds = sorted(glob.glob("/sys/class/net/*/type"))
    names = [
        *(port["interface"] for port in ports if port["link_layer"] == "infiniband"),
        *(path.split("/")[-2] for path in kinds if files.read_stripped(path) == ARPHRD_INFINIBAND),
        *(port["interface"] for port in ports),
    ]
    return list(dict.fromkeys(filter(None, names)))


def addresses() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    listed = process.run(["ip", "-oneline", "address", "show", "scope", "global"]).stdout
    for interface, address in re.findall(r"^\d+: (\S+)\s+inet6? (\S+/\d+)", listed, re.MULTILINE):
        found.setdefault(interface, []).append(address)
    return found


def lost(asked: request.Request, found: RdmaInfo, in_container: bool, with_offers: bool) -> list[str]:
    """The packages that installing NVIDIA's stack would remove. For DOCA, this needs its repository to be added."""
    if asked.installer and found["stack"] != {"name": "mlnx_ofed", "version": asked.installer.version}:
        return packages.lost_by_removal(list(packages.installed(REMOVED_BY_INSTALLER)))
    if asked.source == "doca_ofed" and with_offers:
        return packages.lost_by_install([asked.doca_package(in_container)])
    return []


def observe(variables: Variables, names: Sequence[str], with_offers: bool) -> OfedFacts:
    asked, pattern = request.read(variables), f"{model.UNIT_FOLDER}/{model.ipoib_unit('*')}"
    ours = sorted(glob.glob(pattern))
    paths = [model.LIMITS, model.NAMING, model.UNMANAGED, pattern, *ours, *repositories.paths("doca").values()]
    units = [*model.SUBNET_MANAGERS, *map(os.path.basename, ours)]
    host = shared.observe([*names, "doca-ofed*", model.FIRMWARE, "opensm"], () if with_offers else None, paths, units)
    found = rdma.observe(None, [])
    vendor_kernels = [each["release"] for each in host["kernels"] if kernel.module_file(each["release"], VENDOR_MODULE)]
    written = "".join(host["files"][path]["content"] for path in ours)
    return {
        **host,
        **found,
        "prefix": settings.prefix_of(variables.get("prefix"), True, os.path.expanduser("~")),
        "lost": lost(asked, found, host["container"], with_offers),
        "vendor_kernels": vendor_kernels,
        "former_modules": bool(vendor_kernels) and runs_previous_modules(),
        "running_version": files.read_stripped("/sys/module/mlx5_core/version")
        if kernel.loaded(VENDOR_MODULE)
        else None,
        "unloaded": unloaded(found),
        "interfaces": interfaces(found["devices"]),
        "addresses": addresses(),
        "allotted": re.findall(r"^ExecStart=ip address replace (\S+)", written, re.MULTILINE),
        "network_manager": os.path.isdir("/etc/NetworkManager"),
    }
