"""Slurm's health check: take a faulty GPU offline, and drain the node if the whole driver fails."""

from __future__ import annotations

from argparse import Namespace

from ...slurm.client import Slurm
from ..monitor import dead_jobs, health, state
from ..monitor.node import Node
from ..shared import cli


def run(_asked: Namespace) -> None:
    cli.act_as_root()
    node = Node(Slurm.find())
    with state.locked():
        listed = health.enforce(node, health.examine(node)) if node.devices else node.slurm.jobs()
    # This covers a controller that was not yet running when the node booted.
    dead_jobs.clear(node, listed)
