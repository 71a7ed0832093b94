"""`gpunode status`: each GPU with its job, and the jobs that wait."""

from __future__ import annotations

import sys
import time
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator, Sequence

from ... import text
from ...slurm.client import Slurm
from ...values import plural
from ..monitor import boosts, oom_kills
from ..monitor.node import Node
from ..monitor.status import GpuStatus, JobStatus, NodeStatus, Status, gather
from ..shared import cli

SUMMARY = "show each GPU with its job, and who waits (the default)"
CLEAR_SCREEN = "\x1b[H\x1b[2J"
MAX_WAITING_SHOWN = 10


def heading(node: NodeStatus, gpus: Sequence[GpuStatus]) -> str:
    age, scheduled = node["sample_age_seconds"], [gpu for gpu in gpus if gpu["type"]]
    free_count = sum(gpu["state"] == "free" for gpu in gpus)
    free = f"{free_count} of {plural(len(scheduled), 'GPU')} free, " if gpus else ""
    if age is None:
        return f"{node['name']}: {free}not measured, because its sampler does not run"
    return f"{node['name']}: {free}{'STALE: last ' if node['stale'] else ''}measured {text.duration(age)} ago"


def job_cells(job: JobStatus, note: str) -> list[object]:
    left = "no limit" if job["minutes_left"] is None else text.duration(60 * job["minutes_left"])
    idle = f"idle for {text.duration(job['idle_seconds'])}" if job["idle"] else ""
    return [job["id"], job["user"] or "?", left if job["user"] else "?", note or idle]


def gpu_rows(gpu: GpuStatus) -> Iterator[Sequence[object]]:
    """Yield a GPU's table rows. With MIG or shards, the GPU's row is followed by rows for its jobs and free parts."""
    used, total = gpu["memory_used_mib"], gpu["memory_mib"]
    memory = "-" if used is None or not total else f"{text.gib(used)}/{text.gib(total)} GiB"
    card: list[object] = ["-" if gpu["index"] is None else gpu["index"], gpu["type"] or gpu["name"] or "?"]
    card += [text.percent(gpu["utilization"]), memory]
    alarm = "OFFLINE" if gpu["offline"] else "FAULT" if gpu["faults"] else ""
    alarm = alarm or ("used outside Slurm" if (gpu["outside"] or gpu["occupied"]) and gpu["type"] else "")
    parts = [job for job in gpu["jobs"] if job["mig"] or job["shards"]]
    yield from ([*card, *job_cells(job, alarm)] for job in gpu["jobs"] if job not in parts)
    if parts or not gpu["jobs"]:
        yield [*card, "", "", "", alarm or ("" if parts else gpu["state"])]
    for job in parts:
        own = "-" if job["memory_used_mib"] is None else f"{text.gib(job['memory_used_mib'])} GiB"
        held = " ".join(job["mig"]) or plural(job["shards"], "shard")
        yield ["", f" {held}", text.percent(None if job["mig"] else job["utilization"]), own, *job_cells(job, "")]
    spare = Counter(gpu["mig"]) - Counter(profile for job in parts for profile in job["mig"])
    shards = gpu["shards"] - sum(job["shards"] for job in parts) if parts else 0
    rest = [f"{count} x {profile}" for profile, count in spare.items()]
    if shards:
        rest.append(plural(shards, "shard"))
    is_open = gpu["state"] in ("free", "allocated") and not gpu["occupied"]
    yield from (["", f" {each}", "", "", "", "", "", "free"] for each in rest if is_open)


def remarks(node: NodeStatus, gpus: Sequence[GpuStatus]) -> Iterator[str]:
    if node["closed"]:
        yield f"The node takes no new jobs ({node['closed']})."
    yield from node["problems"]
    for gpu in gpus:
        if gpu["offline"] or gpu["faults"]:
            verb = "is offline" if gpu["offline"] else "is in service despite a fault"
            yield f"GPU {gpu['index']} {verb}: {gpu['offline'] or '; '.join(gpu['faults'])}."
        for each in gpu["outside"] if gpu["type"] else ():
            process = f"{each['user']}'s process {each['pid']} ({each['name']})"
            yield f"Outside Slurm: {process} has {text.gib(each['memory_used_mib'])} GiB on GPU {gpu['index']}."
        if gpu["occupied"] and not gpu["outside"]:
            yield f"Outside Slurm, on GPU {gpu['index']}: {gpu['occupied']}."


def lines(status: Status) -> list[str]:
    blocks = []
    for node in status["nodes"]:
        gpus = [gpu for gpu in status["gpus"] if gpu["node"] == node["name"]]
        rows = [row for gpu in gpus for row in gpu_rows(gpu)]
        header = ["GPU", "TYPE", "USE", "MEMORY", "JOB", "USER", "TIME LEFT", "NOTE"]
        table = text.table([header, *rows], numeric=(0, 2, 3, 4)) if rows else []
        notes = [line for remark in remarks(node, gpus) for line in text.paragraph(remark)]
        blocks.append([*text.paragraph(heading(node, gpus)), *table, *notes])
    waiting = [
        [
            job["id"],
            job["user"],
            job["gpus"] or plural(job["shards"], "shard"),
            job["partition"],
            job["reason"],
            job["name"],
        ]
        for job in status["waiting"][:MAX_WAITING_SHOWN]
    ]
    if waiting:
        count, header = len(status["waiting"]), ["JOB", "USER", "GPUS", "QUEUE", "REASON", "NAME"]
        first = f"; these are the first {MAX_WAITING_SHOWN}" if count > MAX_WAITING_SHOWN else ""
        blocks.append([f"Waiting for GPUs: {plural(count, 'job')}{first}", *text.table([header, *waiting], (0, 2))])
    dated = [
        f"Maintenance on {each['nodes']} from {text.moment(each['start'])} until {text.moment(each['end'])}."
        for each in status["maintenance"]
    ]
    dated += map(boosts.describe, status["boosts"])
    blocks += [[line for each in dated for line in text.paragraph(each)]] if dated else []
    blocks += [text.paragraph(oom_kills.describe(kill)) for kill in status["killed"]]
    return [line for block in blocks for line in ("", *block)][1:] or ["Slurm schedules no GPU here."]


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--watch", nargs="?", type=int, const=5, metavar="SECONDS", help="repeat every 5 seconds")


def run(asked: Namespace) -> None:
    """Show the status once, or repeatedly with --watch. --watch with --json prints one JSON object per line."""
    while True:
        found = gather(Node(Slurm.find()))
        first, *others = lines(found)
        prefix = CLEAR_SCREEN if asked.watch is not None and sys.stdout.isatty() else ""
        cli.show(asked, found, [prefix + first, *others], 2 if asked.watch is None else None)
        if asked.watch is None:
            return
        time.sleep(max(1, asked.watch))
