"""Gather where the host's Slurm comes from, and what a build would need."""

from __future__ import annotations

import glob
import shutil
from collections.abc import Mapping

from ...system import host, packages, process
from ...system.model import System
from .. import built
from ..install import Install
from ..model import Origin


def package_names(system: System) -> list[str]:
    """Return Slurm's packages, from the family that is already installed (such as SchedMD's) if there is one."""
    families = system.get("other_families", {})
    return next((families[name] for name in packages.installed(list(families))), system.get("packages", []))


def lacking(needs: Mapping[str, str]) -> list[str]:
    """Return the packages whose program or file the host lacks. It may have that from somewhere else."""
    return [
        package
        for package, sign in needs.items()
        if not (glob.glob(sign) if "/" in sign else shutil.which(sign, path=process.search_path()))
    ]


def gather(slurm: Install, coming: Install | None, system: System, names: list[str]) -> Origin:
    """`coming` is a build that is to replace `slurm`, and `names` has the packages that the system's Slurm needs."""
    return Origin(
        system=host.system_name(),
        packages=packages.installed([name for name in names if name.startswith("slurm")]),
        is_built=bool(coming) or slurm.is_built,
        is_to_build=False,
        switches=bool(coming),
        former_version=slurm.version() if coming and slurm.installed else None,
        has_wrong_links=slurm.is_built and bool(built.wrong_links(slurm.prefix)),
        builds_by_default=system.get("source") == "upstream",
        missing_for_build=lacking(system["for_build"]) if "for_build" in system else None,
    )
