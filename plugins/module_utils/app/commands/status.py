"""`gpunode status`: each GPU with its job, and the jobs that wait."""

from __future__ import annotations

import os
import shutil
import sys
import time
from argparse import ArgumentParser, Namespace

from ...slurm.client import DaemonError, Slurm
from ..explain import status, status_text
from ..monitor.node import Node
from ..shared import cli

SUMMARY = "show each GPU with its job, and who waits (the default)"
# Overwriting the screen line by line does not flicker, as clearing it would.
TOP, ERASE_LINE, ERASE_BELOW = "\x1b[H", "\x1b[K", "\x1b[J"


def choose_look() -> status_text.Look:
    is_terminal = sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
    return status_text.Look(
        is_terminal and sys.stdout.encoding.lower() == "utf-8", is_terminal and not os.environ.get("NO_COLOR")
    )


def watch(asked: Namespace) -> None:
    """With --json, this prints one object on each line. It goes on while one of Slurm's daemons restarts."""
    while True:
        found: object
        try:
            found = gathered = status.gather(Node(Slurm.find()))
            lines = status_text.lines(gathered, choose_look())
        except DaemonError as error:
            found, lines = {"error": str(error)}, [str(error)]
        if sys.stdout.isatty():
            fitting = lines[: shutil.get_terminal_size().lines - 1]
            lines = [TOP + "\n".join(ERASE_LINE + line for line in fitting) + ERASE_BELOW]
        cli.show(asked, found, lines, None)
        time.sleep(max(1, asked.watch))


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--watch", nargs="?", type=int, const=5, metavar="SECONDS", help="repeat every 5 seconds")


def run(asked: Namespace) -> None:
    if asked.watch is not None:
        watch(asked)
    found = status.gather(Node(Slurm.find()))
    cli.show(asked, found, status_text.lines(found, choose_look()))
