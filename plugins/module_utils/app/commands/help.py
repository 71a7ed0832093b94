"""`gpunode help`: a guide with this Slurm's GPUs, queues and limits."""

from __future__ import annotations

import contextlib
import getpass
import re
import string
from argparse import Namespace
from typing import TypedDict

from ... import text
from ...errors import Refusal
from ...slurm import paths, syntax, user_limits
from ...slurm.client import Slurm
from ...slurm.model import Line
from ..monitor import boosts
from ..shared import cli

SUMMARY = "show a guide for this server, with its GPUs, queues and limits"


class NodeSize(TypedDict):
    name: str
    gpus: str
    cpus: int
    memory_mib: int


class Queue(TypedDict):
    name: str
    is_default: bool
    max_minutes: int | None
    default_minutes: int | None
    gpu_limit: int | None  # the limit for the user who runs the command
    starts_first: bool
    is_preemptible: bool


class Guide(TypedDict):
    nodes: list[NodeSize]
    queues: list[Queue]


def gpu_limit(partition: Line, known: dict[str, int]) -> int | None:
    """Return the queue's own limit, or else the limit that the caller has in the ordinary queues."""
    user, qos = getpass.getuser(), partition.get("qos", "")
    boosted = (f"{paths.BOOST_QOS}{each['gpus']}" for each in boosts.stored() if each["user"] == user and each["gpus"])
    own = next(boosted, user_limits.usual_qos(user, known))
    return user_limits.ordinary_limit(qos if qos.startswith(paths.QUEUE_QOS) else own or qos, known)


def gather(slurm: Slurm) -> Guide:
    partitions = slurm.show("partitions", hidden_too=False)
    known: dict[str, int] = {}
    with contextlib.suppress(Refusal):
        is_enforced = "accountingstorageenforce" in slurm.config().settings
        known = slurm.gpus_by_qos() if is_enforced else {}
    nodes, visible = [], {line["partitionname"] for line in partitions}
    for node in (node for node in slurm.nodes() if visible.intersection(node.partitions)):
        models = [f"{count} x {name or 'GPU'}" for name, count in re.findall(r"gpu:(?:([^:,(]+):)?(\d+)", node.gres)]
        nodes.append(NodeSize(name=node.name, gpus=", ".join(models), cpus=node.cpus, memory_mib=node.memory_mib))
    queues = [
        Queue(
            name=line["partitionname"],
            is_default=line["default"] == "YES",
            max_minutes=syntax.minutes(line["maxtime"]),
            default_minutes=syntax.minutes(line["defaulttime"]),
            gpu_limit=gpu_limit(line, known),
            starts_first=int(line["prioritytier"]) > 1 and line["partitionname"] != paths.CPU_PARTITION,
            is_preemptible=line["preemptmode"] != "OFF",
        )
        for line in partitions
    ]
    return Guide(nodes=nodes, queues=queues)


def queue_row(queue: Queue) -> list[object]:
    minutes = (queue["max_minutes"], queue["default_minutes"] or queue["max_minutes"])
    times = [text.duration(60 * each) if each else "no limit" for each in minutes]
    applies = {
        "the default": queue["is_default"],
        "starts first": queue["starts_first"],
        "may be stopped and requeued": queue["is_preemptible"],
    }
    notes = [note for note in applies if applies[note]]
    return [queue["name"], *times, "no limit" if queue["gpu_limit"] is None else queue["gpu_limit"], ", ".join(notes)]


def lines(guide: Guide) -> list[str]:
    sizes = [
        [each["name"], each["gpus"] or "none", each["cpus"], text.gib(each["memory_mib"])] for each in guide["nodes"]
    ]
    nodes = text.table([["NODE", "GPUS", "CPUS", "MEMORY IN GiB"], *sizes], (2, 3))
    queues = text.table([["QUEUE", "LONGEST", "DEFAULT TIME", "YOUR GPUS", "NOTE"], *map(queue_row, guide["queues"])])
    template = string.Template(cli.data_file("guide.txt").read_text(encoding="utf-8"))
    return template.substitute(nodes="\n".join(nodes), queues="\n".join(queues)).splitlines()


def run(asked: Namespace) -> None:
    found = gather(Slurm.find())
    cli.show(asked, found, lines(found))
