"""`gpunode disk`: the free space of the disks, who uses them, and which scratch files expire."""

from __future__ import annotations

import os
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from ... import text, values
from ...errors import Refusal
from ...slurm.client import Slurm
from ...system.disks import is_on_network
from ..monitor import disks
from ..monitor.disks import DiskWarning
from ..shared import cli
from ..storage import expiry, scan, settings

SUMMARY = "show the free space of the disks, and who uses them"
# The table leaves out other users who have less. Most of them are the system's own accounts.
SHOWN_MIB = 100


class Disk(DiskWarning):
    warning: str | None
    use: scan.DiskUse | None


def scan_disks(rest: float) -> None:
    """A disk on the network is left to its server. Where Slurm has PrivateData, only root sees the result."""
    local = [disk["path"] for disk in disks.measure() if not is_on_network(disk["path"])]
    is_private = bool(Slurm.find().config().settings.get("privatedata"))
    scan.save({mount: scan.measure(mount, rest) for mount in local}, is_private)


def describe(disk: Disk, me: str) -> Iterator[str]:
    free = f"{text.gib(disk['free_mib'])} of {text.gib(disk['size_mib'])} GiB free"
    yield from text.paragraph(disk["warning"] or f"{disk['path']}: {free} ({', '.join(disk['holds'])})")
    use = disk["use"]
    if not use:
        yield "  No use by user is available. The admin can see it with: gpunode disk --scan"
        return
    rows = [
        ["", each["user"], text.gib(each["used_mib"]), each["files"], text.gib(limit) if limit else "-"]
        for each, limit in ((each, each["limit_mib"]) for each in use["users"])
        if each["used_mib"] >= SHOWN_MIB or each["user"] == me
    ]
    yield from text.table([["", "USER", "GiB", "FILES", "QUOTA"], *rows], (2, 3, 4))
    yield f"  From {'the quotas' if use['source'] == 'quotas' else 'a scan'} at {text.moment(use['time'])}."


def show_disks(asked: Namespace) -> None:
    uses, chosen, me = scan.latest(), settings.load(), scan.user_name(os.getuid())
    found = [
        Disk(**disk, warning=disks.describe(disk) if disks.is_filling(disk) else None, use=uses.get(disk["path"]))
        for disk in disks.measure()
    ]
    own = f"{chosen.folder}/{settings.SCRATCH}/{me}" if chosen else ""
    scratch = own if os.path.isdir(own) else None
    expiring = expiry.warning(chosen.folder, me) if chosen and chosen.expire_days else None
    lines = [line for disk in found for line in ("", *describe(disk, me))][1:]
    lines += ["", f"Your scratch folder is {scratch}."] if scratch else []
    lines += text.paragraph(expiring) if expiring else []
    cli.show(asked, {"disks": found, "scratch": scratch, "expiring": expiring}, lines)


def show_unused(asked: Namespace) -> None:
    """List the files as they are found, because there may be millions."""
    chosen = settings.load()
    if not chosen:
        raise Refusal("This host has no scratch folders. The admin can set storage_dir.")
    if not (asked.dry_run or chosen.expire_days):
        raise Refusal("Scratch files do not expire here. To try it out, give a number of days: --dry-run 60")
    since = time.time() - values.count("--dry-run", asked.dry_run or chosen.expire_days, 1) * expiry.DAY
    for user, uid in expiry.users(chosen.folder).items():
        if os.getuid() in (0, uid):
            for path in expiry.unused(f"{chosen.folder}/{settings.SCRATCH}/{user}", since):
                cli.show(asked, path, [text.printable(path)])


def add_options(parser: ArgumentParser) -> None:
    actions = parser.add_mutually_exclusive_group()
    actions.add_argument("--scan", action="store_true", help="add up the use now, at full speed (root only)")
    actions.add_argument(
        "--dry-run",
        nargs="?",
        const="",
        metavar="DAYS",
        help="list the scratch files that are old enough to expire, and delete nothing",
    )


def run(asked: Namespace) -> None:
    if asked.scan:
        cli.act_as_root()
        scan_disks(rest=0)
    (show_disks if asked.dry_run is None else show_unused)(asked)
