"""Complete a command line for bash. The words come from the subcommands' own parsers, so they are never out of date."""

from __future__ import annotations

import argparse
import contextlib
import os
from collections.abc import Iterable, Sequence

from ...slurm.client import Slurm, SlurmError
from .. import main
from ..shared import cli

# The user's terminal is blocked until Slurm answers.
SECONDS = 2


def add_options(parser: argparse.ArgumentParser) -> None:
    # Bash adds some words of the line, which is in COMP_LINE too.
    parser.set_defaults(others=[])


def own_jobs() -> list[str]:
    """An array's waiting elements are listed as 9_[1-5], which is offered as 9."""
    with contextlib.suppress(SlurmError):
        listed = Slurm.find().ask(
            "squeue", "--me", "--all", "--noheader", "--states=all", "--format=%i", seconds=SECONDS
        )
        return [label.partition("_[")[0] for label in listed.split()]
    return []


def candidates(parser: argparse.ArgumentParser, before: Sequence[str], word: str) -> Iterable[str]:
    """Return what may follow the words `before`. argparse has no public list of a parser's arguments."""
    actions = [each for each in parser._actions if each.help != argparse.SUPPRESS]
    options = {name: action for action in actions for name in action.option_strings}
    positionals, option = [action for action in actions if not action.option_strings], None
    for at, each in enumerate(before):
        if each.startswith("-"):
            option = options[each] if each in options and options[each].nargs != 0 else None
        elif option:
            option = None
        elif positionals:
            choices = positionals.pop(0).choices
            if isinstance(choices, dict):
                return candidates(choices[each], before[at + 1 :], word) if each in choices else ()
    if word.startswith("-"):
        return [name for name in options if name.startswith("--")]
    action = option or next(iter(positionals), None)
    return () if not action else own_jobs() if action.metavar == "ID" else map(str, action.choices or ())


def run(asked: argparse.Namespace) -> None:
    line = os.environ.get("COMP_LINE", "")
    typed = line[: int(os.environ.get("COMP_POINT", len(line)))]
    *before, word = [*typed.split()[1:], *[""] * typed.endswith(" ")] or [""]
    parser = main.parser_for(next((each for each in before if not each.startswith("-")), ""))
    found = sorted({each for each in candidates(parser, before, word) if each.startswith(word)})
    cli.show(asked, found, found)
