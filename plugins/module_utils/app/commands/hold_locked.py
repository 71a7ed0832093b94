"""Slurm's prolog runs this for a job of a locked user, such as one that a running job has submitted since the lock."""

from __future__ import annotations

import os
from argparse import Namespace

from ...slurm import locked_jobs
from ...slurm.client import Slurm
from ..monitor import refusals, state
from ..monitor.node import Node
from ..shared import cli


def run(_asked: Namespace) -> None:
    cli.act_as_root()
    node = Node(Slurm.find())
    job = node.slurm.job(int(os.environ["SLURM_JOB_ID"]))
    if job:
        with state.locked():
            refusals.mark(job.id)
            refusals.send_back(node, job, locked_jobs.REASON)
        locked_jobs.hold(node.slurm, [job.label])
