"""Lay out the status in 80 columns."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ... import text
from ...text import BOLD, CYAN, DIM, GREEN, RED, YELLOW, Styled
from ...values import plural
from ..monitor import boosts, disks, oom_kills
from .status import EXPLAINED, GpuStatus, JobStatus, NodeStatus, Status, Waiting, array_id

BAR, HOT_CELSIUS, NEARLY_FULL = 8, 85, 0.9


class Look(NamedTuple):
    has_bars: bool = False
    has_colour: bool = False

    def meter(self, part: float | None, whole: float | None, colour: str) -> list[object]:
        """Return the bar's cell, or no cell."""
        filled = min(BAR, -int(-BAR * part // whole)) if part and whole else 0
        drawn = "" if part is None else "\u25a0" * filled + "\u00b7" * (BAR - filled)
        return [Styled(drawn, colour if filled else DIM)] * self.has_bars

    def table(self, header: Sequence[str], rows: Sequence[Sequence[object]], numeric: Sequence[int]) -> list[str]:
        titles = [Styled(title, DIM) for title in header]
        return text.table([titles, *rows], numeric, self.has_colour) if rows else []

    def paragraph(self, said: str, colour: str = "") -> list[str]:
        return [text.paint(line, colour if self.has_colour else "") for line in text.paragraph(said)]


def heading(node: NodeStatus, gpus: Sequence[GpuStatus]) -> str:
    age, scheduled = node["sample_age_seconds"], [gpu for gpu in gpus if gpu["type"]]
    free_count = sum(gpu["state"] == "free" for gpu in gpus)
    free = f"{free_count} of {plural(len(scheduled), 'GPU')} free, " if gpus else ""
    if age is None:
        return f"{node['name']}: {free}not measured, because its sampler does not run"
    return f"{node['name']}: {free}{'STALE: last ' if node['stale'] else ''}measured {text.duration(age)} ago"


def host_lines(node: NodeStatus, look: Look) -> list[str]:
    used = "" if node["used_memory_mib"] is None else f", {text.gib(node['used_memory_mib'])} GiB in use"
    cpus = f"{node['held_cpus']} of {node['cpus']} held by jobs, load {node['load']:.1f}"
    memory = f"{text.gib(node['held_memory_mib'])} of {text.gib(node['memory_mib'])} GiB held by jobs{used}"
    rows = [
        [Styled("CPUs", DIM), *look.meter(node["held_cpus"], node["cpus"], GREEN), cpus],
        [Styled("Memory", DIM), *look.meter(node["held_memory_mib"], node["memory_mib"], CYAN), memory],
    ]
    return text.table(rows, (), look.has_colour) if node["cpus"] else []


def holder(gpu: GpuStatus) -> Styled:
    if gpu["offline"] or gpu["faults"]:
        return Styled("OFFLINE" if gpu["offline"] else "FAULT", RED)
    if (gpu["outside"] or gpu["occupied"]) and gpu["type"]:
        return Styled("used outside Slurm", RED)
    if len(gpu["jobs"]) == 1:
        job = gpu["jobs"][0]
        return Styled(f"{job['label']} {job['user'] or ''}".strip(), YELLOW if job["idle"] else "")
    return Styled(plural(len(gpu["jobs"]), "job") if gpu["jobs"] else gpu["state"], GREEN * (gpu["state"] == "free"))


def gpu_table(gpus: Sequence[GpuStatus], look: Look) -> list[str]:
    rows = []
    for gpu in gpus:
        used, total, celsius = gpu["memory_used_mib"], gpu["memory_mib"], gpu["temperature"]
        rows.append(
            [
                "-" if gpu["index"] is None else gpu["index"],
                gpu["type"] or gpu["name"] or "?",
                "-" if celsius is None else Styled(f"{celsius}C", RED * (celsius >= HOT_CELSIUS)),
                "-" if gpu["power_w"] is None else f"{gpu['power_w']}W",
                text.percent(gpu["utilization"]),
                *look.meter(gpu["utilization"], 100, GREEN),
                "-" if used is None or not total else f"{text.gib(used)}/{text.gib(total)} GiB",
                *look.meter(used, total, YELLOW if used and total and used > NEARLY_FULL * total else CYAN),
                holder(gpu),
            ]
        )
    header = ["GPU", "TYPE", "TEMP", "POWER", "USE", *[""] * look.has_bars, "MEMORY", *[""] * look.has_bars, "JOB"]
    return look.table(header, rows, [0, *range(2, len(header) - 1)])


def job_row(parts: Sequence[tuple[GpuStatus, JobStatus]], progress: Mapping[int | None, str]) -> list[object]:
    """Describe a job from its part of each GPU."""
    job, own = parts[0][1], [part for _gpu, part in parts]
    held = ",".join(str(gpu["index"]) for gpu, _part in parts)
    divided = " ".join(profile for part in own for profile in part["mig"])
    divided += plural(job["shards"], "shard") if job["shards"] else ""
    uses = [part["utilization"] for part in own if part["utilization"] is not None and not part["mig"]]
    memory = [part["memory_used_mib"] for part in own if part["memory_used_mib"] is not None]
    left = "no limit" if job["minutes_left"] is None else text.duration(60 * job["minutes_left"])
    idle = max(part["idle_seconds"] * part["idle"] for part in own)
    return [
        Styled(job["label"], BOLD),
        job["user"] or "?",
        job["name"] or "",
        f"{held} ({divided})" if divided else held,
        text.percent(sum(uses) / len(uses) if uses else None),
        f"{text.gib(sum(memory))} GiB" if memory else "-",
        left if job["user"] else "?",
        Styled(f"idle for {text.duration(idle)}", YELLOW) if idle else progress.get(array_id(job["label"]), ""),
    ]


def job_table(gpus: Sequence[GpuStatus], progress: Mapping[int | None, str], look: Look) -> list[str]:
    by_job: dict[int, list[tuple[GpuStatus, JobStatus]]] = {}
    for gpu in gpus:
        for job in gpu["jobs"]:
            by_job.setdefault(job["id"], []).append((gpu, job))
    rows = [job_row(by_job[number], progress) for number in sorted(by_job)]
    return look.table(["JOB", "USER", "NAME", "GPU", "USE", "MEMORY", "LEFT", "NOTE"], rows, (0, 4, 5, 6))


def free_parts(gpu: GpuStatus) -> str:
    spare = Counter(gpu["mig"]) - Counter(profile for job in gpu["jobs"] for profile in job["mig"])
    held = sum(job["shards"] for job in gpu["jobs"])
    rest = [f"{count} x {profile}" for profile, count in spare.items()]
    rest += [plural(gpu["shards"] - held, "shard")] if 0 < held < gpu["shards"] else []
    return ", ".join(rest) if gpu["state"] in ("free", "allocated") and not gpu["occupied"] else ""


def warnings(node: NodeStatus, gpus: Sequence[GpuStatus]) -> Iterator[str]:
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


def short_time(moment: str | None) -> str:
    """Leave out the seconds and the year, and the date if it is today's."""
    return moment[11 if moment.startswith(time.strftime("%Y-%m-%d")) else 5 : 16] if moment else "?"


def waiting_lines(waiting: Sequence[Waiting], progress: Mapping[int | None, str], look: Look) -> list[str]:
    rows = [
        [
            Styled(text.cut(job["label"], 16), BOLD),
            job["user"],
            job["name"],
            job["gpus"] or plural(job["shards"], "shard"),
            short_time(job["expected_start"]),
            job["why"],
        ]
        for job in waiting[:EXPLAINED]
    ]
    count = plural(sum(job["elements"] for job in waiting), "job")
    said = f"Waiting for GPUs: {count}{'; these are the first' if len(waiting) > EXPLAINED else ''}"
    arrays = dict.fromkeys(array_id(job["label"]) for job in waiting[:EXPLAINED])
    return [
        *look.paragraph(said, BOLD),
        *look.table(["JOB", "USER", "NAME", "GPUS", "START", "WHY"], rows, (0, 3, 4)),
        *(f"Array {number}: {progress[number]}" for number in arrays if number in progress),
        *look.paragraph("To see what would start a job sooner, run: gpunode job JOB", DIM),
    ]


def lines(status: Status, look: Look) -> list[str]:
    progress: dict[int | None, str] = {
        each["id"]: f"{each['done']} of {each['total']} done" for each in status["arrays"]
    }
    blocks = []
    for node in status["nodes"]:
        gpus = [gpu for gpu in status["gpus"] if gpu["node"] == node["name"]]
        free = [f"Free on GPU {gpu['index']}: {free_parts(gpu)}." for gpu in gpus if free_parts(gpu)]
        notes = [line for said in free for line in look.paragraph(said, GREEN)]
        notes += [line for said in warnings(node, gpus) for line in look.paragraph(said, RED)]
        blocks.append([*look.paragraph(heading(node, gpus), RED if node["stale"] else BOLD), *host_lines(node, look)])
        blocks += [gpu_table(gpus, look) + notes, job_table(gpus, progress, look)]
    blocks += [waiting_lines(status["waiting"], progress, look)] if status["waiting"] else []
    dated = [
        f"Maintenance on {each['nodes']} from {text.moment(each['start'])} until {text.moment(each['end'])}."
        for each in status["maintenance"]
    ]
    blocks.append([line for each in (*dated, *map(boosts.describe, status["boosts"])) for line in text.paragraph(each)])
    alarms = (*map(disks.describe, status["disks"]), *map(oom_kills.describe, status["killed"]))
    blocks += [look.paragraph(said, RED) for said in alarms]
    return [line for block in filter(None, blocks) for line in ("", *block)][1:] or ["Slurm schedules no GPU here."]
