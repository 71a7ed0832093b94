"""Gather the facts that the munge planner needs."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Sequence

from .. import values
from ..errors import Fault
from ..slurm.paths import MUNGE_SOCKET
from ..system import files, host, packages, process, services
from . import check, key
from .model import MungeFacts

UNIT = "/etc/systemd/system/munge.service"
PACKAGED_PATHS = {
    "key-file": "/etc/munge/munge.key",
    "log-file": "/var/log/munge/munged.log",
    "pid-file": "/run/munge/munged.pid",
    "seed-file": "/var/lib/munge/munged.seed",
    "socket": MUNGE_SOCKET,
}


def compiled_paths(munged: str) -> dict[str, str]:
    """Read the paths that munged was built with from the output of munged --help."""
    usage = process.run([munged, "--help"])
    found = dict(re.findall(r"--([a-z-]+)=PATH\s[^\[\n]*\[(/[^\]]+)\]", usage.stdout))
    if not set(PACKAGED_PATHS) <= set(found):
        raise values.refuse("munged", munged, f"it does not run, or is older than 0.5.13: {usage.text}")
    return {option: found[option] for option in PACKAGED_PATHS}


def service(munge: MungeFacts) -> services.Service:
    paths = munge["paths"]
    return services.Service(
        name="munge",
        command=[munge["munged"]],
        pid_files=[paths["pid-file"]],
        account=key.ACCOUNT,
        user=key.ACCOUNT,
        log_file=paths["log-file"],
        socket=paths["socket"],
        watch=[paths["key-file"], UNIT],
    )


def gather(prefix: object, wanted: Sequence[str]) -> MungeFacts:
    folder = check.locate(prefix)
    munged = host.find_program("munged", folder)
    if folder and not munged:
        raise values.refuse("munge_prefix", prefix, "it has no sbin/munged. Correct it, or unset it to use packages.")
    paths = compiled_paths(munged) if munged else PACKAGED_PATHS
    munge: MungeFacts = {
        "prefix": folder,
        "munged": munged or "/usr/sbin/munged",
        "paths": paths,
        "missing_packages": [] if folder else packages.missing(wanted),
        "has_account": host.has_account(key.ACCOUNT),
        "systemd": host.has_systemd(),
        "files": files.observe_files([UNIT]),
        "folders": files.observe_folders(map(os.path.dirname, paths.values())),
        "key": key.describe(paths["key-file"]),
        "works": False,
    }
    with contextlib.suppress(Fault):
        munge["works"] = services.is_current(service(munge)) and bool(check.check(folder))
    return munge
