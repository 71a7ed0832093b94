"""The service gpunode-notify."""

from __future__ import annotations

from argparse import Namespace

from ..notify import service
from ..shared import cli


def run(_asked: Namespace) -> None:
    cli.act_as_root()
    service.run()
