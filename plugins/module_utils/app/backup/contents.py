"""Copy what a backup holds into a folder, while the daemons and the jobs keep running."""

from __future__ import annotations

import contextlib
import grp
import os
import pwd
import shutil
import sqlite3
import time
from pathlib import Path

from ...errors import Refusal
from ...slurm import archive, folders, paths
from ...slurm.client import Slurm, SlurmError, unless_down
from ...system import accounts, host, network, process, records
from ..monitor import settings, store

SAVE_SECONDS, DUMP_SECONDS = 60, 3600
# Debian gives these ids to the accounts of packages, such as slurm.
SERVICE_IDS = range(64000, 65000)
SPARE_PARTITION = "gpunode-backup"


def save_state(slurm: Slurm) -> None:
    """Make slurmctld save its queue and the fair shares now. By itself, it saves the shares every five minutes.

    Deleting a partition is the only request that does this without loading the configuration again.
    """
    saved, asked = Path(slurm.config().state_folder, "job_state"), time.time()

    def is_saved() -> bool:
        with contextlib.suppress(FileNotFoundError):
            return saved.stat().st_mtime > asked - 0.02
        return False

    try:
        slurm.tell("scontrol", "create", f"PartitionName={SPARE_PARTITION}", "State=INACTIVE", "Hidden=YES")
        slurm.ask("scontrol", "delete", f"PartitionName={SPARE_PARTITION}")
    except SlurmError:
        # The state that slurmctld saved last is then the best there is.
        return
    if not process.wait_until(is_saved, SAVE_SECONDS):
        raise Refusal(f"slurmctld does not save its queue in {saved.parent}. Check that this disk has room.")


def copy(source: Path, folder: Path, name: str) -> bool:
    """Copy a regular file, unless it is gone: slurmctld deletes the files of a job that has ended."""
    if archive.MEMBER.fullmatch(name) and source.is_file():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with contextlib.suppress(FileNotFoundError):
            shutil.copy(source, folder / name)
            return True
    return False


def copy_state(state: Path, folder: Path) -> None:
    """The queue comes before the jobs' scripts, so that every job that still waits has its script in the copy."""
    # slurmctld replaces a file with NAME.new, and keeps NAME.old. For a moment, NAME itself is missing.
    names = {path.name.replace(".old", "") for path in folders.state_files(str(state)) if path.is_file()}
    for name in sorted(name for name in names if not name.endswith(".new")):
        if not copy(state / name, folder, name):
            copy(state / f"{name}.old", folder, name)
    if not (folder / "job_state").exists():
        raise Refusal(f"slurmctld has saved no queue in {state}. Run site.yml.")
    for parent, _folders, listed in (entry for part in state.glob("hash.?") for entry in os.walk(part)):
        for path in (Path(parent, name) for name in listed):
            copy(path, folder, str(path.relative_to(state)))


def dump_database(slurm: Slurm, target: Path) -> None:
    done = process.run(["/bin/sh", f"{slurm.config_dir}/{paths.BACKUP_SCRIPT}", "dump", str(target)], DUMP_SECONDS)
    if not (done.ok and target.exists()):
        raise Refusal(f"The accounting database cannot be saved: {done.text}")


def copy_records(folder: Path) -> None:
    folder.mkdir()
    for name, source in archive.lab_records(Path(records.FOLDER)).items():
        if source.suffix != ".sqlite":
            copy(source, folder, name)
        else:
            with store.reading(str(source)) as old, contextlib.closing(sqlite3.connect(folder / name)) as new:
                # A backup would wait for ever for a writer, whereas this gives up.
                old.execute("BEGIN")
                old.execute("SELECT count(*) FROM sqlite_master").fetchall()
                old.backup(new)
            shutil.copymode(source, folder / name)


def describe(slurm: Slurm) -> archive.Server:
    """Accounts from a directory service are left out, because the new host gets them from there."""
    expiry, groups, sampler = accounts.expiry_days(), grp.getgrall(), settings.load()
    people = [pwd.getpwnam(name) for name, uid in host.people().items() if name in expiry and uid not in SERVICE_IDS]
    listed = [
        archive.Account(
            name=user.pw_name,
            uid=user.pw_uid,
            gid=user.pw_gid,
            comment=user.pw_gecos,
            home=user.pw_dir,
            shell=user.pw_shell,
            groups=[group.gr_name for group in groups if user.pw_name in group.gr_mem],
            expiry_day=expiry[user.pw_name],
        )
        for user in people
    ]
    used = {name for each in listed for name in each["groups"]}
    primary = {user.pw_gid for user in people}
    waiting = unless_down(slurm.users_jobs, "PENDING") if slurm.controller_runs_here() else None
    return archive.Server(
        host=network.short_hostname(),
        time=int(time.time()),
        slurm_version=slurm.version(),
        cluster_name=slurm.config().settings["clustername"].lower(),
        memory_policy=slurm.record()["policy"],
        retention_days=sampler.retention_days if sampler else None,
        waiting_in=sorted({name for job in waiting or () for name in job.partition.split(",")}),
        accounts=listed,
        group_ids={each.gr_name: each.gr_gid for each in groups if each.gr_name in used or each.gr_gid in primary},
    )


def gather(slurm: Slurm, munge_key: str, folder: Path) -> archive.Server:
    if not slurm.config().settings or "slurmctld" not in slurm.daemons():
        raise Refusal("This host is no Slurm controller, so it has nothing to back up. Run site.yml.")
    if slurm.controller_runs_here():
        save_state(slurm)
    copy_state(Path(slurm.config().state_folder), folder / archive.STATE)
    if "slurmdbd" in slurm.daemons():
        dump_database(slurm, folder / archive.DUMP)
    copy_records(folder / archive.RECORDS)
    copy(Path(munge_key), folder, archive.KEY)
    copy(Path(records.FOLDER, f"{archive.SETTINGS_RECORD}.json"), folder, archive.SETTINGS)
    # The new host makes its own password for the database.
    for path in (path for path in Path(slurm.config_dir).iterdir() if not path.name.startswith("slurmdbd.conf")):
        copy(path, folder / archive.CONFIG, path.name)
    return describe(slurm)
