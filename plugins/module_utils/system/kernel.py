"""Observe the installed kernels, their modules, and whether the firmware lets unsigned ones load."""

from __future__ import annotations

import glob
import os
import re
from pathlib import Path

from .. import versions
from . import files, process
from .model import Kernel, SecureBoot

SECURE_BOOT = Path("/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c")
# DKMS's module signing key: Ubuntu's path, then that of other distributions.
SIGNING_KEYS = ("/var/lib/shim-signed/mok/MOK.der", "/var/lib/dkms/mok.pub")


def installed() -> list[Kernel]:
    """Return the installed kernels, oldest first."""
    releases = sorted((Path(path).parent.name for path in glob.glob("/lib/modules/*/kernel")), key=versions.order)
    return [{"release": one, "headers": os.path.exists(f"/lib/modules/{one}/build/Makefile")} for one in releases]


def loaded(*names: str) -> list[str]:
    return [name for name in names if os.path.isdir(f"/sys/module/{name}")]


def module_file(release: str, pattern: str) -> str | None:
    """The file that modprobe would load."""
    index = files.read_stripped(f"/lib/modules/{release}/modules.dep")
    found = re.search(rf"^(\S*/(?:{pattern})\.ko[.\w]*):", index, re.MULTILINE)
    return os.path.join(f"/lib/modules/{release}", found[1]) if found else None


def modinfo(path: str | None, field: str) -> str:
    return process.run(["modinfo", "--field", field, path]).stdout.strip() if path else ""


def boot_time() -> int:
    found = re.search(r"^btime (\d+)", files.read_stripped("/proc/stat"), re.MULTILINE)
    return int(found[1]) if found else 0


def boot_id() -> str:
    return files.read_stripped("/proc/sys/kernel/random/boot_id")


def secure_boot() -> SecureBoot | None:
    """Return the state of the module signing key, or None if Secure Boot is off."""
    if not (files.read(SECURE_BOOT) or "").endswith("\1"):
        return None
    key = next(filter(os.path.exists, SIGNING_KEYS), None)
    said = process.run(["mokutil", "--test-key", key]).text if key else ""
    return {"key": key, "enrolled": False if "is not enrolled" in said else "is already enrolled" in said or None}
