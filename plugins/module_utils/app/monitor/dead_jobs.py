"""Free the resources of jobs that died in a crash or a power cut.

slurmctld learns of such a job only when slurmd registers, and only if it is a batch job. It also ignores a registration
in its own first 20 seconds, so a single server would keep a dead batch job for half an hour and any other for good.
"""

from __future__ import annotations

from ...slurm.answers import Job
from ...slurm.paths import REBOOT_MARK
from ...system import host, kernel
from .node import Node


def from_before_the_boot(running: list[Job]) -> list[Job]:
    """Return the jobs that started before this host booted, and have no process on it."""
    booted = kernel.boot_time()
    earlier = [job for job in running if job.start < booted]
    alive = host.jobs_with_processes() if earlier else set()
    return [job for job in earlier if job.id not in alive]


def clear(node: Node, listed: list[Job]) -> None:
    """Requeue each dead job that allows it, and cancel the others.

    A job on several nodes is left alone unless its script ran here, because it may have been written to survive.
    """
    for job in from_before_the_boot(node.running(listed)):
        if len(job.nodes) > 1 and job.script_host != node.name:
            continue
        node.slurm.update_job(job.label, AdminComment=REBOOT_MARK)
        if job.may_requeue:
            node.slurm.requeue(job)
        else:
            node.slurm.cancel(job.label)
