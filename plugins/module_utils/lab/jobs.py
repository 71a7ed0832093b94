"""Find the jobs of the lab's users, hold those of locked users, and release those of users who are back."""

from __future__ import annotations

from collections.abc import Container

from ..slurm import locked_jobs
from ..slurm.client import Slurm, SlurmError
from .model import UserJobs


def gather(names: Container[str]) -> dict[str, UserJobs] | None:
    """Return nothing on a host that is not Slurm's controller, and None if the controller does not answer."""
    slurm = Slurm.find()
    if not (slurm.installed and slurm.config().nodes and "slurmctld" in slurm.daemons()):
        return {}
    if not slurm.controller_runs_here():
        return None
    try:
        jobs = [job for job in slurm.jobs() if job.user in names]
        held = locked_jobs.held(slurm) if any(not job.priority for job in jobs) else set()
    except SlurmError:
        return None
    found = {job.user: UserJobs(running=[], waiting=[], held=[]) for job in jobs}
    for job in jobs:
        if not job.is_waiting:
            found[job.user]["running"].append(job.label)
        elif job.priority:
            found[job.user]["waiting"].append(job.label)
        elif job.label in held:
            found[job.user]["held"].append(job.label)
    return found


def apply(names: Container[str], locked: Container[str]) -> list[str]:
    """The queue is read again, because it has moved on since the plan. Return the problems."""
    slurm = Slurm.find()
    try:
        for name, jobs in (gather(names) or {}).items():
            if name in locked:
                locked_jobs.hold(slurm, jobs["waiting"])
            else:
                locked_jobs.release(slurm, jobs["held"])
    except SlurmError as error:
        return [f"The jobs of locked and unlocked users were not all held or released: {error}"]
    return []
