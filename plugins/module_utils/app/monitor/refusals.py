"""Keep a job from starting on a GPU that is offline or occupied.

The prolog marks the job with a file, and the task prolog makes its tasks wait while that exists. So the job's script
does not run, however long Slurm takes to requeue it. For an interactive job, the time is written into the mark,
which makes its tasks fail. The epilog removes the mark.
"""

from __future__ import annotations

import os
import time
from collections.abc import Mapping
from pathlib import Path

from ...slurm.answers import Job
from ...slurm.paths import REFUSED_FOLDER, REFUSED_MARK
from ...system import files
from .allocations import Allocation
from .node import Node

# Slurm would make a requeued job wait for two minutes. This is enough for its old run to end.
RETRY_SECONDS = 10
# If srun is cancelled while it starts its tasks, it hangs for a minute and then reports success. So it may end first.
ENDING_SECONDS = 20


def mark(job_id: int) -> None:
    os.makedirs(REFUSED_FOLDER, exist_ok=True)
    Path(REFUSED_FOLDER, str(job_id)).touch()


def is_marked(job: Job) -> bool:
    return not job.is_placeholder and Path(REFUSED_FOLDER, str(job.id)).exists()


def send_back(node: Node, job: Job, reason: str) -> None:
    """Requeue a batch job, and make the tasks of an interactive one fail.

    If the job's script runs on another node, it has already started, and is repeated only if the job allows that.
    """
    slurm, message = node.slurm, f"{REFUSED_MARK}, because {reason}."
    slurm.update_job(job.label, AdminComment=message.replace('"', "'"))
    if job.script_host == node.name or job.may_requeue:
        slurm.update_job(job.label, Requeue="1")
        slurm.requeue(job)
        slurm.update_job(job.label, Requeue=str(int(job.may_requeue)))
        slurm.update_job(job.label, StartTime=f"now+{RETRY_SECONDS}")
    else:
        slurm.notify(job, f"{message} Run the command again to get another GPU.")
        Path(REFUSED_FOLDER, str(job.id)).write_text(str(int(time.time())), encoding="ascii")


def settle(node: Node, blocked: Mapping[int, str], held: Mapping[Job, Allocation], fault: str | None) -> None:
    """Send back each marked job that has a blocked device, and let the others start. `fault` blocks every device."""
    for job, allocation in held.items():
        reasons = [blocked[at] for at in (*allocation.devices, *allocation.shards) if at in blocked]
        reason = is_marked(job) and (reasons[0] if reasons else fault)
        failing_since = files.read_stripped(f"{REFUSED_FOLDER}/{job.id}")
        if failing_since:
            if time.time() - int(failing_since) > ENDING_SECONDS:
                node.slurm.cancel(job.label)
        elif reason:
            send_back(node, job, reason)
        else:
            Path(REFUSED_FOLDER, str(job.id)).unlink(missing_ok=True)
