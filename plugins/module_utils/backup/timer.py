"""The host's side of the role backup: its timer, and the variables that it stores for the archives."""

from __future__ import annotations

import json
import os
from typing import TypedDict

from .. import values
from ..slurm import archive
from ..slurm.install import Install
from ..system import files, host, managed, network, process, records, removal
from ..system.model import FileState

TIMER = "gpunode-backup.timer"
SERVICE_FILE, TIMER_FILE = "/etc/systemd/system/gpunode-backup.service", f"/etc/systemd/system/{TIMER}"
RECORDS = ("backup", "backup-next", archive.SETTINGS_RECORD, archive.RESTORE_RECORD)


class BackupFacts(TypedDict):
    systemd: bool
    is_controller: bool
    munge_key: str  # the path of the key
    files: dict[str, FileState]
    is_started: bool  # the timer runs, and starts at boot
    settings_digest: str


def gather(munge_key: str) -> BackupFacts:
    present = files.observe_files([SERVICE_FILE, TIMER_FILE])
    shown = present and process.run(["systemctl", "show", "--property=ActiveState,UnitFileState", TIMER]).stdout
    return BackupFacts(
        systemd=host.has_systemd(),
        is_controller="slurmctld" in Install.find().daemons(),
        munge_key=munge_key,
        files=present,
        is_started={"ActiveState=active", "UnitFileState=enabled"} <= set(str(shown).split()),
        settings_digest=managed.digest(records.load(archive.SETTINGS_RECORD).get("variables", {})),
    )


def store_settings(settings: str) -> dict[str, object]:
    records.save(archive.SETTINGS_RECORD, variables=json.loads(settings))
    return {}


def remove_data(folder: str, purge: object, check_mode: bool) -> dict[str, object]:
    """Remove the records. A purge also removes this host's backups, finished or not, but nothing else beside them."""
    found = [path for path in (f"{records.FOLDER}/{name}.json" for name in RECORDS) if os.path.lexists(path)]
    if values.flag("gpunode_purge", purge):
        found += map(str, archive.by_host(folder).get(network.short_hostname(), []))
        found += archive.unfinished(folder)
    for path in () if check_mode else found:
        removal.delete(path)
    return {"changed": bool(found), "changes": [f"Delete {path}" for path in found]}
