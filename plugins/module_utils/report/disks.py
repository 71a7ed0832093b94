"""Check that the disks that jobs and Slurm need have room."""

from __future__ import annotations

from .. import text
from ..app.interface import disks
from .findings import Finding, failed, not_provable, passed

FIX = "Free some space there. gpunode disk shows who uses it."


def examine() -> list[Finding]:
    """A full disk fails the check. One that is nearly full still works, so it gives only a warning."""
    found, roomy = [], []
    for disk in disks.measure():
        if disks.is_filling(disk):
            found += (failed if disks.is_full(disk) else not_provable)("host.disks", disks.describe(disk), FIX)
        else:
            roomy.append(f"{disk['path']} has {text.gib(disk['free_mib'])} of {text.gib(disk['size_mib'])} GiB free")
    return found or passed("host.disks", *roomy)
