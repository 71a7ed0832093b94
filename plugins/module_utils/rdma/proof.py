"""Prove RDMA: an ordinary user's write completes on every active port, with the locked memory that a login gets."""

from __future__ import annotations

import resource
from collections.abc import Mapping
from functools import partial
from typing import Any

from .. import managed
from ..errors import Fault
from ..system import host, isolated, process, records
from . import observe, verbs

RECORD = "proof-rdma"
USER = "nobody"
SECONDS = 120


def login_memlock() -> int:
    """In bytes. The limit is lowered first, so that root's own cannot stand in for what PAM grants."""
    said = process.run(["sh", "-c", f"ulimit -S -l 64; runuser -u {USER} -- sh -c 'ulimit -l'"]).stdout.strip()
    return int(said) << 10 if said.isdigit() else resource.RLIM_INFINITY if said == "unlimited" else 0


def why_idle(port: Mapping[str, Any]) -> str:
    if port["state"] == "init":
        return "no subnet manager has set it up. Start one on the switch, or set ofed_subnet_manager=true on one host"
    cure = "Bring its interface up" if port["link_layer"] == "ethernet" else "Check its cable"
    return f"it is {port['state']} ({port['physical_state']}). {cure}, if it is meant to be used"


def ports() -> list[tuple[str, Mapping[str, Any]]]:
    return [
        (device["name"], port) for device in observe.devices() if not device["nvswitch"] for port in device["ports"]
    ]


def transfer(device: str, port: int) -> dict[str, Any]:
    return verbs.transfer(device, port, verbs.HostMemory())


def transfers(in_container: bool) -> dict[str, Any]:
    proved, unproved, memlock = [], [], None if in_container else login_memlock()
    if memlock not in (None, resource.RLIM_INFINITY):
        raise Fault(
            f"A login may lock only {(memlock or 0) >> 10} KiB of memory, and RDMA programs need more.",
            "/etc/security/limits.d needs the line '* - memlock unlimited', as site.yml writes it, and no later one.",
        )
    for name, port in ports():
        where = f"{name} port {port['number']}"
        if port["state"] != "active":
            unproved.append(f"a transfer on {where}, as {why_idle(port)}")
            continue
        found = isolated.call(partial(transfer, name, port["number"]), USER, SECONDS, memlock)
        if "error" in found and not in_container:
            raise Fault(
                f"An RDMA transfer as {USER} failed on {where}: {found['error']}.",
                "Compare ibv_devinfo as root and as a user, and look for the adapter's lines in dmesg.",
            )
        if "error" in found:
            cure = "Start the container with --device /dev/infiniband --ulimit memlock=-1"
            unproved.append(f"a transfer on {where}: {found['error']}. {cure}")
        elif "unable" in found:
            unproved.append(f"a transfer on {where}, as {found['unable']}")
        else:
            proved.append(f"{USER} wrote {found['mebibytes']} MiB by RDMA through {where}, and it arrived whole")
    limit = [] if in_container else ["a login may lock any amount of memory"]
    return {"proved": [*limit, *proved], "unproved": unproved, "settled": bool(proved) and not in_container}


def prove(wanted: Mapping[str, Any], force: bool) -> dict[str, Any]:
    host.require_root()
    if not ports():
        return {"ran": True, "proved": [], "unproved": ["a transfer, as there is no RDMA adapter"]}
    if wanted["subnet_manager"]:
        process.wait_until(lambda: all(port["state"] != "init" for _name, port in ports()), 60)
    fingerprint = managed.digest([wanted["fingerprint"], ports()])
    found = records.prove_once(RECORD, fingerprint, force or wanted["force"], lambda: transfers(wanted["container"]))
    return {**found, "warnings": wanted["warnings"]}
