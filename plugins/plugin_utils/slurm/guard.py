"""Refuse a change that would cost jobs, GPUs, saved state or somebody's files."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from ...module_utils import managed, values
from ...module_utils.errors import Refusal
from ...module_utils.model import HostFacts
from ...module_utils.slurm import config, gres
from ...module_utils.slurm.model import Line, Queue, SlurmFacts
from ...module_utils.slurm.paths import ROLE
from .model import Settings

# A change to one of these kills running jobs. The values are Slurm's defaults.
FATAL_TO_RUNNING = {
    "SelectType": "",
    "AuthType": "auth/munge",
    "ProctrackType": "proctrack/cgroup",
    "SlurmdSpoolDir": "/var/spool/slurmd",
    "SlurmctldPort": "6817",
    "SlurmUser": "root",
}
NODE_SHAPE = ("boards", "sockets", "socketsperboard", "corespersocket", "threadspercore", "gres")


def foreign_files(wanted: Iterable[str], host: SlurmFacts, settings: Settings) -> list[str]:
    """Return the wanted files that need a backup."""
    foreign = [path for path in wanted if path in host["current"]["foreign"] or path in host["other_files"]]
    if foreign and not settings["replace_config"]:
        edited = [path for path, file in host["files"].items() if managed.HEADER.search(file["content"])]
        edited += host["current"]["record"]["site_files"]
        listed = [
            f"{path} ({'edited by hand' if path in edited else 'not written by gpunode.hpc'})" for path in foreign
        ]
        raise Refusal(
            f"This run would replace {', '.join(listed)}. Move the settings that you need into {ROLE}_config, then set "
            f"{ROLE}_replace_config=true: each file is backed up beside itself first."
        )
    return foreign


def membership(host: SlurmFacts, settings: Settings, in_cluster: bool, daemons: Sequence[str]) -> None:
    if settings["force"]:
        return
    if host["current"]["record"]["in_cluster"] and not in_cluster:
        raise Refusal(f"This host is part of a cluster. Run cluster.yml; or set {ROLE}_force=true to run it alone.")
    if "slurmctld" not in daemons and (host["queue"] is None or host["queue"]["partitions"]):
        raise Refusal(
            "This host has jobs in a queue of its own, which it would lose as a compute node. "
            f"Wait until they have ended, or set {ROLE}_force=true to lose them."
        )


def gpu_count(devices: Sequence[gres.Device], facts: HostFacts, settings: Settings) -> None:
    """Going on with fewer GPUs than before needs the user's consent. The user's count may leave out MIG devices."""
    count, before = len(devices), facts["slurm"]["current"]["gpus"]
    if settings["gpu_count"] in (count, len(gres.whole_gpus(devices))):
        return
    problem, found = f"{facts['gpus']['problem']} " if facts["gpus"]["problem"] else "", values.plural(count, "GPU")
    if settings["gpu_count"] is not None:
        fix = f"{found} can be scheduled. {problem}If that is right, set it to {count}."
        raise values.refuse(f"{ROLE}_gpu_count", settings["gpu_count"], fix)
    if problem or count < before:
        shrink = f"Slurm schedules {values.plural(before, 'GPU')} here, and would shrink to {count}. " * (
            count < before
        )
        raise Refusal(f"{problem}{shrink}To go on with {found}, set {ROLE}_gpu_count={count}.")


def losses(before: Sequence[Line], after: Sequence[Line], queue: Queue | None) -> Iterator[str]:
    """Without a `queue`, saved jobs may be on any node and in any partition."""
    old, new = config.settings(before), config.settings(after)
    old_nodes, new_nodes = config.entities(before, "nodename"), config.entities(after, "nodename")
    busy = set(old_nodes if queue is None else queue["busy_nodes"])
    if old.get("statesavelocation") != new.get("statesavelocation"):
        yield f"a new StateSaveLocation would leave the queue behind in {old.get('statesavelocation')}"
    for key, default in FATAL_TO_RUNNING.items():
        if busy and old.get(key.lower(), default).lower() != new.get(key.lower(), default).lower():
            yield f"a new {key} would kill the running jobs"
    for name in sorted(busy):
        if name not in new_nodes:
            yield f"the node {name} would go, and its jobs with it"
        elif any(old_nodes.get(name, {}).get(key) != new_nodes[name].get(key) for key in NODE_SHAPE):
            yield f"other GPUs, shards or cores on {name} would kill its jobs"
    in_use = set(config.entities(before, "partitionname") if queue is None else queue["partitions"])
    for name in sorted(in_use - set(config.entities(after, "partitionname"))):
        yield f"the partition {name} would go, and its jobs with it"


def jobs(host: SlurmFacts, after: Sequence[Line], settings: Settings) -> None:
    before = host["current"]["working"]
    found = list(losses(before, after, host["queue"])) if host["saved_cluster"] and before not in ([], after) else []
    if found and not settings["force"]:
        unseen = " munged or slurmctld is down, so the saved jobs are taken to be running." * (host["queue"] is None)
        raise Refusal(
            f"This change is refused: {'; '.join(found)}.{unseen} "
            f"Wait until those jobs have ended, or set {ROLE}_force=true to lose them."
        )
