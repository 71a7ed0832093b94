"""Assign an IP address to each IPoIB interface of each host, and refuse addresses and subnets that collide."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any, TypedDict

from ...module_utils import values
from ...module_utils.errors import Refusal
from ...module_utils.ofed.model import OfedFacts
from .model import Address

try:
    import netaddr
except ImportError:
    HAS_NETADDR = False
else:
    HAS_NETADDR = True


class Entry(TypedDict):
    """An entry of one host's ofed_ipoib. The address and the subnet are netaddr's objects."""

    host: str
    interface: str | None
    address: Any
    subnet: Any
    mtu: int | None


def network(name: str, value: object) -> Any:
    text = values.trimmed(value)
    try:
        if re.fullmatch(r"(\d+(\.\d+){3}|[0-9a-fA-F:]*:[0-9a-fA-F:]*)/[\d.]+", text):
            return netaddr.IPNetwork(text)
    except (netaddr.AddrFormatError, ValueError):
        pass
    raise values.refuse(name, value, "give it with its prefix length, such as 10.10.0.7/24.")


def is_usable(address: Any) -> bool:
    return bool(address.size <= 2 or address.first < int(address.ip) < address.last)


def read_entry(name: str, given: object, host: str) -> Entry:
    entry = values.record(name, given, ("interface", "address", "subnet", "mtu"))
    entry = {key: value for key, value in entry.items() if not values.unset(value)}
    if ("address" in entry) == ("subnet" in entry):
        raise values.refuse(name, given, "give either address or subnet.")
    key = "address" if "address" in entry else "subnet"
    parsed = network(f"{name}.{key}", entry[key])
    if key == "address" and not is_usable(parsed):
        raise values.refuse(f"{name}.address", entry[key], "that names the whole network. Give it as subnet instead.")
    return {
        "host": host,
        "interface": values.identifier(f"{name}.interface", entry["interface"]) if "interface" in entry else None,
        "address": parsed.ip if key == "address" else None,
        "subnet": parsed.cidr,
        "mtu": values.count(f"{name}.mtu", entry["mtu"], 68) if "mtu" in entry else None,
    }


def read(host: str, given: object) -> list[Entry]:
    listed = [given] if isinstance(given, Mapping) else values.sequence(f"ofed_ipoib of {host}", given)
    entries = [read_entry(f"ofed_ipoib[{at}] of {host}", item, host) for at, item in enumerate(listed)]
    for at, entry in enumerate(entries):
        for earlier in entries[:at]:
            if overlap(entry["subnet"], earlier["subnet"]):
                fix = f"it overlaps {earlier['subnet']}. Give each interface a subnet of its own."
                raise values.refuse(f"ofed_ipoib[{at}] of {host}", str(entry["subnet"]), fix)
    return entries


def overlap(one: Any, other: Any) -> bool:
    return bool(one.version == other.version and one.first <= other.last and other.first <= one.last)


def allot(entries: Sequence[Entry], held: Mapping[str, Sequence[str]]) -> None:
    """Fill in the address of each entry that names only a subnet. `held` has each host's current addresses.

    A host keeps its current address. Otherwise it gets the number at the end of its name, such as .7 for gpu7, or the
    lowest free address if that one is taken.
    """
    owners: dict[Any, str] = {}
    for entry in entries:
        had = (netaddr.IPNetwork(address).ip for address in held.get(entry["host"], ()))
        entry["address"] = entry["address"] or next((one for one in had if one in entry["subnet"]), None)
        if entry["address"] and owners.setdefault(entry["address"], entry["host"]) != entry["host"]:
            fix = f"{owners[entry['address']]} has that address too. Give one of them another."
            raise values.refuse(f"An address in ofed_ipoib of {entry['host']}", str(entry["address"]), fix)
    # Give all hosts the number in their name first, so that the lowest free address never takes another host's number.
    for entry in entries:
        number = re.search(r"(\d+)$" if netaddr.valid_ipv4(entry["host"]) else r"^[^.]*?(\d+)(\.|$)", entry["host"])
        subnet = entry["subnet"]
        if (
            not entry["address"]
            and number
            and 0 < int(number[1]) < subnet.size - 1
            and subnet.ip + int(number[1]) not in owners
        ):
            entry["address"] = subnet.ip + int(number[1])
            owners[entry["address"]] = entry["host"]
    free = {entry["subnet"]: (one for one in entry["subnet"].iter_hosts() if one not in owners) for entry in entries}
    for entry in entries:
        entry["address"] = entry["address"] or next(free[entry["subnet"]], None)
        if not entry["address"]:
            raise values.refuse(
                f"A subnet in ofed_ipoib of {entry['host']}", str(entry["subnet"]), "it is full. Use a larger subnet."
            )
        owners[entry["address"]] = entry["host"]


def check_subnets(entries: Sequence[Entry]) -> None:
    """Refuse subnets that overlap without being equal. Hosts on one network must use the same prefix length."""
    users = {entry["subnet"]: entry["host"] for entry in entries}
    for subnet, host in users.items():
        other = next((each for each in users if each != subnet and overlap(each, subnet)), None)
        if other is not None:
            fix = f"it overlaps {other} of {users[other]}. Give both the same prefix length."
            raise values.refuse(f"A subnet in ofed_ipoib of {host}", str(subnet), fix)


def place(entries: Sequence[Entry], host: OfedFacts) -> list[Address]:
    """Match this host's entries with its interfaces. Entries without `interface` take the remaining ones in order."""
    named = [entry["interface"] for entry in entries if entry["interface"]]
    for name in named:
        if named.count(name) > 1:
            raise values.refuse("An interface of ofed_ipoib", name, "it is named twice. Keep one entry for it.")
    spare = (name for name in host["interfaces"] if name not in named)
    placed: list[Address] = []
    for entry in entries:
        interface = entry["interface"] or next(spare, None)
        others = ((name, one) for name, listed in host["addresses"].items() if name != interface for one in listed)
        for name, address in others:
            if address not in host["allotted"] and overlap(netaddr.IPNetwork(address), entry["subnet"]):
                fix = f"it overlaps {address} on {name}. Choose a subnet that this host does not use."
                raise values.refuse("A subnet in ofed_ipoib", str(entry["subnet"]), fix)
        placed.append(
            {
                "asked": interface or f"the one for {entry['subnet']}",
                "interface": interface if interface in host["interfaces"] else None,
                "address": f"{entry['address']}/{entry['subnet'].prefixlen}",
                "mtu": entry["mtu"],
            }
        )
    return placed


def claim(asked: object, host: OfedFacts) -> dict[str, object]:
    """The addresses that this host requests and holds, which the other hosts need for their plans."""
    live = [address for name in host["interfaces"] for address in host["addresses"].get(name, [])]
    return {"asked": asked, "held": [*host["allotted"], *live]}


def plan(name: str, host: OfedFacts, inventory: Sequence[Sequence[Any]]) -> dict[str, object]:
    """Each item of `inventory` has a host's name, its ofed_ipoib, and its claim if this run has gathered its facts."""
    if not HAS_NETADDR:
        raise Refusal("ofed_ipoib needs the Python package netaddr on the controller. Install it beside Ansible.")
    entries = [entry for peer, asked, seen in inventory for entry in read(peer, seen["asked"] if seen else asked)]
    check_subnets(entries)
    allot(entries, {peer: seen["held"] for peer, _asked, seen in inventory if seen})
    return {"addresses": place([entry for entry in entries if entry["host"] == name], host)}
