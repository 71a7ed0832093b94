"""Slurm's MailProg: leave the message for the service gpunode-notify, so that slurmctld waits for no receiver."""

from __future__ import annotations

import os
from argparse import Namespace

from ..notify import jobs


def run(_asked: Namespace) -> None:
    jobs.leave(os.environ["GPUNODE_SUBJECT"], os.environ["GPUNODE_ADDRESS"], os.environ)
