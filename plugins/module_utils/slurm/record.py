"""Load and save slurm-config.json, the record of the inputs from which Slurm's files were planned."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import cast

from ..hardware.model import MigLayout
from ..system import managed, network, records
from . import syntax
from .model import ConfigRecord, Node, Scheduled, Shares

NAME = "slurm-config"
# Release 0.3.0 kept the same facts in comments of slurm.conf.
NODE_COMMENT = re.compile(r"^# Node (\S+): (.*)\n((?:#.*\n)*)(NodeName=.*)", re.MULTILINE)
MEMORY_COMMENT = r"^# RealMemory: (\d+) MiB found.*\n(?:#.*\n)*NodeName={} "


def empty() -> ConfigRecord:
    return ConfigRecord(
        in_cluster=False,
        memory_mib=None,
        nodes=[],
        site_files={},
        found_at=[],
        policy="",
        devices=[],
        left_out=[],
        allows_outside_use=False,
        contributions={},
    )


def completed(earlier: ConfigRecord) -> ConfigRecord:
    """Add the fields that the record of an earlier release lacks."""
    return {**empty(), **earlier}


def stored() -> ConfigRecord:
    return completed(records.load(NAME).get("config") or empty())


def save(config: ConfigRecord | None) -> None:
    """The record is world-readable, because the command gpunode reads the node's GPUs from it."""
    records.save(NAME, records.FOLDER, 0o644, config=config)


def node_from_comments(name: str, traits: str, comments: str, line: str) -> Node:
    said = dict(word.split("=") for word in traits.split())
    reasons = dict(re.findall(r"# (\w+): (.*)", comments))
    return Node(
        name=name,
        entries=[[key, value, reasons.get(key, "")] for key, value in syntax.pairs(line)],
        shares=cast("Shares", {key: int(said.get(key, 0)) for key in Shares.__annotations__}),
        models=said["models"],
        hybrid="hybrid" in said,
        rdma="rdma" in said,
        binds_cores="binds_cores" in said,
    )


def from_comments(text: str, hostname: str) -> ConfigRecord:
    nodes = [node_from_comments(*found) for found in NODE_COMMENT.findall(text)]
    own = re.escape(network.short_name(hostname)) if nodes else r"\S+"
    memory = re.search(MEMORY_COMMENT.format(own), text, re.MULTILINE)
    memory_mib = int(memory[1]) if memory else None
    return {**empty(), "in_cluster": bool(nodes), "memory_mib": memory_mib, "nodes": nodes}


def current(kept: ConfigRecord | None, text: str, hostname: str) -> ConfigRecord:
    """Return the record for `text`, the installed slurm.conf. It does not apply to a file that someone else wrote."""
    if kept and managed.HEADER.search(text):
        return completed(kept)
    return {
        **from_comments(text, hostname),
        "site_files": kept["site_files"] if kept else {},
        "contributions": kept.get("contributions", {}) if kept else {},
    }


def mig_layouts(devices: Sequence[Scheduled]) -> list[MigLayout]:
    """The layout of each GPU that Slurm schedules. A GPU that is not partitioned has a layout without devices."""
    found: dict[int, MigLayout] = {}
    for each in devices:
        empty = MigLayout(index=each["index"], uuid=each["gpu_uuid"] or str(each["index"]), devices=[])
        found.setdefault(each["index"], empty)["devices"].extend([each["mig"]] if each["mig"] else [])
    return list(found.values())
