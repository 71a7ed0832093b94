"""The command gpunode. Each file in commands/ is a subcommand, and only the one that runs is imported.

A subcommand has a function `run(asked)`. It may have `add_options(parser)`, and a `SUMMARY` for the help. One without
a summary is run by Slurm, systemd, bash or a job, and is not listed. Bash completes an argument whose metavar is ID
with the user's jobs.
"""

from __future__ import annotations

import argparse
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from ..errors import Refusal
from .shared.cli import add_json_option

DEFAULT = "status"


def names() -> list[str]:
    listed = sorted(os.listdir(f"{os.path.dirname(__file__)}/commands"))
    return [name[: -len(".py")].replace("_", "-") for name in listed if name.endswith(".py")]


def parser_for(first: str) -> argparse.ArgumentParser:
    """Return a parser with this subcommand, or with all that are listed if there is none of that name."""
    main = argparse.ArgumentParser("gpunode", description="Show who uses the GPUs, and start work on them.")
    add_json_option(main)
    commands, is_known = main.add_subparsers(metavar="COMMAND"), first in names()
    for name in [first] if is_known else names():
        command = import_module(f".commands.{name.replace('-', '_')}", __package__)
        summary = getattr(command, "SUMMARY", "")
        if summary or is_known:
            parser = commands.add_parser(name, help=summary, description=f"{summary[:1].upper()}{summary[1:]}.")
            add_json_option(parser)
            parser.set_defaults(run=command.run)
            getattr(command, "add_options", lambda _parser: None)(parser)
    return main


def parse(words: Sequence[str]) -> argparse.Namespace:
    first = next((word for word in words if word != "--json"), None)
    main = parser_for(DEFAULT if first is None else first)
    asked, others = main.parse_known_args([*words, DEFAULT] if first is None else words)
    # A subcommand that passes unknown options on sets the default `others`.
    if "run" not in asked or (others and "others" not in asked):
        main.error(f"unrecognized arguments: {' '.join(others)}")
    asked.others = others
    return asked


def main(words: Sequence[str]) -> int:
    for number in (signal.SIGINT, signal.SIGPIPE):
        signal.signal(number, signal.SIG_DFL)
    asked = parse(words)
    try:
        asked.run(asked)
    except (Refusal, OSError) as error:
        sys.stderr.write(f"gpunode: {error}\n")
        return 1
    return 0
