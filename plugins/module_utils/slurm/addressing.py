"""Plan the addresses that Slurm uses on one host.

Slurm has no bind address: it listens everywhere, or where the host name resolves. In the second
case srun listens there too, and slurmd calls it back at the address that srun called from. Linux
calls all of 127/8 from 127.0.0.1, so with the usual 127.0.1.1 in /etc/hosts every srun would hang.
Giving lo that address of its own makes it the source as well.
"""

from __future__ import annotations

import ipaddress
from collections.abc import Mapping
from typing import Any, NamedTuple

from .. import values
from ..errors import Refusal
from .syntax import short_name

LOCALHOST = "127.0.0.1"
SPARE = "127.0.1.1"


class Addressing(NamedTuple):
    node_name: str
    address: str
    bind_keys: str | None
    command: list[str]  # gives lo the address that it needs, if any
    pending: bool  # whether that command has yet to run


def node_name(host: Mapping[str, Any]) -> str:
    return values.identifier("The host name", short_name(host["hostname"]))


def in_cluster(host: Mapping[str, Any], address: str) -> Addressing:
    return Addressing(node_name(host), address, None, [], False)


def plan(host: Mapping[str, Any]) -> Addressing:
    name = node_name(host)
    loopback = host["address"] if host["address"] and ipaddress.ip_address(host["address"]).is_loopback else None
    own = host["loopback_sources"]
    needed = None
    if loopback not in (None, LOCALHOST):
        needed = loopback
    elif not host["has_second_address"] or SPARE in own:
        needed = SPARE
    ip = host["ip_program"] or ("/sbin/ip" if {"iproute", "iproute2"} & set(host["missing_packages"]) else None)
    command = [ip, "address", "replace", f"{needed}/32", "dev", "lo"] if needed and ip and host["net_admin"] else []
    if not (host["has_second_address"] or command):
        raise Refusal(
            f"{LOCALHOST} is this host's only IPv4 address, and on such a host Slurm resolves no address at all. "
            f"Give it a network, or a second address as with: ip address add {SPARE}/32 dev lo"
        )
    bind_keys = None
    if loopback:
        srun_works = loopback == LOCALHOST or loopback in own or command
        bind_keys = "NoInAddrAny,NoCtldInAddrAny" if srun_works else "NoCtldInAddrAny"
    return Addressing(name, loopback or LOCALHOST, bind_keys, command, bool(command) and needed not in own)
