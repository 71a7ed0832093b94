"""Replace the data of a Slurm that has just been set up with those of an archive. Every step can be repeated."""

from __future__ import annotations

import contextlib
import glob
import os
import shutil
import sqlite3
import struct
import time
from collections.abc import Container, Iterator, Sequence
from functools import partial
from pathlib import Path

from .. import checks, values
from ..app import interface as app
from ..errors import Refusal
from ..slurm import archive, details, folders, paths
from ..slurm.apply import controller, database, limits, switch
from ..slurm.client import Slurm, unless_down
from ..slurm.model import Line
from ..slurm.plan import impact
from ..system import files, isolated, process, records, removal
from . import fresh_host

DRAIN_REASON = "gpunode restore: the backup is being loaded"
# The old server gave out more ids after its last backup. They name log files and records, so they are not used again.
SKIPPED_IDS = 100000
MAX_JOB_ID = 67043328
# Slurm puts this in the name of a log where the index of an array's element is not known yet.
NO_INDEX = "4294967294"
SECONDS = 300


def first_job_id(saved: int, settings: Line) -> int:
    """Return a round number, unless that is past MaxJobId, where Slurm would start again from its first id."""
    skipped = (saved // SKIPPED_IDS + 2) * SKIPPED_IDS
    return skipped if skipped < impact.number(settings, "maxjobid", MAX_JOB_ID) else saved


def overwrite(path: Path, offset: int, data: bytes) -> None:
    with path.open("r+b") as stream:
        stream.seek(offset)
        stream.write(data)


def replace_state(unpacked: Path, state: str, first: int, has_database: bool) -> None:
    """Keep the new host's nodes, which are drained. The cluster's id must be that of the database in use."""
    overwrite(unpacked / "job_state", archive.JOB_ID_OFFSET, struct.pack(">I", first))
    # Otherwise Slurm would charge the jobs that were running for all the time since the backup.
    with contextlib.suppress(FileNotFoundError):
        overwrite(unpacked / "priority_last_decay_ran", 0, struct.pack(">q", int(time.time())))
    kept = ("node_state", *([] if has_database else ["clustername"]))
    for path in (path for path in folders.state_files(state) if not path.name.startswith(kept)):
        removal.delete(str(path))
    for path in (path for path in folders.state_files(str(unpacked)) if not path.name.startswith(kept)):
        (shutil.copytree if path.is_dir() else shutil.copy)(path, f"{state}/{path.name}")


def replace_records(unpacked: Path) -> None:
    for name, path in archive.lab_records(unpacked).items():
        target = Path(records.FOLDER, name)
        target.parent.mkdir(0o700, exist_ok=True)
        with files.replacing(str(target), path.stat().st_mode & 0o644) as new, path.open("rb") as saved:
            shutil.copyfileobj(saved, new)


def forget_test_jobs() -> dict[str, object]:
    """The test jobs of the new controller had the ids of the old one's first jobs."""
    if os.path.exists(app.DATABASE):
        with contextlib.closing(sqlite3.connect(app.DATABASE, timeout=60)) as connection:
            connection.execute(
                "DELETE FROM runs WHERE name = ? AND last - start < ?", [paths.TEST_JOB, paths.TEST_JOB_SECONDS]
            )
            connection.commit()
    return {}


def unsafe_to_start(jobs: Sequence[details.Details]) -> dict[str, list[int]]:
    """A job that has a log may have run after the backup, and one without its working folder would fail at once.

    On a host with another name, Slurm itself has already requeued the jobs that were running.
    """

    def has_log(job: details.Details) -> bool:
        return any(map(os.path.isfile, glob.iglob(glob.escape(job.output or "").replace(NO_INDEX, "*"))))

    return {"ids": [job.id for job in jobs if job.restarts or has_log(job) or not os.path.isdir(job.work_dir)]}


def hold_unsafe_jobs(slurm: Slurm, ids: Container[int]) -> Iterator[str]:
    """Look at each job's files as its owner, because root may not be able to read a home on NFS."""
    waiting = [job for job in details.in_queue(slurm, states="PENDING") if job.id in ids]
    for user in sorted({job.user for job in waiting}):
        own = [job for job in waiting if job.user == user]
        unsafe = set(isolated.call(partial(unsafe_to_start, own), user, SECONDS).get("ids", [job.id for job in own]))
        for job in (job for job in own if job.id in unsafe):
            if slurm.tell("scontrol", "uhold", job.label.partition("_[")[0]):
                yield job.label


def settle_jobs(slurm: Slurm) -> list[str]:
    """End the jobs that died with the old server, and hold those that their owners should look at first."""
    held, cancelled, waiting = [], [], set()
    for job in slurm.jobs():
        if job.is_placeholder:
            slurm.cancel(job.id)
        elif job.script_host is None or not (job.is_waiting or job.may_requeue):
            cancelled += [job.label] * slurm.cancel(job.label)
        elif not job.is_waiting:
            held += [job.label] * slurm.tell("scontrol", "requeuehold", job.label.partition("+")[0])
        # A job without a priority is held already, perhaps by an admin.
        elif job.priority:
            waiting.add(job.id)
    held += hold_unsafe_jobs(slurm, waiting)
    said = {
        "These jobs are held, because they may have run after the backup or lack their working folder. "
        "Their owners can start them with scontrol release": held,
        "These jobs are cancelled, because they cannot be run again": cancelled,
    }
    return [f"{text}: {values.first_few(names, 20)}" for text, names in said.items() if names]


def begin(slurm: Slurm, manifest: archive.Manifest, force: object) -> dict[str, int]:
    """Check the host once more, and close it. Return the GPU limits that the settings have put in force."""
    current = slurm.config()
    fresh_host.refuse_misfit(manifest, slurm.version(), current.settings["clustername"], "slurmdbd" in slurm.daemons())
    lost = set(manifest["waiting_in"]) - {line["partitionname"] for line in current.lines if "partitionname" in line}
    if lost and not values.flag(f"{paths.ROLE}_force", force):
        raise Refusal(
            f"Jobs were waiting in the partition {', '.join(sorted(lost))}, which this host lacks. Add it to "
            f"{paths.ROLE}_partitions and run again, or set {paths.ROLE}_force=true to lose those jobs."
        )
    if not records.load(archive.RESTORE_RECORD):
        fresh_host.refuse_history(slurm)
        # A limit that an admin has set by hand on the QOS normal is in the archive, and stays.
        found = (limits.in_force(slurm) or {}).items()
        wanted = {name: limit for name, limit in found if (name, limit) != ("normal", paths.NO_LIMIT)}
        records.save(archive.RESTORE_RECORD, qos_limits=wanted)
    for node in (unless_down(slurm.nodes) if slurm.controller_runs_here() else None) or ():
        if not node.has("DRAIN"):
            slurm.drain(node.name, DRAIN_REASON)
    return dict(records.load(archive.RESTORE_RECORD)["qos_limits"])


def restore(slurm: Slurm, folder: str, force: object) -> dict[str, object]:
    """`folder` has the file `archive`, and room to unpack it."""
    unpacked, state, daemons = Path(folder, "content"), slurm.config().state_folder, slurm.daemons()
    shutil.rmtree(unpacked, ignore_errors=True)
    manifest = archive.read(f"{folder}/archive", unpacked)
    qos_limits, has_database = begin(slurm, manifest, force), archive.DUMP in manifest["files"]
    switch.stop_daemons(slurm)
    if has_database:
        database.restore(str(unpacked / archive.DUMP))
    first = first_job_id(archive.next_job_id(f"{unpacked}/{archive.STATE}"), slurm.config().settings)
    replace_state(unpacked / archive.STATE, state, first, has_database)
    replace_records(unpacked / archive.RECORDS)
    # slurmd comes later, because its start would requeue the dead jobs without holding them.
    controller.start(slurm, [name for name in daemons if name != "slurmd"], False, [], qos_limits or None)
    process.wait_until(lambda: unless_down(slurm.nodes), SECONDS)
    notes = settle_jobs(slurm)
    controller.resume(slurm)
    process.wait_until(lambda: all(node.has_registered for node in slurm.nodes()), controller.REGISTER_SECONDS)
    # If this were interrupted after the nodes have opened, a second restore would overwrite new jobs.
    records.forget(archive.RESTORE_RECORD)
    for node in (node for node in slurm.nodes() if DRAIN_REASON in node.reason):
        slurm.undrain(node.name)
    waiting = values.plural(sum(job.elements for job in slurm.users_jobs("PENDING,COMPLETING")), "job")
    result = checks.passed(f"slurmctld has {waiting} in its queue, and new job ids start at {first}")
    return {"changed": True, "checks": [result], "notes": notes}
