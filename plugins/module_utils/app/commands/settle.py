"""Each placeholder job runs this when it starts, to cancel the placeholders that are no longer needed."""

from __future__ import annotations

from argparse import Namespace

from ...slurm.client import Slurm
from ..monitor import blocking, state
from ..monitor.node import Node
from ..shared import cli


def run(_asked: Namespace) -> None:
    cli.act_as_root()
    with state.locked():
        blocking.enforce(Node(Slurm.find()), state.health())
