"""`gpunode tunnel`: print the ssh command that reaches a web program, such as TensorBoard."""

from __future__ import annotations

import os
import socket
from argparse import ArgumentParser, Namespace

from ... import text, values
from ...slurm.client import Slurm
from ..shared import cli, tunnels

SUMMARY = "print the ssh command that reaches a web program, such as TensorBoard"


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("port", metavar="PORT", type=int, help="the port on which the program listens, such as 6006")
    parser.add_argument("id", metavar="ID", nargs="?", help="the job in which it runs (default: it runs here)")


def node_of(slurm: Slurm, name: str) -> str:
    job = next((job for job in slurm.jobs("RUNNING") if name in (job.label, str(job.id))), None)
    if not job:
        raise values.refuse("ID", name, "no such job is running. To list your jobs, run: squeue --me")
    return job.script_host or job.nodes[0]


def run(asked: Namespace) -> None:
    if not 0 < asked.port < 65536:
        raise values.refuse("PORT", asked.port, "give a number from 1 to 65535.")
    slurm = Slurm.find()
    node = node_of(slurm, asked.id) if asked.id else os.environ.get("SLURMD_NODENAME") or socket.gethostname()
    found = tunnels.directions(slurm.config(), node, asked.port)
    warning = "The node's other users can open this port too, unless the program asks for a password."
    cli.show(asked, found, [*tunnels.lines(found), *text.paragraph(warning)])
