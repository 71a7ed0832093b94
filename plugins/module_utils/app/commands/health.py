"""Slurm's health check: take a faulty GPU offline, and drain the node if the whole driver fails."""

from __future__ import annotations

from argparse import Namespace

from ...slurm.client import Slurm
from ..monitor import blocking, boosts, dead_jobs, state
from ..monitor.node import Node
from ..shared import cli


def run(_asked: Namespace) -> None:
    cli.act_as_root()
    node = Node(Slurm.find())
    seen = blocking.read_gpus(node) if node.devices else None
    with state.locked():
        listed = blocking.enforce(node, state.health(), seen) if seen else node.slurm.jobs()
    # This covers a controller that was not yet running when the node booted.
    dead_jobs.clear(node, listed)
    boosts.watch(node.slurm, listed)
