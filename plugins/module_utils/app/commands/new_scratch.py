"""Give a user a scratch folder. The prolog and systemd call this for users who appear after the role has run."""

from __future__ import annotations

import pwd
from argparse import ArgumentParser, Namespace

from ...errors import Refusal
from ...system.host import NOBODY
from ..shared import cli
from ..storage import folders, settings


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("uid", type=int)


def run(asked: Namespace) -> None:
    cli.act_as_root()
    chosen = settings.load()
    if chosen and asked.uid >= settings.FIRST_UID and asked.uid != NOBODY:
        try:
            account = pwd.getpwuid(asked.uid)
        except KeyError as error:
            raise Refusal(f"No user has the id {asked.uid}.") from error
        folders.add_user(chosen, account)
