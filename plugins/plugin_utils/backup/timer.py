"""Plan the role backup: the command that makes an archive, and the timer that runs it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ...module_utils import values
from ...module_utils.backup.timer import SERVICE_FILE, TIMER_FILE, BackupFacts
from ...module_utils.slurm import paths
from ...module_utils.summary import Summary
from ...module_utils.system import managed, records
from ...module_utils.system.model import SystemChanges
from .. import templates

ROLE = "backup"


class BackupPlan(SystemChanges):
    changes: list[str]
    is_controller: bool
    is_on: bool
    folder: str
    command: list[str]
    summary: Summary


def plan(
    variables: Mapping[str, object], host: BackupFacts, daemons: Sequence[str] = (), remove: bool = False
) -> BackupPlan:
    """`daemons` are those that this run gives the host. Without them, the host's present configuration counts."""
    enabled = not remove and values.flag(f"{ROLE}_enabled", variables["enabled"])
    keep = values.count(f"{ROLE}_keep", variables["keep"], 1)
    folder = values.optional_path(f"{ROLE}_host_dir", variables["host_dir"]) or paths.BACKUPS
    is_controller = "slurmctld" in daemons if daemons else host["is_controller"]
    is_wanted = is_controller and enabled
    is_on = is_wanted and host["systemd"]
    command = [paths.COMMAND, "backup", f"--folder={folder}", f"--keep={keep}", f"--munge-key={host['munge_key']}"]
    service = templates.render(ROLE, "gpunode-backup.service", command=command, records=records)
    wanted = {SERVICE_FILE: service, TIMER_FILE: templates.render(ROLE, "gpunode-backup.timer")} if is_on else {}
    pending = managed.plan_files(wanted, host["files"], ["/etc/systemd/system"])
    changes = managed.announce(pending)
    if changes or (is_on and not host["is_started"]):
        changes.append(f"{'Start' if is_on else 'Stop'} the timer for backups")
    no_timer = "No timer makes backups, because this host has no systemd. To make one, run: bin/setup backup"
    summary = Summary(
        found=[f"A backup is made every night, and {folder} keeps the last {keep}"] * is_on,
        notes=[no_timer] * (is_wanted and not is_on),
        next=["bin/setup backup, to keep a copy on another machine"] * is_on,
    )
    return {
        **pending,
        "changes": changes,
        "is_controller": is_controller,
        "is_on": is_on,
        "folder": folder,
        "command": command,
        "summary": summary,
    }
