"""`gpunode boot` runs before slurmd starts. It restores what a reboot has lost."""

from __future__ import annotations

import contextlib
from argparse import Namespace

from ...slurm.client import Slurm, SlurmError
from ..monitor import blocking, dead_jobs, state
from ..monitor.node import Node
from ..shared import cli


def run(_asked: Namespace) -> None:
    cli.act_as_root()
    node = Node(Slurm.find())
    # slurmd must start even if slurmctld is down. The next health check then does the rest.
    with contextlib.suppress(SlurmError):
        with state.locked():
            blocking.restore_after_boot(node)
        # The placeholders were queued first, so that no waiting job gets an offline GPU that a dead job held.
        dead_jobs.clear(node, node.slurm.jobs())
