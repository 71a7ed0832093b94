"""Take Slurm, its accounting and munge off a host, and put back the files that they replaced."""

from __future__ import annotations

import glob
import os
import shutil
import socket
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from .. import managed, values
from ..errors import Refusal
from ..monitor import settings as monitor
from ..monitor import state
from ..munge import facts as munge_facts
from ..system import files, host, packages, process, records
from ..system import services as system_services
from . import controller, database, folders, history, impact, paths, queue, services, syntax
from .install import Install
from .paths import DATABASE

# Only these packages are removed. Others that the role installed, such as dbus and logrotate, may have other users.
OWN_PACKAGES = ("slurm", "munge", "mariadb-server")
DATA_FOLDERS = ("/var/lib/mysql", "/var/lib/mariadb")
SYSTEM_DATABASES = ("mysql", "performance_schema", "sys")


class Action(NamedTuple):
    text: str
    do: Callable[[], object]


def original_backup(path: str) -> str | None:
    """Return the newest backup of this file that the collection did not generate."""
    backups = sorted(glob.glob(f"{glob.escape(path)}.[0-9]*~"), key=lambda name: name.rpartition(".")[2])
    return next((name for name in reversed(backups) if not managed.HEADER.search(files.read(name) or "")), None)


def file_actions(slurm: Install) -> Iterator[Action]:
    site_files = slurm.record()["site_files"]
    for path in [*slurm.managed_files(), f"{slurm.config_dir}/slurmdbd.conf", munge_facts.UNIT]:
        content, backup = files.read(path), original_backup(path)
        if content is None or not (managed.HEADER.search(content) or path in site_files):
            continue
        if not (managed.is_ours(content) or site_files.get(path) == managed.digest(content)):
            aside = f"{path}.edited.{time.strftime('%Y-%m-%d@%H:%M:%S')}~"
            yield Action(f"Keep the edited {path} as {aside}", partial(os.rename, path, aside))
        elif not backup:
            yield Action(f"Remove {path}", partial(os.unlink, path))
        if backup:
            yield Action(f"Restore {path} from {backup}", partial(os.replace, backup, path))


def delete(path: str) -> None:
    (shutil.rmtree if os.path.isdir(path) and not os.path.islink(path) else os.unlink)(path)


def drop_database() -> None:
    system_services.start([database.SERVER])
    database.sql(f"DROP DATABASE IF EXISTS {DATABASE}; DROP USER IF EXISTS {DATABASE}@localhost;")


def data_paths(key: str) -> list[str]:
    """Return the paths that a purge deletes.

    Only the default folders are included, because a folder that the user chose may hold unrelated files.
    """
    usual = [paths.STATE_FOLDER, paths.SPOOL_FOLDER, paths.LOG_FOLDER, paths.BACKUPS, history.FOLDER]
    usual += glob.glob(f"{monitor.DATABASE}*")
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


def guard(slurm: Install, purging: bool, previous_conf: str | None) -> None:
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


def has_offline_gpus() -> bool:
    return bool(state.health()["offline"] or state.offline_by_admin())


def free_gpus(slurm: Install) -> None:
    if queue.can_ask(slurm):
        slurm.run("scancel", "--user=root", f"--name={paths.PLACEHOLDER_JOB}")
        process.wait_until(lambda: not host.jobs_with_processes(), 60)
    records.forget(state.OFFLINE_RECORD)
    records.forget("health", records.MONITOR_FOLDER)


def forget_records() -> None:
    for path in Path(records.FOLDER).glob("*.json"):
        if path.stem.startswith(
            ("daemon-slurm", "daemon-munge", "daemon-mariadb", "proof-slurm", "proof-users", "slurm-")
        ):
            path.unlink()
    if host.has_systemd():
        process.run(["systemctl", "daemon-reload"])


def uninstall(slurm: Install, purge: object, munge_prefix: object, preview: bool) -> dict[str, object]:
    """Stop the daemons, and remove or restore the files. The role then removes the returned `packages`."""
    purging, munge = values.flag("gpunode_purge", purge), munge_facts.gather(munge_prefix, [])
    conf, settings, (names, notes) = f"{slurm.config_dir}/slurm.conf", slurm.config().settings, removable_packages()
    is_ours, runs_slurmdbd = bool(managed.HEADER.search(files.read(conf) or "")), slurm.slurmdbd_conf() == "ours"
    # Without a slurmdbd.conf, the database is ours if our backup script has run for it.
    left_over = bool(data_folder()) and os.path.exists(f"{paths.BACKUPS}/slurmdbd.version")
    has_database = runs_slurmdbd or (left_over and not slurm.slurmdbd_conf())
    # A Slurm that was here before ours keeps running, and needs its munge and its queue.
    previous_slurm_stays = (
        bool(settings) and (not is_ours or bool(original_backup(conf))) and not {*names} - {"mariadb-server"}
    )
    if previous_slurm_stays and purging:
        raise values.refuse("gpunode_purge", purge, "a Slurm that was here before uses that state and key. Unset it.")
    guard(slurm, purging, original_backup(conf) if previous_slurm_stays else None)
    known = services.describe(slurm)
    stopping = [known[name] for name in [*paths.DAEMONS * is_ours, *["slurmdbd"] * runs_slurmdbd]]
    stopping += (
        [munge_facts.service(munge)] if "munge" in names or (munge["prefix"] and not previous_slurm_stays) else []
    )
    active = filter(system_services.is_active, stopping)
    actions = [Action("Put the offline GPUs back into service", partial(free_gpus, slurm))] * has_offline_gpus()
    actions += [Action(f"Stop {each.name}", partial(system_services.disable, each)) for each in active]
    actions += database_actions(purging and has_database)
    actions += [Action("Stop mariadb", partial(system_services.stop, database.SERVER))] * ("mariadb-server" in names)
    stored = data_paths(munge["paths"]["key-file"])
    actions += [*file_actions(slurm), *(Action(f"Delete {path}", partial(delete, path)) for path in stored if purging)]
    leftovers = [paths.COMMAND_FOLDER, *[paths.DATABASE_ON_LOOPBACK] * ("mariadb-server" in names)]
    actions += [Action(f"Remove {path}", partial(delete, path)) for path in leftovers if os.path.exists(path)]
    if actions and not preview:
        # The lock pauses the GPU sampler, which then exits because its command has been removed.
        with state.locked():
            for action in actions:
                action.do()
        forget_records()
        if previous_slurm_stays and is_ours:
            controller.resume(slurm)
    saved = settings.get("statesavelocation", paths.STATE_FOLDER)
    kept = [*([] if purging else stored), *([saved] if saved != paths.STATE_FOLDER else [])]
    kept += [f"the database {DATABASE}"] * (has_database and not purging)
    notes += [f"Kept: {', '.join(kept)}"] * bool(kept)
    if slurm.installed and not (names or slurm.prefix):
        notes.append("Slurm's packages stay, because there is no record that this collection installed them")
    changes = [action.text for action in actions] + ["Start the previous Slurm"] * (previous_slurm_stays and is_ours)
    changes += [f"Remove the packages {', '.join(names)}"] * bool(names)
    return {"changed": bool(actions), "changes": changes, "notes": notes, "packages": names}
