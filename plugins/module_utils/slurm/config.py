"""Parse any slurm.conf, and work out which node and which daemons belong to this host."""

from __future__ import annotations

from collections.abc import Sequence

from .. import values
from ..system import network
from . import paths, syntax
from .model import Line

# Lines that begin with one of these describe a node, a partition or a device.
ENTITIES = ("nodename", "partitionname", "name", "downnodes", "nodeset")


def settings(lines: Sequence[Line]) -> Line:
    """The keys that belong to no node, partition or device."""
    return {key: value for line in lines if next(iter(line)) not in ENTITIES for key, value in line.items()}


def entities(lines: Sequence[Line], kind: str) -> dict[str, Line]:
    """Return the nodes or the partitions by name, with host ranges expanded and DEFAULT lines applied."""
    found: dict[str, Line] = {}
    defaults: Line = {}
    for line in (line for line in lines if next(iter(line)) == kind):
        if line[kind].upper() == "DEFAULT":
            defaults.update(line)
            continue
        lists = {key: syntax.host_list(line[key]) for key in ("nodehostname", "nodeaddr") if key in line}
        for at, name in enumerate(syntax.host_list(line[kind])):
            found[name] = {**defaults, **line, **{key: each[at] for key, each in lists.items() if at < len(each)}}
    return found


def includes(lines: Sequence[Line], listed: str, node: str) -> bool:
    """Whether a partition's list of nodes and node sets has this node."""
    sets = {line["nodeset"]: line.get("nodes", node) for line in lines if "nodeset" in line}
    names = syntax.host_list(listed)
    return (
        node in names
        or listed.upper() == "ALL"
        or any(includes([], sets.get(each, ""), node) for each in names if each in sets)
    )


def port(settings: Line, daemon: str) -> int:
    first = settings.get(f"{daemon}port", paths.PORTS[daemon]).partition("-")[0]
    return values.count(f"{paths.ROLE}_config.{daemon.capitalize()}Port", first, 1)


def gres_devices(text: str, node: str = "") -> dict[str, Line]:
    """Parse gres.conf into the line of each GPU or MIG device, by device file. `node` limits this to one node."""
    found = {}
    for line in syntax.parse_lines(text):
        if line.get("name", "").lower() == "gpu" and (not node or node in syntax.host_list(line.get("nodename", node))):
            own = line["multiplefiles"].split(",")[-1] if "multiplefiles" in line else line.get("file", "")
            found.update(dict.fromkeys(syntax.host_list(own), line))
    return found


def gpu_count(node_keys: Line) -> int:
    """Return the number of GPUs in the Gres= value of a node's line in slurm.conf."""
    return syntax.gres_counts(node_keys.get("gres", ""))["gpu"]


class Config:
    """A slurm.conf as one host sees it. `text` comes from `Install.read`, which follows Include lines."""

    def __init__(self, text: str, hostname: str, in_cluster: bool = False) -> None:
        self.lines = syntax.parse_lines(text)
        self.settings, self.nodes = settings(self.lines), entities(self.lines, "nodename")
        self.settings = {**paths.STATE_DEFAULTS, **self.settings} if self.lines else {}
        self.state_folder = self.settings.get("statesavelocation", paths.STATE_FOLDER)
        controllers = self.controllers()
        own = (hostname, network.short_name(hostname), "localhost")
        controls = any(name in own or address.startswith("127.") for name, address in controllers)
        self.controller = controllers[0]
        self.in_cluster = in_cluster or not controls or len(self.nodes) != 1
        # Outside a cluster, the only node is this host, even if the host has been renamed.
        names = (name for name, keys in self.nodes.items() if keys.get("nodehostname", name) in own)
        self.node = next(names if self.in_cluster else iter(self.nodes), "")
        self.daemons = ["slurmctld"] * controls + ["slurmd"] * bool(self.node)

    def controllers(self) -> list[tuple[str, str]]:
        """Return the name and the address of each controller."""
        named = [line["slurmctldhost"].rstrip(")").partition("(") for line in self.lines if "slurmctldhost" in line]
        legacy = self.settings.get("controlmachine", "localhost")
        found = [(name, address or name) for name, _bracket, address in named]
        return found or [(legacy, self.settings.get("controladdr", legacy))]

    @property
    def partitions(self) -> dict[str, Line]:
        """The partitions that include this host's node."""
        found = entities(self.lines, "partitionname")
        return {name: keys for name, keys in found.items() if includes(self.lines, keys.get("nodes", ""), self.node)}
