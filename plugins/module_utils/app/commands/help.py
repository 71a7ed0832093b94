"""`gpunode help`: a guide with this Slurm's GPUs, queues and limits."""

from __future__ import annotations

import getpass
import os
import re
import shutil
import string
from argparse import Namespace
from typing import TypedDict

from ... import text
from ...slurm import paths, syntax
from ...slurm.client import Slurm
from ..explain import limits
from ..notify import settings as notify_settings
from ..shared import cli

SUMMARY = "show a guide for this server, with its GPUs, queues and limits"


class NodeSize(TypedDict):
    name: str
    gpus: str
    cpus: int
    memory_mib: int
    shards_per_gpu: int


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
    limits_known: bool  # false while slurmdbd does not answer


def gather(slurm: Slurm) -> Guide:
    partitions, known = slurm.show("partitions", hidden_too=False), limits.by_qos(slurm)
    nodes, visible = [], {line["partitionname"] for line in partitions}
    for node in (node for node in slurm.nodes() if visible.intersection(node.partitions)):
        models = [f"{count} x {name or 'GPU'}" for name, count in re.findall(r"gpu:(?:([^:,(]+):)?(\d+)", node.gres)]
        counts = syntax.gres_counts(node.gres)
        shards = counts["shard"] // max(1, counts["gpu"])
        gpus = ", ".join(models)
        nodes.append(
            NodeSize(name=node.name, gpus=gpus, cpus=node.cpus, memory_mib=node.memory_mib, shards_per_gpu=shards)
        )
    queues = [
        Queue(
            name=line["partitionname"],
            is_default=line["default"] == "YES",
            max_minutes=syntax.minutes(line["maxtime"]),
            default_minutes=syntax.minutes(line["defaulttime"]),
            gpu_limit=limits.of_user(getpass.getuser(), line, known or {}),
            starts_first=int(line["prioritytier"]) > 1 and line["partitionname"] != paths.CPU_PARTITION,
            is_preemptible=line["preemptmode"] != "OFF",
        )
        for line in partitions
    ]
    return Guide(nodes=nodes, queues=queues, limits_known=known is not None)


def queue_row(queue: Queue, limits_known: bool) -> list[object]:
    minutes = (queue["max_minutes"], queue["default_minutes"] or queue["max_minutes"])
    times = [text.duration(60 * each) if each else "no limit" for each in minutes]
    applies = {
        "the default": queue["is_default"],
        "starts first": queue["starts_first"],
        "may be stopped and requeued": queue["is_preemptible"],
    }
    notes = [note for note in applies if applies[note]]
    limit = "no limit" if queue["gpu_limit"] is None else queue["gpu_limit"]
    return [queue["name"], *times, limit if limits_known else "unknown", ", ".join(notes)]


def lines(guide: Guide) -> list[str]:
    sizes = [
        [each["name"], each["gpus"] or "none", each["cpus"], text.gib(each["memory_mib"])] for each in guide["nodes"]
    ]
    nodes = text.table([["NODE", "GPUS", "CPUS", "MEMORY IN GiB"], *sizes], (2, 3))
    rows = [queue_row(queue, guide["limits_known"]) for queue in guide["queues"]]
    queues = text.table([["QUEUE", "LONGEST", "DEFAULT TIME", "YOUR GPUS", "NOTE"], *rows])
    shards = max((each["shards_per_gpu"] for each in guide["nodes"]), default=0)
    applies = {
        "shards": shards,
        "cluster": len(guide["nodes"]) > 1,
        "containers": shutil.which("apptainer"),
        "notifications": os.path.exists(notify_settings.MAIL_PROG),
        "preemption": any(queue["is_preemptible"] for queue in guide["queues"]),
        "no-limits": not guide["limits_known"],
    }
    # A line that begins with a name in brackets is shown only if that applies to this server.
    template = re.sub(
        r"(?m)^\[([-a-z]+)\](.*\n)",
        lambda line: line[2] if applies[line[1]] else "",
        cli.data_file("guide.txt").read_text(encoding="utf-8"),
    )
    return (
        string.Template(template)
        .substitute(nodes="\n".join(nodes), queues="\n".join(queues), shards=shards)
        .splitlines()
    )


def run(asked: Namespace) -> None:
    found = gather(Slurm.find())
    cli.show(asked, found, lines(found))
