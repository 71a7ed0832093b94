"""Put a build in the place of the Slurm that is in use, and go back if that fails."""

from __future__ import annotations

import glob
import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import TypedDict

from ...errors import Refusal
from ...system import process, records
from ...system import services as system_services
from .. import built, folders, paths, services
from ..client import Slurm, unless_down
from ..install import CHECKPOINT
from ..plan import impact
from . import database, protection


class Replaced(TypedDict):
    """What the checkpoint keeps of the Slurm that was replaced."""

    build: dict[str, str]
    version: str
    state_version: int | None
    backups: dict[str, str]  # by daemon


def stop_daemons(slurm: Slurm) -> None:
    known = services.describe(slurm)
    for name in reversed(services.managed_daemons(slurm)):
        system_services.stop(known[name])


def back_up(slurm: Slurm, daemon: str, version: str) -> str:
    """Return the path of the backup, or an empty string if the daemon has stored nothing yet."""
    pattern = f"{paths.BACKUPS}/{daemon}-*"
    before = set(glob.glob(pattern))
    script = ["/bin/sh", f"{slurm.config_dir}/{paths.BACKUP_SCRIPT}", daemon, version]
    done = process.run(script, system_services.PREPARE_SECONDS)
    if not done.ok:
        raise Refusal(f"The data of {daemon} cannot be saved in {paths.BACKUPS}. Correct this first:\n{done.text}")
    return min(set(glob.glob(pattern)) - before, default="")


def switch(slurm: Slurm, prefix: str, config_dir: str, former_version: str | None) -> dict[str, bool]:
    """Stop the daemons, back up their data, and make every later step use the build in `prefix`."""
    slurm = Slurm(slurm.prefix, config_dir)
    checkpoint = slurm.checkpoint()
    stop_daemons(slurm)
    if former_version and checkpoint:
        replaced = Replaced(
            build=built.in_use(),
            version=former_version,
            state_version=folders.state_version(slurm.config().state_folder),
            backups={name: back_up(slurm, name, former_version) for name in slurm.daemons() if name != "slurmd"},
        )
        records.save(CHECKPOINT, **{**checkpoint, "replaced": replaced})
    built.use({"prefix": prefix, "config_dir": config_dir})
    return {"changed": True}


def saved_since(state_folder: str, backup: str) -> list[str]:
    """Return the ids of the batch jobs that slurmctld has accepted since the backup. It need not be running."""
    made = os.path.getmtime(backup) if backup else 0
    return sorted(path.suffix[1:] for path in Path(state_folder).glob("hash.*/job.*") if path.stat().st_mtime > made)


def why_not_back(slurm: Slurm, replaced: Replaced, before: Mapping[str, list[str]] | None) -> str | None:
    """Going back must lose no job. `before` is the queue before the switch, or None if an earlier run made that."""
    if not replaced["backups"]:
        return None
    now = unless_down(protection.states, slurm) if slurm.controller_runs_here() else None
    if before is None:
        has_run = now is not None or folders.state_version(slurm.config().state_folder) != replaced["state_version"]
        return "the new Slurm has been in use since an earlier run" if has_run else None
    ran = {job for job, (state, _reason) in before.items() if state == "RUNNING"}
    if now is None:
        changed = saved_since(slurm.config().state_folder, replaced["backups"].get("slurmctld", ""))
    else:
        changed = sorted((set(now) - set(before)) | (ran - set(now)))
    return f"{impact.name_jobs(changed)} arrived or ended after the backup was made" if changed else None


def go_back(slurm: Slurm, replaced: Replaced) -> None:
    """Restore the data that the new daemons may have converted."""
    stop_daemons(slurm)
    state = slurm.config().state_folder
    for daemon, backup in replaced["backups"].items():
        if backup and daemon == "slurmdbd":
            database.restore(backup)
        elif backup:
            for path in folders.state_files(state):
                shutil.rmtree(path) if path.is_dir() else os.unlink(path)
            done = process.run(["tar", "--extract", f"--file={backup}", f"--directory={state}"], 600)
            if not done.ok:
                raise Refusal(f"{backup} cannot be unpacked into {state}. Do that by hand:\n{done.text}")
        Path(paths.BACKUPS, f"{daemon}.version").write_text(f"{replaced['version']}\n", encoding="ascii")
    built.use(replaced["build"])
