"""Observe name resolution and listening sockets."""

from __future__ import annotations

import ipaddress
import re
import socket
import struct
from collections.abc import Sequence

from .. import values
from . import files

LOCALHOST = "127.0.0.1"
SPARE_LOOPBACK = "127.0.1.1"


def is_loopback(address: str) -> bool:
    return ipaddress.ip_address(address).is_loopback


def short_name(hostname: str) -> str:
    """Slurm compares the host name up to its first dot, letter case included."""
    return hostname.partition(".")[0]


def short_hostname() -> str:
    return short_name(socket.gethostname())


def resolve(name: str, flags: int = 0) -> str | None:
    try:
        found = socket.getaddrinfo(name, None, socket.AF_INET, socket.SOCK_STREAM, 0, flags)
    except (OSError, UnicodeError):
        return None
    return str(found[0][4][0])


def source_for(address: str) -> str | None:
    """Return this host's source address for connections to `address`. Connecting a UDP socket sends nothing."""
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as route:
        return None if route.connect_ex((address, 9)) else str(route.getsockname()[0])


def listeners(port: int) -> list[str]:
    """The addresses on which something accepts TCP connections to this port."""
    addresses = []
    for table, family in (("tcp", socket.AF_INET), ("tcp6", socket.AF_INET6)):
        for row in (files.read(f"/proc/net/{table}") or "").splitlines()[1:]:
            fields = row.split()
            address, local_port = fields[1].split(":")
            if fields[3] == "0A" and int(local_port, 16) == port:
                words = (struct.pack("=I", int(address[at : at + 8], 16)) for at in range(0, len(address), 8))
                addresses.append(socket.inet_ntop(family, b"".join(words)))
    return addresses


def answers(address: str, port: int) -> bool:
    try:
        socket.create_connection((address, port), 10).close()
    except OSError:
        return False
    return True


def own_addresses() -> list[str]:
    return sorted(set(re.findall(r"(\S+)\n\s+/32 host LOCAL", files.read_stripped("/proc/net/fib_trie"))))


def routed_from() -> str | None:
    """This host's address on its default route."""
    route = re.search(r"^\S+\t0{8}\t(\w{8})\t", files.read_stripped("/proc/net/route"), re.MULTILINE)
    return source_for(socket.inet_ntoa(struct.pack("=I", int(route[1], 16)))) if route else None


def accepts(path: str) -> bool:
    with socket.socket(socket.AF_UNIX) as client:
        client.settimeout(5)
        return client.connect_ex(path) == 0


def cluster_address(named: str | None, ansible_host: str, addresses: Sequence[str], routed: str | None) -> str:
    """Choose the address at which the cluster's other hosts reach a host."""
    own = [each for each in addresses if not is_loopback(each)]
    usual = [values.trimmed(ansible_host), routed, own[0] if len(own) == 1 else None]
    found = next((each for each in (usual if values.unset(named) else [values.trimmed(named)]) if each in own), None)
    if not found:
        fix = f"name an IPv4 address of this host that the others can reach. It has {', '.join(own) or 'none'}."
        raise values.refuse("slurm_cluster_address", named or "", fix)
    return found
