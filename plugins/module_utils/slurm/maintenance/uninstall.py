"""Take Slurm, its accounting and munge off a host, and put back the files that they replaced."""

from __future__ import annotations

import glob
import os
import socket
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ... import values
from ...app import interface as app
from ...errors import Refusal
from ...munge import facts as munge_facts
from ...munge.model import MungeFacts
from ...system import files, host, managed, packages, process, records
from ...system import services as system_services
from ...system.removal import Action, delete, file_actions, original_backup
from .. import built, folders, history, paths, services, syntax
from ..apply import controller, database
from ..client import Slurm, unless_down
from ..gather import queue
from ..paths import DATABASE
from ..plan import impact

# Only these packages are removed. Others that the role installed, such as dbus and logrotate, may have other users.
OWN_PACKAGES = ("slurm", "munge", "mariadb-server")
DATA_FOLDERS = ("/var/lib/mysql", "/var/lib/mariadb")
SYSTEM_DATABASES = ("mysql", "performance_schema", "sys")


class Installed(NamedTuple):
    munge: MungeFacts
    packages: list[str]  # those that can be removed
    package_notes: list[str]  # why the others stay
    is_ours: bool  # the collection wrote the current slurm.conf
    runs_slurmdbd: bool
    has_database: bool
    data: list[str]  # the paths that a purge deletes
    state_folder: str
    previous_slurm_stays: bool  # a Slurm that was here before ours keeps running, and needs its munge and its queue
    previous_conf: str | None  # the backup of that Slurm's slurm.conf


def drop_database() -> None:
    system_services.start([database.SERVER])
    database.sql(f"DROP DATABASE IF EXISTS {DATABASE}; DROP USER IF EXISTS {DATABASE}@localhost;")


def data_paths(key: str) -> list[str]:
    """Return the paths that a purge deletes.

    Only the default folders are included, because a folder that the user chose may hold unrelated files.
    """
    usual = [paths.STATE_FOLDER, paths.SPOOL_FOLDER, paths.LOG_FOLDER, paths.BACKUPS, history.FOLDER]
    usual += glob.glob(f"{app.DATABASE}*")
    keys = [key, *glob.glob(f"{glob.escape(key)}.*")]
    return [path for path in (*usual, *keys) if os.path.exists(path)]


def removable_packages() -> tuple[list[str], list[str]]:
    """Return the packages to remove, and notes about those that stay because other packages need them."""
    ours = list(packages.installed([name for name in packages.brought() if name.startswith(OWN_PACKAGES)]))
    needing = {
        name: {other for other in packages.lost_by_removal([name]) if not (other in ours or other.startswith("slurm"))}
        for name in ours
    }
    notes = [f"{name} stays, needed by {', '.join(sorted(others))}" for name, others in needing.items() if others]
    return [name for name in ours if not needing[name]], notes


def guard(slurm: Slurm, purging: bool, previous_conf: str | None) -> None:
    """Refuse an uninstall that would lose jobs. `previous_conf` is the backup of slurm.conf to be restored."""
    jobs, current = queue.jobs(slurm), slurm.config()
    running = [each for each in jobs or () if not each["waiting"]]
    if running or host.jobs_run():
        busy = sorted({node for each in running for node in each["nodes"]}) or [socket.gethostname()]
        cause = impact.with_job_ids(f"Jobs are running on {', '.join(busy)}", running)
        raise Refusal(
            f"{cause}, so nothing was removed. Wait for them or cancel them; "
            "scontrol update NodeName=ALL State=DRAIN Reason=uninstall keeps others from starting."
        )
    if jobs and not purging and current.state_folder in folders.without_room(current.settings, "/", ["slurmctld"]):
        raise Refusal(f"{current.state_folder} is full, so slurmctld could not save its queue. Make room there.")
    lost = (
        impact.losses(current.lines, syntax.parse_lines(slurm.read(previous_conf)), jobs)
        if previous_conf and jobs
        else []
    )
    if lost:
        raise Refusal(f"Under the previous slurm.conf, {'; '.join(lost)}. Wait for those jobs, or cancel them.")


def data_folder() -> str:
    """Return MariaDB's data folder if it contains Slurm's database, and otherwise an empty string."""
    return next((folder for folder in DATA_FOLDERS if os.path.isdir(f"{folder}/{DATABASE}")), "")


def database_actions(has_database: bool) -> list[Action]:
    """Return the actions that purge the database, even if an earlier uninstall removed MariaDB's server."""
    if not has_database:
        return []
    if packages.installed(["mariadb-server"]):
        return [Action(f"Drop the database {DATABASE}", drop_database)]
    folder = data_folder()
    if not folder:
        return []
    others = {path.name for path in Path(folder).glob("*") if path.is_dir()} - {DATABASE, *SYSTEM_DATABASES}
    if others or "mariadb-server" not in packages.brought():
        fix = f"{folder} holds {DATABASE} beside other data. Install mariadb-server, so that this can drop it."
        raise values.refuse("gpunode_purge", True, fix)
    return [Action(f"Delete the database {DATABASE} in {folder}", partial(delete, folder))]


