"""Slurm's epilog: if the job had a GPU that is blocked, hold that GPU before the next job can get it."""

from __future__ import annotations

from argparse import Namespace

from ...slurm.client import Slurm
from ..monitor import state
from ..monitor.node import Node
from ..shared import cli, hooks


def run(_asked: Namespace) -> None:
    cli.act_as_root()
    node, known = Node(Slurm.find()), state.health()
    if set(hooks.devices_of_job(node)) & set(node.blocked(known)):
        hooks.look_again(node)
