"""`gpunode examples`: copy job scripts to start from."""

from __future__ import annotations

import shutil
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..shared import cli

SUMMARY = "copy job scripts to start from"


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", default="gpunode-examples", help="(default: %(default)s)")


def run(asked: Namespace) -> None:
    """Existing files are kept, as they may have been edited."""
    Path(asked.folder).mkdir(parents=True, exist_ok=True)
    targets = {path: Path(asked.folder, path.name) for path in sorted(cli.data_file("examples").glob("*.*"))}
    copied = [str(shutil.copyfile(path, target)) for path, target in targets.items() if not target.exists()]
    cli.show(asked, {"copied": copied}, copied or [f"{asked.folder} has all of the examples already."])
