"""Free the resources of jobs that died in a crash or a power cut.

slurmctld learns of such a job only when slurmd registers, and only if it is a batch job. It also ignores a registration
in its own first 20 seconds, so a single server would keep a dead batch job for half an hour and any other for good.
"""

from __future__ import annotations

import re

from ...slurm import job_rows
from ...system import files, host
from . import jobs
from .jobs import Job
from .node import Node


def from_before_the_boot(running: list[Job]) -> list[Job]:
    """Return the jobs that started before this host booted, and have no process on it."""
    booted = re.search(r"^btime (\d+)", files.read_stripped("/proc/stat"), re.MULTILINE)
    earlier = [job for job in running if booted and job.start < int(booted[1])]
    alive = host.jobs_with_processes() if earlier else set()
    return [job for job in earlier if job.id not in alive]


def clear(node: Node) -> None:
    """Requeue each dead job that allows it, and cancel the others.

    A job on several nodes is left alone unless its script ran here, because it may have been written to survive.
    """
    dead = {str(job.id): job for job in from_before_the_boot(jobs.running_on(node, jobs.listed(node.slurm) or []))}
    # Slurm would apply the plain id of an array's last element to the whole array.
    fields = ("JobArrayID", "BatchHost", "BatchFlag", "Requeue")
    rows = job_rows.read(node.slurm, fields, "--states=RUNNING,SUSPENDED,STOPPED") if dead else None
    for number, element, script_host, is_batch, may_requeue in rows or ():
        if number in dead and (len(dead[number].nodes) == 1 or script_host == node.name):
            can_requeue = is_batch != "0" and may_requeue != "0"
            command = ("scontrol", "requeue") if can_requeue else ("scancel",)
            node.slurm.run(*command, element)
