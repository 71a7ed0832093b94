"""Observe the RDMA stack on the disk and in the kernel, and the addresses of the host."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

from ..build import settings
from ..provision import observe as shared
from ..provision import repositories, steps
from ..rdma import observe as rdma
from ..system import files, kernel, packages, process
from . import ipoib, plan, request, vendor

# Every module of NVIDIA's stacks depends on this one.
VENDOR_MODULE = "mlx_compat"
ARPHRD_INFINIBAND = "32"


def unloaded(found: Mapping[str, Any]) -> list[str]:
    """The modules that udev would have loaded, had rdma-core been there when the adapter appeared."""
    layers = {port["link_layer"] for device in found["devices"] for port in device["ports"]}
    drivers = {os.path.realpath(f"/sys/bus/pci/devices/{card}/driver") for card in found["without_driver"]}
    wanted = [
        *(f"{chip}_ib" for chip in ("mlx4", "mlx5") if any(path.endswith(f"/{chip}_core") for path in drivers)),
        *(("ib_uverbs", "rdma_ucm") if layers else ()),
        *(("ib_umad", "ib_ipoib") if "infiniband" in layers else ()),
    ]
    return [name for name in wanted if not kernel.loaded(name) and kernel.module_file(os.uname().release, name)]


def runs_former_modules() -> bool:
    running = kernel.loaded("mlx5_core", "ib_core")
    on_disk = (kernel.modinfo(kernel.module_file(os.uname().release, name), "srcversion") for name in running)
    differ = any(
        files.read_word(f"/sys/module/{name}/srcversion") != version for name, version in zip(running, on_disk)
    )
    return bool(running) and (differ or not kernel.loaded(VENDOR_MODULE))


def interfaces(devices: Sequence[Mapping[str, Any]]) -> list[str]:
    """IPoIB's first, then their partitions', then RoCE's."""
    ports = [port for device in devices if not device["nvswitch"] for port in device["ports"] if port["interface"]]
    kinds = sorted(glob.glob("/sys/class/net/*/type"))
    return list(
        dict.fromkeys(
            [
                *(port["interface"] for port in ports if port["link_layer"] == "infiniband"),
                *(path.split("/")[-2] for path in kinds if files.read_word(path) == ARPHRD_INFINIBAND),
                *(port["interface"] for port in ports),
            ]
        )
    )


def addresses() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    listed = process.run(["ip", "-oneline", "address", "show", "scope", "global"]).stdout
    for interface, address in re.findall(r"^\d+: (\S+)\s+inet6? (\S+/\d+)", listed, re.MULTILINE):
        found.setdefault(interface, []).append(address)
    return found


def lost(asked: request.Request, host: Mapping[str, Any], done: Sequence[str]) -> list[str]:
    """The packages that the vendor's install would remove. Only its repository can tell for DOCA."""
    if asked.installer and host["stack"] != {"name": "mlnx_ofed", "version": asked.installer.version}:
        return packages.lost_by_removal(list(packages.installed(vendor.TAKEN)))
    if asked.source == "doca_ofed" and steps.REFRESH in done:
        return packages.lost_by_install([vendor.doca_package(plan.is_user_space_only(asked, host["container"]))])
    return []


def observe(variables: Mapping[str, Any], names: Sequence[str], done: Sequence[str]) -> dict[str, Any]:
    asked, ours = request.read(variables), sorted(glob.glob(ipoib.PATTERN))
    paths = [plan.LIMITS, plan.NAMING, ipoib.UNMANAGED, ipoib.PATTERN, *ours, *repositories.paths("doca").values()]
    units = [*plan.SUBNET_MANAGERS, *map(os.path.basename, ours)]
    patterns = [*names, "doca-ofed*", vendor.FIRMWARE, "opensm"]
    found = rdma.observe(None, [])
    host = {**shared.observe(patterns, (), done, paths, units), **found}
    vendor_kernels = [each["release"] for each in host["kernels"] if kernel.module_file(each["release"], VENDOR_MODULE)]
    held = [address for path in ours for address in ipoib.addresses_in(host["files"][path]["content"])]
    return {
        **host,
        "prefix": settings.prefix_of(variables.get("prefix"), True, os.path.expanduser("~")),
        "lost": lost(asked, host, done),
        "vendor_kernels": vendor_kernels,
        "former_modules": bool(vendor_kernels) and runs_former_modules(),
        "running_version": files.read_word("/sys/module/mlx5_core/version") if kernel.loaded(VENDOR_MODULE) else None,
        "unloaded": unloaded(found),
        "interfaces": interfaces(found["devices"]),
        "addresses": addresses(),
        "allotted": held,
        "network_manager": os.path.isdir("/etc/NetworkManager"),
    }
