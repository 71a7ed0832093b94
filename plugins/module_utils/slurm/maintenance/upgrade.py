"""The steps of upgrade_slurm.yml that an ordinary change lacks: waiting for jobs, and removing the packages."""

from __future__ import annotations

import glob
import os
import re

from ...system import packages, process
from .. import paths, releases
from ..answers import Job
from ..apply import controller
from ..client import Slurm, unless_down

# It ends by itself if the run is killed.
RESERVATION, MINUTES = "gpunode-upgrade", 30
WAIT_SECONDS = 59


def upgrades() -> list[tuple[float, str]]:
    """Return the time of each earlier upgrade, and the version that it replaced. Their backups tell that."""
    found = (re.fullmatch(r".*/slurmctld-(\d+\.\d+\.\d+)-.*", path) for path in glob.glob(f"{paths.BACKUPS}/*"))
    return sorted((os.path.getmtime(each[0]), each[1]) for each in found if each)


def too_old(running: list[Job], earlier: list[tuple[float, str]], version: str, target: str) -> list[Job]:
    """Return the jobs that were started by a Slurm whose jobs `target` cannot take over."""
    started_by = {job: next((former for time, former in earlier if time > job.start), version) for job in running}
    return [job for job in running if not releases.can_follow(target, started_by[job])]


def await_jobs(slurm: Slurm, target: str) -> dict[str, object]:
    """Wait a minute for the jobs that would not survive the way to `target`. Meanwhile, no more of those start."""
    version = slurm.version()
    # An earlier run was killed after a switch. The next step needs the queue as that release saves it.
    if not slurm.controller_runs_here():
        if version == target:
            return {"jobs": []}
        controller.resume(slurm)
    extension = ("update", f"ReservationName={RESERVATION}", f"EndTime=now+{MINUTES}minutes")
    if not (releases.can_follow(target, version) or slurm.tell("scontrol", *extension)):
        slurm.reserve(RESERVATION, MINUTES, "ALL", "root")

    def in_the_way() -> list[str]:
        listed = too_old(slurm.jobs("CONFIGURING,RUNNING,SUSPENDED,COMPLETING"), upgrades(), version, target)
        # These never end by themselves. They are submitted again, and wait like any other job.
        for job in (job for job in listed if job.is_placeholder):
            slurm.cancel(job.id)
        return [job.label for job in listed]

    process.wait_until(lambda: not in_the_way(), WAIT_SECONDS)
    jobs = in_the_way()
    said = (
        f"These jobs would not survive the upgrade, and are still running: {', '.join(jobs)}. Run upgrade_slurm.yml "
        f"again when they have ended, or with a longer {paths.ROLE}_upgrade_wait."
    )
    return {"jobs": jobs, "msg": said} if jobs else {"jobs": []}


def let_jobs_start(slurm: Slurm) -> dict[str, bool]:
    unless_down(slurm.end_reservation, RESERVATION)
    return {}


def replaced_packages(names: list[str]) -> dict[str, list[str]]:
    """Return the packages to remove, which is none if other software needs them."""
    others = [name for name in packages.lost_by_removal(names) if not name.startswith("slurm")]
    warning = f"Slurm's packages stay, unused, because {', '.join(others)} would be removed with them."
    return {"packages": [] if others else names, "warnings": [warning] * bool(others)}


def recover_from_removal(slurm: Slurm) -> dict[str, bool]:
    """Removing a package stops its daemon, and rpm also renames the configuration files that it once brought."""
    for path in glob.glob(f"{slurm.config_dir}/*.rpmsave"):
        if not os.path.exists(os.path.splitext(path)[0]):
            os.rename(path, os.path.splitext(path)[0])
    return controller.resume(slurm)
