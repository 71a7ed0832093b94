"""The service gpunode-sampler."""

from __future__ import annotations

from argparse import Namespace

from ..monitor import sampler
from ..shared import cli


def run(_asked: Namespace) -> None:
    cli.act_as_root()
    sampler.run()
