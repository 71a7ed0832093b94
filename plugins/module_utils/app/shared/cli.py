"""What the subcommands have in common."""

from __future__ import annotations

import json
import os
import sys
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Iterable, Mapping
from pathlib import Path

from ...errors import Refusal
from ...system import login_scope


def data_file(name: str) -> Path:
    """Return a file or folder that the role installs beside the code."""
    return Path(sys.path[0], name)


def add_json_option(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", default=SUPPRESS, help="print JSON")


def add_actions(parser: ArgumentParser, summaries: Mapping[str, str]) -> Mapping[str, ArgumentParser]:
    """Divide a subcommand into actions, and return the parser of each."""
    actions = parser.add_subparsers(dest="action", metavar="ACTION", required=True)
    for name, summary in summaries.items():
        add_json_option(actions.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}."))
    return actions.choices


def show(asked: Namespace, data: object, lines: Iterable[str], indent: int | None = 2) -> None:
    shown = [json.dumps(data, indent=indent)] if "json" in asked else lines
    sys.stdout.buffer.write("".join(f"{line}\n" for line in shown).encode(sys.stdout.encoding, "replace"))
    sys.stdout.buffer.flush()


def act_as_root() -> None:
    if os.geteuid():
        raise Refusal("Only root can do this. Run it with sudo.")
    os.umask(0o022)
    login_scope.leave_login()
