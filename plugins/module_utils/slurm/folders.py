"""Create and check the folders that slurm.conf names. A folder with unrelated files keeps its owner and mode."""

from __future__ import annotations

import contextlib
import os
import pwd
import re
from collections.abc import Container
from pathlib import Path

from .. import values
from ..system import disks, host, process, records
from . import paths
from .model import Line

STATE_FILE = re.compile(
    r"(\w+_state|\w+_usage|last_\w+|priority_last_decay_ran|clustername|heartbeat|dbd\.messages|hash\.\d)(\.old|\.new)?"
)
SPARE_BYTES = 1 << 20


def state_files(folder: str) -> list[Path]:
    return [path for path in Path(folder).glob("*") if STATE_FILE.fullmatch(path.name)]


def may_write(user: str, folder: str) -> bool:
    if not host.has_account(user):
        return bool(os.stat(folder).st_mode & 0o002)
    return process.run(["test", "-w", folder], user=user).ok


def check(settings: Line) -> None:
    """Refuse a StateSaveLocation that SlurmUser cannot write to and that also holds unrelated files."""
    folder, user = settings["statesavelocation"], settings["slurmuser"]
    others = {path.name for path in set(Path(folder).glob("*")) - set(state_files(folder))} - {"lost+found"}
    if others and folder != paths.STATE_FOLDER and not may_write(user, folder):
        fix = (
            f"the user {user} cannot write there, and the folder keeps its owner because it holds other things, such "
            f"as {min(others)}. Name a folder that only Slurm uses, or keep the present SlurmUser."
        )
        raise values.refuse(f"{paths.ROLE}_config.StateSaveLocation", folder, fix)


def set_owner(path: str | Path, user: str) -> None:
    account = pwd.getpwnam(user)
    os.chown(path, account.pw_uid, account.pw_gid, follow_symlinks=False)


def prepare(settings: Line, daemons: Container[str], node: str) -> None:
    """Create the missing folders, and make SlurmUser the owner of slurmctld's state files."""
    user, state = settings["slurmuser"], settings["statesavelocation"]
    owners = {"slurmd": {settings["slurmdspooldir"]: "root"}, "slurmctld": {state: user}}
    for daemon in (daemon for daemon in paths.DAEMONS if daemon in daemons):
        logs = os.path.dirname(settings.get(f"{daemon}logfile", "/"))
        for pattern, owner in {logs: user, **owners[daemon]}.items():
            folder = re.sub("%[hn]", node, pattern)
            if not os.path.isdir(folder):
                process.run(["mkdir", "--parents", "--mode=755", folder])
                set_owner(folder, owner)
    if "slurmctld" in daemons:
        if not may_write(user, state):
            check(settings)
            set_owner(os.path.realpath(state), user)
        for path in (path for path in state_files(state) if path.lstat().st_uid != pwd.getpwnam(user).pw_uid):
            for each in (path, *([] if path.is_symlink() else path.rglob("*"))):
                set_owner(each, user)


def without_room(settings: Line, config_dir: str, daemons: Container[str]) -> list[str]:
    """Return the folders that lack the free space that Slurm needs.

    slurmctld writes a new copy of each state file before it deletes the old one. If that write fails, the next restart
    loses jobs.
    """
    needed = dict.fromkeys([config_dir, records.FOLDER], SPARE_BYTES)
    if "slurmd" in daemons:
        needed[settings.get("slurmdspooldir", paths.SPOOL_FOLDER)] = SPARE_BYTES
    if "slurmctld" in daemons:
        state = settings.get("statesavelocation", paths.STATE_FOLDER)
        saved = Path(state, "job_state")
        needed[state] = SPARE_BYTES + (2 * saved.stat().st_size if saved.exists() else 0)
    return [folder for folder, size in needed.items() if not disks.has_room(folder, size)]


def state_version(folder: str) -> int | None:
    """Return the protocol version in the header of job_state, which identifies the release that wrote it."""
    with contextlib.suppress(OSError), open(f"{folder}/job_state", "rb") as saved:
        found = re.match(rb"\0\0\0\x11PROTOCOL_VERSION\0(.)", saved.read(32), re.DOTALL)
        return found[1][0] if found else None
    return None
