"""Give each GPU the RDMA port that is nearest to it on the PCI bus."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence

from ..hardware.model import PciPlace
from .model import Adapter, GpuOnBus, Pair, Port

# From nearest to farthest. An unknown distance (None) is preferred to a port that is known to be on another NUMA node.
DISTANCES = ("switch", "host_bridge", "numa_node", None, "system")


def distance(one: PciPlace, other: PciPlace) -> tuple[str | None, int]:
    """The nearest component that two devices share and, if that is a PCIe switch, the number of hops between them."""
    shared = 0
    while shared < min(len(one["route"]), len(other["route"])) and one["route"][shared] == other["route"][shared]:
        shared += 1
    # The first step is the host bridge; any other that they share is a root port with a switch behind it.
    if shared > 1:
        return "switch", len(one["route"]) + len(other["route"]) - 2 * shared
    if None not in (one["numa_node"], other["numa_node"]) and one["numa_node"] != other["numa_node"]:
        return "system", 0
    if shared:
        return "host_bridge", 0
    return (None if None in (one["numa_node"], other["numa_node"]) else "numa_node"), 0


def usable_ports(devices: Sequence[Adapter]) -> list[tuple[str, Port]]:
    """The ports to choose from: only the active ones if there are any, and of those only InfiniBand if there is any.

    On a host with both kinds, Ethernet usually carries storage traffic and logins.
    """
    cards = [device for device in devices if device["pci_address"] and not device["nvswitch"]]
    ports = [(device["name"], port) for device in cards for port in device["ports"]]
    ports = [(name, port) for name, port in ports if port["state"] == "active"] or ports
    return [(name, port) for name, port in ports if port["link_layer"] == "infiniband"] or ports


def pair(
    gpus: Sequence[tuple[GpuOnBus, PciPlace]], devices: Sequence[Adapter], places: Mapping[str, PciPlace]
) -> list[Pair]:
    """Choose a port for each GPU, and spread the GPUs over ports that are equally near.

    The GPUs choose in the order of their distance to a port, so that a distant GPU does not take a near GPU's port.
    """
    ports = usable_ports(devices)

    def nearness(place: PciPlace, name: str) -> tuple[int, int]:
        kind, steps = distance(place, places[name])
        return DISTANCES.index(kind), steps

    load: Counter[tuple[str, int]] = Counter()
    chosen: dict[int, Pair] = {}
    for at in sorted(range(len(gpus) if ports else 0), key=lambda at: min(nearness(gpus[at][1], n) for n, _p in ports)):
        gpu, place = gpus[at]
        ranks = [(nearness(place, name), load[name, port["number"]], -(port["rate_gbps"] or 0)) for name, port in ports]
        name, port = ports[ranks.index(min(ranks))]
        load[name, port["number"]] += 1
        kind = distance(place, places[name])[0]
        chosen[at] = {"gpu": gpu.get("index"), "device": name, "port": port["number"], "distance": kind}
    return [chosen[at] for at in sorted(chosen)]