def free_gpus(slurm: Slurm) -> None:
    # Without this flag, the epilog does not replace the placeholders.
    Path(paths.BLOCKED_FLAG).unlink(missing_ok=True)
    if slurm.controller_runs_here():
        unless_down(slurm.cancel, "--user=root", f"--name={paths.PLACEHOLDER_JOB}")
        process.wait_until(lambda: not host.jobs_with_processes(), 60)
    app.forget_offline_gpus()


def forget_records() -> None:
    for path in Path(records.FOLDER).glob("*.json"):
        if path.stem.startswith(
            ("daemon-slurm", "daemon-munge", "daemon-mariadb", "proof-slurm", "proof-users", "slurm-")
        ):
            path.unlink()
    if host.has_systemd():
        process.run(["systemctl", "daemon-reload"])


def examine(slurm: Slurm, munge_prefix: object) -> Installed:
    munge, current = munge_facts.gather(munge_prefix, []), slurm.config()
    conf, (names, notes) = f"{slurm.config_dir}/slurm.conf", removable_packages()
    is_ours, backup = bool(managed.HEADER.search(files.read(conf) or "")), original_backup(conf)
    runs_slurmdbd = slurm.slurmdbd_conf() == "ours"
    # Without a slurmdbd.conf, the database is ours if our backup script has run for it.
    left_over = bool(data_folder()) and os.path.exists(f"{paths.BACKUPS}/slurmdbd.version")
    had_slurm = bool(current.settings) and (not is_ours or bool(backup))
    previous_slurm_stays = had_slurm and not (slurm.is_built or paths.packages_for(paths.DAEMONS, names))
    return Installed(
        munge=munge,
        packages=names,
        package_notes=notes,
        is_ours=is_ours,
        runs_slurmdbd=runs_slurmdbd,
        has_database=runs_slurmdbd or (left_over and not slurm.slurmdbd_conf()),
        data=data_paths(munge["paths"]["key-file"]),
        state_folder=current.state_folder,
        previous_slurm_stays=previous_slurm_stays,
        previous_conf=backup if previous_slurm_stays else None,
    )


def stop_actions(slurm: Slurm, found: Installed) -> Iterator[Action]:
    if app.has_offline_gpus():
        yield Action("Put the offline GPUs back into service", partial(free_gpus, slurm))
    known = services.describe(slurm)
    stopping = [known[name] for name in paths.DAEMONS if found.is_ours]
    if found.runs_slurmdbd:
        stopping.append(known["slurmdbd"])
    if "munge" in found.packages or (found.munge["prefix"] and not found.previous_slurm_stays):
        stopping.append(munge_facts.service(found.munge))
    for service in filter(system_services.is_active, stopping):
        yield Action(f"Stop {service.name}", partial(system_services.disable, service))


def all_actions(slurm: Slurm, found: Installed, purging: bool) -> Iterator[Action]:
    yield from stop_actions(slurm, found)
    yield from database_actions(purging and found.has_database)
    if "mariadb-server" in found.packages:
        yield Action("Stop mariadb", partial(system_services.stop, database.SERVER))
        if os.path.exists(paths.DATABASE_ON_LOOPBACK):
            yield Action(f"Remove {paths.DATABASE_ON_LOOPBACK}", partial(delete, paths.DATABASE_ON_LOOPBACK))
    if slurm.is_built:
        yield Action("Remove the links to Slurm's commands and man pages", partial(built.update_links, None))
    if os.path.exists(built.PREFIX):
        yield Action(f"Delete {built.PREFIX}", partial(delete, built.PREFIX))
    written = [*slurm.managed_files(), f"{slurm.config_dir}/slurmdbd.conf", munge_facts.UNIT]
    yield from file_actions(written, slurm.record()["site_files"])
    for path in found.data if purging else ():
        yield Action(f"Delete {path}", partial(delete, path))


def notes_on_what_stays(slurm: Slurm, found: Installed, purging: bool) -> list[str]:
    kept = [] if purging else list(found.data)
    if found.state_folder != paths.STATE_FOLDER:
        kept.append(found.state_folder)
    if found.has_database and not purging:
        kept.append(f"the database {DATABASE}")
    notes = [*found.package_notes, f"Kept: {', '.join(kept)}"] if kept else [*found.package_notes]
    if slurm.installed and not (found.packages or slurm.prefix):
        notes.append("Slurm's packages stay, because there is no record that this collection installed them")
    return notes


def uninstall(slurm: Slurm, purge: object, munge_prefix: object, check_mode: bool) -> dict[str, object]:
    """Stop the daemons, and remove or restore the files. The role then removes the returned `packages`."""
    purging, found = values.flag("gpunode_purge", purge), examine(slurm, munge_prefix)
    if found.previous_slurm_stays and purging:
        raise values.refuse("gpunode_purge", purge, "a Slurm that was here before uses that state and key. Unset it.")
    guard(slurm, purging, found.previous_conf)
    actions, notes = list(all_actions(slurm, found, purging)), notes_on_what_stays(slurm, found, purging)
    resumes = found.previous_slurm_stays and found.is_ours
    if actions and not check_mode:
        with app.paused():
            for action in actions:
                action.do()
            forget_records()
        if resumes:
            controller.resume(slurm)
    changes = [action.text for action in actions]
    if resumes:
        changes.append("Start the previous Slurm")
    if found.packages:
        changes.append(f"Remove the packages {', '.join(found.packages)}")
    return {"changed": bool(actions), "changes": changes, "notes": notes, "packages": found.packages}
