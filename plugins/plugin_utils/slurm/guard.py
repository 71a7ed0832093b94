"""Refuse a change that would lose jobs or saved state, or overwrite files that somebody else wrote."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

from ...module_utils import values, versions
from ...module_utils.errors import Refusal
from ...module_utils.slurm import config, releases, syntax
from ...module_utils.slurm.model import Jobs, Line, SlurmFacts
from ...module_utils.slurm.paths import ROLE, STATE_FOLDER
from ...module_utils.slurm.plan import impact
from ...module_utils.system import managed
from . import lab_policy
from .model import GpuLimits, Settings


def foreign_files(wanted: Iterable[str], host: SlurmFacts, settings: Settings, advice: str = "") -> list[str]:
    """Refuse to replace other people's files without replace_config, and return those that need a backup.

    `advice` lists the variables that would keep the settings in those files.
    """
    foreign = [path for path in wanted if path in host["current"]["foreign"] or path in host["other_files"]]
    if foreign and not settings["replace_config"]:
        edited = [path for path, file in host["files"].items() if managed.HEADER.search(file["content"])]
        edited += host["current"]["record"]["site_files"]
        listed = [
            f"{path} ({'edited by hand' if path in edited else 'not written by gpunode.hpc'})" for path in foreign
        ]
        raise Refusal(
            f"This run would replace {', '.join(listed)}. Move the settings that you need into {ROLE}_config, then set "
            f"{ROLE}_replace_config=true: each file is backed up beside itself first.{advice}"
        )
    return foreign


def membership(host: SlurmFacts, settings: Settings, in_cluster: bool, daemons: Sequence[str]) -> None:
    if settings["force"]:
        return
    if host["current"]["record"]["in_cluster"] and not in_cluster:
        raise Refusal(f"This host is part of a cluster. Run cluster.yml; or set {ROLE}_force=true to run it alone.")
    listed = config.entities(syntax.parse_lines(host["current"]["foreign_text"].get("slurm.conf", "")), "nodename")
    if len(listed) > 1 and host["in_use"] and not in_cluster:
        raise Refusal(
            f"{host['config_dir']}/slurm.conf describes a cluster of {len(listed)} nodes, and site.yml would keep only "
            f"this one. Run cluster.yml with all of them; or set {ROLE}_force=true to run this host alone."
        )
    if "slurmctld" not in daemons and host["queue"] != []:
        cause = impact.with_job_ids("This host has jobs in a queue of its own", host["queue"] or ())
        raise Refusal(
            f"{cause}, which it would lose as a compute node. "
            f"Wait until they have ended, or set {ROLE}_force=true to lose them."
        )


def disks(host: SlurmFacts) -> None:
    if host["full_disks"]:
        raise Refusal(
            f"The disk of {', '.join(host['full_disks'])} is full, so nothing was changed. Make room there, and do not "
            "restart slurmctld before that: it would go back to the last state that it could save, and lose jobs."
        )


def saved_state(host: SlurmFacts) -> None:
    """Refuse a Slurm that cannot read the saved queue."""
    saved, own = host["state_version"] and releases.release_of(host["state_version"]), releases.release(host["version"])
    if saved and host["installed"] and not releases.can_follow(own, saved):
        folder = host["current"]["settings"].get("statesavelocation", STATE_FOLDER)
        between = releases.release_of((host["state_version"] or 0) + 2)
        step = "that release or a newer one" if saved > own else f"{between} first, and run again"
        raise Refusal(
            f"Slurm {saved} saved the queue, and Slurm {own} cannot read it, so it is not started. "
            f"Install {step}; or stop Slurm and move {folder} away, which empties the queue."
        )


def installation(host: SlurmFacts, settings: Settings) -> None:
    if host["unknown_system"]:
        raise Refusal(
            f"There is no list of Slurm's packages for {host['unknown_system']}. Install Slurm and munge yourself, "
            f"and name their folders in {ROLE}_prefix and munge_prefix."
        )
    if versions.within(host["version"], "<21.8"):
        raise Refusal(f"Slurm {host['version']} is too old. Install 21.08 or newer, and name it in {ROLE}_prefix.")
    if settings["shards"] and versions.within(host["version"], "<22.5"):
        fix = f"Slurm {host['version']} has no shards. Use 22.05 or newer."
        raise values.refuse(f"{ROLE}_shards", settings["shards"], fix)
    saved_state(host)


def configurations_in_force(host: SlurmFacts) -> list[list[Line]]:
    """Return the configuration that the jobs run under.

    If a change was interrupted and slurmctld is down, that may be the new one or the checkpoint, so both are returned.
    """
    current = host["current"]
    if host["queue"] is None and host["checkpoint"] == "unfinished":
        return [current["on_disk"], current["checkpoint"]]
    return [current["loaded"] or current["on_disk"]]


def losses(host: SlurmFacts, after: Sequence[Line]) -> list[str]:
    before = configurations_in_force(host) if host["saved_cluster"] else []
    return list(dict.fromkeys(loss for lines in before for loss in impact.losses(lines, after, host["queue"])))


def over_limit(host: SlurmFacts, before: GpuLimits, after: GpuLimits) -> list[str]:
    def allowed(limits: GpuLimits, jobs: Jobs) -> float:
        found = (lab_policy.limit_for(limits, jobs["user"], name) for name in jobs["partitions"])
        return max(math.inf if limit is None else limit for limit in found)

    stuck: dict[float, list[Jobs]] = {}
    for jobs in (jobs for jobs in host["queue"] or () if jobs["waiting"]):
        if allowed(after, jobs) < jobs["gres"].get("gpu", 0) <= allowed(before, jobs):
            stuck.setdefault(allowed(after, jobs), []).append(jobs)
    cause = "waiting jobs that ask for more than {} GPUs could never start"
    return [impact.with_job_ids(cause.format(limit), jobs) for limit, jobs in stuck.items()]


def jobs(host: SlurmFacts, found: Sequence[str], force: bool) -> None:
    if found and not force:
        unseen = " munged or slurmctld is down, so the saved jobs are taken to be running." * (host["queue"] is None)
        raise Refusal(
            f"This change is refused: {'; '.join(found)}.{unseen} "
            f"Wait until those jobs have ended, or set {ROLE}_force=true to lose them."
        )
