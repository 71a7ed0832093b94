"""Find a host's place in a slurm.conf, whoever wrote that."""

from __future__ import annotations

from typing import Dict, NamedTuple

from . import member, syntax

Lines = Dict[str, Dict[str, str]]


class Layout(NamedTuple):
    settings: dict[str, str]
    nodes: Lines
    partitions: Lines  # those that have this host's node
    node: str  # empty if this host is none
    controller: tuple[str, str]  # the first one's name and address
    controls: bool
    in_cluster: bool

    @property
    def duties(self) -> list[str]:
        return ["slurmctld"] * self.controls + ["slurmd"] * bool(self.node)


def spelt_out(lines: list[dict[str, str]], kind: str) -> Lines:
    """One entry for each name in a range, with the keys of the DEFAULT lines above it."""
    found: Lines = {}
    usual: dict[str, str] = {}
    for line in (line for line in lines if next(iter(line)) == kind):
        if line[kind].upper() == "DEFAULT":
            usual.update(line)
            continue
        names = syntax.host_list(line[kind])
        lists = {key: syntax.host_list(line[key]) for key in ("nodehostname", "nodeaddr") if key in line}
        for at, name in enumerate(names):
            found[name] = {**usual, **line, **{key: each[at] for key, each in lists.items() if at < len(each)}}
    return found


def controllers(lines: list[dict[str, str]], settings: dict[str, str]) -> list[tuple[str, str]]:
    named = [line["slurmctldhost"].rstrip(")").partition("(") for line in lines if "slurmctldhost" in line]
    former = settings.get("controlmachine", "localhost")
    return [(name, at or name) for name, _bracket, at in named] or [(former, settings.get("controladdr", former))]


def read(text: str, hostname: str) -> Layout:
    lines, settings = syntax.parse_lines(text), syntax.parse(text)
    nodes, leaders = spelt_out(lines, "nodename"), controllers(lines, settings)
    own = (hostname, syntax.short_name(hostname), "localhost")
    controls = any(name in own or address.startswith("127.") for name, address in leaders)
    alone = controls and len(nodes) == 1 and not member.SECTION.search(text)
    node = next((name for name, keys in nodes.items() if alone or keys.get("nodehostname", name) in own), "")
    sets = {line["nodeset"]: line.get("nodes", node) for line in lines if "nodeset" in line}

    def has_node(listed: str) -> bool:
        names = syntax.host_list(listed)
        return node in names or listed.upper() == "ALL" or any(has_node(sets[name]) for name in names if name in sets)

    queues = {name: keys for name, keys in spelt_out(lines, "partitionname").items() if has_node(keys.get("nodes", ""))}
    return Layout(settings, nodes, queues, node, leaders[0], controls, not alone)
