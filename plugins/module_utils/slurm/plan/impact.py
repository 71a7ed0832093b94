"""Work out which jobs a change of slurm.conf would kill, or leave unable to start."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from ... import values
from .. import config, paths, syntax
from ..model import Jobs, Line

# A change to one of these kills running jobs. The values are Slurm's defaults.
FATAL_TO_RUNNING = {
    "SelectType": "",
    "AuthType": "auth/munge",
    "ProctrackType": "proctrack/cgroup",
    "SlurmdSpoolDir": "/var/spool/slurmd",
    "SlurmctldPort": "6817",
    "SlurmUser": "root",
}
JOBS_SHOWN = 50


def name_jobs(ids: Iterable[str]) -> str:
    listed = sorted(set(ids), key=int)
    return f"{'jobs' if len(listed) > 1 else 'job'} {values.first_few(listed, JOBS_SHOWN)}"


def with_job_ids(loss: str, jobs: Iterable[Jobs]) -> str:
    """Append the ids of the affected jobs to the description of a loss."""
    ids = [job for group in jobs for job in group["ids"]]
    return f"{loss} ({name_jobs(ids)})" if ids else loss


def number(line: Line, key: str, default: int = 1) -> int:
    return int(line[key]) if line.get(key, "").isdigit() else default


def geometry(node: Line) -> tuple[int, int, int]:
    cores, threads = number(node, "corespersocket"), number(node, "threadspercore")
    implied = number(node, "boards") * number(node, "socketsperboard", max(1, number(node, "cpus") // cores // threads))
    return number(node, "sockets", implied), cores, threads


def shape(node: Line) -> object:
    """Return the properties of a node that cannot change while it runs jobs."""
    return geometry(node), syntax.gres_counts(node.get("gres", ""))


def has_features(node: Line, wanted: str) -> bool:
    own = set(node.get("features", node.get("feature", "")).split(","))
    return any(set(re.findall(r"[^&,()\[\]]+", re.sub(r"\*\d+", "", each))) <= own for each in wanted.split("|"))


class Layout:
    """The nodes and partitions of one slurm.conf."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self.lines, self.settings = lines, {**paths.STATE_DEFAULTS, **config.settings(lines)}
        self.nodes, self.partitions = config.entities(lines, "nodename"), config.entities(lines, "partitionname")

    def lacks_in(self, partition: Line, jobs: Jobs, minutes: int | None) -> str | None:
        """Return the first thing that these jobs request and the partition cannot provide, or None."""
        names = [name for name in self.nodes if config.includes(self.lines, partition.get("nodes", ""), name)]
        nodes = [self.nodes[name] for name in names if has_features(self.nodes[name], jobs["features"])]
        limit = syntax.minutes(partition.get("maxtime", ""))
        gres = [syntax.gres_counts(node.get("gres", "")) for node in nodes]
        cpus = [sockets * cores * threads for sockets, cores, threads in map(geometry, nodes)]
        lacking = {
            f"the node {', '.join(jobs['nodes'])}": not set(jobs["nodes"]) <= set(names),
            f"the feature {jobs['features']}": bool(jobs["features"]) and not nodes,
            f"{jobs['node_count']} nodes": len(nodes) < jobs["node_count"],
            **{f"{name}:{count}": sum(each[name] for each in gres) < count for name, count in jobs["gres"].items()},
            f"{jobs['cpus']} CPUs": sum(cpus) < jobs["cpus"],
            f"{jobs['memory_mib']} MiB": sum(number(node, "realmemory") for node in nodes) < jobs["memory_mib"],
            f"{minutes} minutes": bool(minutes and limit and minutes > limit),
        }
        return next((what for what, lacks in lacking.items() if lacks), None)

    def lacks(self, jobs: Jobs, minutes: int | None) -> str | None:
        """Return something that these jobs request if none of their partitions can run them, and otherwise None."""
        found = [
            self.lacks_in(self.partitions[name], jobs, minutes)
            for name in jobs["partitions"]
            if name in self.partitions
        ]
        return found[0] if found and all(found) else None

    def own_time_limit(self, jobs: Jobs) -> int | None:
        """Return the time limit that the jobs requested, or None if it seems to come from the partition.

        squeue shows the partition's limit for a job that requested none, and such a job follows a new limit.
        """
        limits = (
            self.partitions.get(name, {}).get(key, "")
            for name in jobs["partitions"]
            for key in ("maxtime", "defaulttime")
        )
        return None if jobs["minutes"] in map(syntax.minutes, limits) else jobs["minutes"]


def killed(old: Layout, new: Layout, queue: Sequence[Jobs] | None) -> Iterator[str]:
    """Describe each part of the change that would kill jobs.

    If `queue` is None, the saved jobs are unknown, so every node and partition is assumed to have some.
    """
    running = [jobs for jobs in queue or () if not jobs["waiting"]]
    busy = set(old.nodes) if queue is None else {node for jobs in running for node in jobs["nodes"]}
    state = old.settings["statesavelocation"]
    if state != new.settings["statesavelocation"]:
        yield with_job_ids(f"a new StateSaveLocation would leave the queue behind in {state}", queue or ())
    for key, default in FATAL_TO_RUNNING.items():
        if busy and old.settings.get(key.lower(), default).lower() != new.settings.get(key.lower(), default).lower():
            yield with_job_ids(f"a new {key} would kill the running jobs", running)
    for name in sorted(busy):
        there = [jobs for jobs in running if name in jobs["nodes"]]
        if name not in new.nodes:
            yield with_job_ids(f"the node {name} would be removed together with its jobs", there)
        elif shape(old.nodes.get(name, {})) != shape(new.nodes[name]):
            yield with_job_ids(f"other GPUs, shards or cores on {name} would kill its jobs", there)
    in_use = set(old.partitions) if queue is None else {name for jobs in queue for name in jobs["partitions"]}
    for name in sorted(in_use - set(new.partitions)):
        there = [jobs for jobs in queue or () if name in jobs["partitions"]]
        yield with_job_ids(f"the partition {name} would be removed together with its jobs", there)


def stranded(old: Layout, new: Layout, queue: Sequence[Jobs]) -> Iterator[str]:
    """Describe the pending jobs that could start before the change, but could never start after it."""
    by_cause: dict[str, list[Jobs]] = {}
    for jobs in (jobs for jobs in queue if jobs["waiting"]):
        minutes = old.own_time_limit(jobs)
        lacking = new.lacks(jobs, minutes)
        if lacking and not old.lacks(jobs, minutes):
            by_cause.setdefault(lacking, []).append(jobs)
    return (
        with_job_ids(f"waiting jobs that ask for {what} could never start", jobs) for what, jobs in by_cause.items()
    )


def losses(before: Sequence[Line], after: Sequence[Line], queue: Sequence[Jobs] | None) -> list[str]:
    old, new = Layout(before), Layout(after)
    return [*killed(old, new, queue), *stranded(old, new, queue or ())] if before else []
