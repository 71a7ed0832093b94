"""The daily care of the disks, which the sampler starts in the background."""

from __future__ import annotations

import contextlib
import syslog
import time
from argparse import Namespace
from collections.abc import Iterator

from ...errors import Refusal
from ...slurm.client import Slurm
from ..monitor import disk_care, state, terminals
from ..shared import cli
from ..storage import expiry, folders, scan, settings
from . import disk


@contextlib.contextmanager
def logging_errors() -> Iterator[None]:
    """Nobody reads this command's output, and one failure must not keep the other steps from running."""
    try:
        yield
    except (Refusal, OSError) as error:
        syslog.openlog("gpunode")
        syslog.syslog(syslog.LOG_WARNING, f"The care of the disks has skipped a step: {error!a}")


def clean(chosen: settings.Settings) -> None:
    with logging_errors():
        folders.remove_leftovers(chosen, Slurm.find())
    for user in expiry.users(chosen.folder):
        with logging_errors():
            if not chosen.expire_days:
                expiry.withdraw(chosen.folder, user)
            elif expiry.step(chosen.folder, user, chosen.expire_days, time.time(), scan.REST):
                terminals.write(user, f"gpunode: {expiry.warning(chosen.folder, user)}")


def run(_asked: Namespace) -> None:
    cli.act_as_root()
    state.make_folder()
    with disk_care.alone() as is_alone:
        if not is_alone:
            raise Refusal("An earlier run is still working.")
        chosen = settings.load()
        with logging_errors():
            if chosen:
                clean(chosen)
        with logging_errors():
            disk.scan_disks(scan.REST)
