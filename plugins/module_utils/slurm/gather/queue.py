"""Ask slurmctld about its jobs and about the configuration that it has loaded."""

from __future__ import annotations

import os
import re
from pathlib import Path

from ...munge.facts import PACKAGED_PATHS
from ...system import network
from .. import job_rows, services
from ..install import Install
from ..model import Jobs, Line

# A job_state file of up to this size holds no jobs.
EMPTY_STATE_BYTES = 100


def munged_died(settings: Line) -> bool:
    """A killed munged leaves its socket behind, and each of Slurm's commands then retries for most of a minute."""
    named = re.search(r"(?:^|,)(?:socket=)?(/[^,]+)", settings.get("authinfo", ""))
    path = named[1] if named else PACKAGED_PATHS["socket"]
    return settings.get("authtype", "auth/munge") == "auth/munge" and os.path.exists(path) and not network.accepts(path)


def can_ask(slurm: Install) -> bool:
    settings = slurm.config().settings
    return (
        slurm.installed and bool(network.listeners(services.port(settings, "slurmctld"))) and not munged_died(settings)
    )


def jobs(slurm: Install) -> list[Jobs] | None:
    """Return the jobs of this host's slurmctld, or None if it does not answer but has saved jobs on disk."""
    if "slurmctld" not in slurm.daemons():
        return []
    listed = job_rows.of_users(slurm, job_rows.FIELDS) if can_ask(slurm) else None
    if listed is None:
        saved = Path(slurm.config().state_folder, "job_state")
        return None if saved.exists() and saved.stat().st_size > EMPTY_STATE_BYTES else []
    alike: dict[tuple[str, ...], list[str]] = {}
    for job, *row in listed:
        alike.setdefault(tuple(row), []).append(job)
    # A job that is completing has nothing left to lose.
    rows = ((ids, dict(zip(job_rows.FIELDS, row))) for row, ids in alike.items())
    return [job_rows.describe(ids, row) for ids, row in rows if row["State"] != "COMPLETING"]


def loaded(slurm: Install) -> list[Line]:
    """Return the configuration that slurmctld has loaded, in the form of parsed slurm.conf lines."""
    shown = re.findall(r"^(\w+) += ([^\s(]+)", slurm.run("scontrol", "show", "config").stdout, re.MULTILINE)
    lines = [{key.lower(): value} for key, value in shown]
    for kind in ("nodes", "partitions"):
        text = slurm.run("scontrol", "--all", "--oneliner", "show", kind).stdout.replace("(null)", "")
        for line in text.splitlines():
            keys = {key.lower(): value for key, value in re.findall(r"(?:^| )(\w+)=(\S*)", line)}
            lines += [{**keys, "features": keys.get("availablefeatures", "")}] if keys else []
    return lines
