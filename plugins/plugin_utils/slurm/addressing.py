"""Plan the addresses that Slurm uses on one host.

Slurm has no setting for a bind address. It listens either on all addresses, or on the one that the host name resolves
to. In the second case srun listens on that address too, and slurmd connects back to the source address of srun's
request. Linux uses 127.0.0.1 as the source for all of 127.0.0.0/8, so with Debian's usual 127.0.1.1 in /etc/hosts every
srun would hang. Adding 127.0.1.1 to the interface lo makes Linux use it as the source too.
"""

from __future__ import annotations

from ...module_utils import values
from ...module_utils.errors import Refusal
from ...module_utils.slurm.model import SlurmFacts
from ...module_utils.system.network import LOCALHOST, SPARE_LOOPBACK, cluster_address, is_loopback, short_name
from .model import Addressing, Membership


def plan(host: SlurmFacts, cluster: Membership | None) -> Addressing:
    name = values.identifier("The host name", short_name(host["hostname"]))
    peer = host["peer"]
    if cluster and peer:
        address = cluster_address(cluster["address"], cluster["ansible_host"], peer["addresses"], peer["routed_from"])
        return Addressing(name=name, address=address, bind_parameters=None, command=[], pending=False)
    loopback = host["address"] if host["address"] and is_loopback(host["address"]) else None
    own, needed = host["loopback_sources"], None
    if loopback not in (None, LOCALHOST):
        needed = loopback
    elif not host["has_second_address"] or SPARE_LOOPBACK in own:
        needed = SPARE_LOOPBACK
    ip = host["ip_program"] or ("/sbin/ip" if {"iproute", "iproute2"} & set(host["missing_packages"]) else None)
    command = [ip, "address", "replace", f"{needed}/32", "dev", "lo"] if needed and ip and host["net_admin"] else []
    if not (host["has_second_address"] or command):
        raise Refusal(
            f"{LOCALHOST} is this host's only IPv4 address, and on such a host Slurm resolves no address at all. "
            f"Give it a network, or a second address as with: ip address add {SPARE_LOOPBACK}/32 dev lo"
        )
    srun_works = loopback == LOCALHOST or loopback in own or command
    binding = loopback and ("NoInAddrAny,NoCtldInAddrAny" if srun_works else "NoCtldInAddrAny")
    pending = bool(command) and needed not in own
    return Addressing(
        name=name, address=loopback or LOCALHOST, bind_parameters=binding, command=command, pending=pending
    )
