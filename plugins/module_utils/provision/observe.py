"""Gather the facts that the roles for the driver, RDMA and GPUDirect have in common."""

from __future__ import annotations

import os
import platform
import re
from collections.abc import Sequence

from ..system import files, host, kernel, packages, process, sources
from .model import Distribution, SystemFacts, UnitState

HEADERS = ("linux-headers-*", "kernel-devel", "kernel-devel-matched")
# The packages that are needed to build kernel modules and to add a repository.
TOOLS = ("linux-image-*", "epel-release", "dkms", "gcc", "make", "mokutil", "gpg", "gnupg2", "ca-certificates")


def system() -> Distribution:
    release = host.os_release()
    family = [release.get("ID", "linux"), *release.get("ID_LIKE", "").split()]
    version = release.get("VERSION_ID", "")
    if "rhel" in family:
        return {"id": "rhel", "version": version.split(".")[0], "codename": ""}
    return {"id": family[0], "version": version, "codename": release.get("VERSION_CODENAME", "")}


def units(names: Sequence[str]) -> dict[str, UnitState]:
    """The state of each of these systemd units that exists."""
    if not (names and host.has_systemd()):
        return {}
    shown = process.run(["systemctl", "show", "--property=LoadState,ActiveState,UnitFileState", *names]).stdout
    states = (dict(re.findall(r"(\w+)=(.*)", block)) for block in shown.split("\n\n"))
    return {
        name: {"active": state["ActiveState"] == "active", "enabled": state["UnitFileState"] not in ("disabled", "")}
        for name, state in zip(names, states)
        if state.get("LoadState") == "loaded"
    }


def observe(
    patterns: Sequence[str], offers: Sequence[str] | None, paths: Sequence[str], unit_names: Sequence[str]
) -> SystemFacts:
    """`patterns` selects the installed packages to list, and `offers` the packages whose available versions to list.

    If `offers` is None, the repositories are not queried.
    """
    host.require_root()
    return {
        "system": system(),
        "architecture": platform.machine(),
        "manager": packages.manager(),
        "container": host.in_container(),
        "systemd": host.has_systemd(),
        "jobs": host.jobs_run(),
        "boot": kernel.boot_id(),
        "kernel": os.uname().release,
        "kernels": kernel.installed(),
        "secure_boot": kernel.secure_boot(),
        "installed": packages.installed([*patterns, *HEADERS, *TOOLS]),
        "offered": None if offers is None else packages.offered([*offers, *HEADERS]),
        "sources": sources.observe(),
        "files": files.observe_files(paths),
        "folders": files.observe_folders(map(os.path.dirname, paths)),
        "units": units(unit_names),
    }
