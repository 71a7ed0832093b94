"""Plan the units that give IPoIB interfaces their addresses, whichever program manages the other interfaces."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

from .. import managed
from ..errors import Refusal
from ..provision import steps
from ..provision.steps import Host, Step

FOLDER = "/etc/systemd/system"
PATTERN = f"{FOLDER}/gpunode-ipoib-*.service"
UNMANAGED = "/etc/NetworkManager/conf.d/gpunode-ipoib.conf"


def unit_name(interface: str) -> str:
    return f"gpunode-ipoib-{interface}.service"


def unit(entry: Mapping[str, Any]) -> str:
    """Bound to the interface, it also runs again after a restart of the RDMA stack."""
    interface, address = entry["interface"], entry["address"]
    device = "sys-subsystem-net-devices-{}.device".format(interface.replace("-", "\\x2d"))
    mtu = f" mtu {entry['mtu']}" if entry["mtu"] else ""
    return managed.with_header(
        [
            *("[Unit]", f"Description=Address of {interface}", f"BindsTo={device}", f"After={device}"),
            *("Before=network-online.target", "", "[Service]", "Type=oneshot", "RemainAfterExit=yes"),
            f"ExecStart=ip link set dev {interface}{mtu} up",
            f"ExecStart=ip address replace {address} dev {interface}",
            f"ExecStop=-ip address delete {address} dev {interface}",
            *("", "[Install]", f"WantedBy={device}"),
        ]
    )


def addresses_in(content: str) -> list[str]:
    return re.findall(r"^ExecStart=ip address replace (\S+)", content, re.MULTILINE)


def plan(entries: Sequence[Mapping[str, Any]], host: Host) -> list[Step]:
    """Each entry has its `interface` and `address`. A unit stops before it changes, to give its old address back."""
    if entries and not host["systemd"]:
        raise Refusal("ofed_ipoib is set, but this host has no systemd to keep the addresses. Set them on its host.")
    wanted = {f"{FOLDER}/{unit_name(entry['interface'])}": unit(entry) for entry in entries}
    ours = [
        path for path, file in host["files"].items() if path.startswith(FOLDER) and managed.is_ours(file["content"])
    ]
    outdated = [path for path in ours if wanted.get(path) != host["files"][path]["content"]]
    found = [step for path in outdated for step in steps.stop_service(path.rpartition("/")[2], host)]
    if entries and host["network_manager"]:
        matches = ";".join(f"interface-name:{entry['interface']}" for entry in entries)
        wanted[UNMANAGED] = managed.with_header(["[device-gpunode-ipoib]", f"match-device={matches}", "managed=0"])
    found += steps.files(wanted, host, obsolete=[*ours, UNMANAGED])
    for entry in entries:
        name = unit_name(entry["interface"])
        starting = steps.service(name, {**host, "units": {}} if f"{FOLDER}/{name}" in outdated else host)
        lost = entry["address"] not in host["addresses"].get(entry["interface"], [])
        says, cure = f"Give {entry['interface']} its address again", "Keep other programs from managing that interface."
        found += starting or (steps.command(says, ["systemctl", "restart", name], cure) if lost else [])
    return found
