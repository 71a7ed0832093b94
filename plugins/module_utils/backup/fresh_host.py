"""Check that a host can take an archive. Nothing here changes the host."""

from __future__ import annotations

import contextlib
import grp
import os
import pwd
import sqlite3
from collections.abc import Callable, Iterator
from typing import TypedDict, TypeVar

from .. import values
from ..app import interface as app
from ..errors import Refusal
from ..slurm import archive, details, paths, releases
from ..slurm.answers import is_own_job
from ..slurm.client import Slurm
from ..system import host, records

FIRST_ID = 1000
# Without accounting, only the next job id shows that jobs have run. A node's test jobs of a few runs take fewer.
TEST_JOB_IDS = 30
Key = TypeVar("Key")
Entry = TypeVar("Entry")


class NewAccount(archive.Account):
    group: str | None  # None if this system lacks the primary group


class RestorePlan(TypedDict):
    resumes: bool  # an earlier restore was interrupted after it had set the host up
    groups: dict[str, int]
    accounts: list[NewAccount]


def has_recorded_use() -> bool:
    if not os.path.exists(app.DATABASE):
        return False
    try:
        with contextlib.closing(sqlite3.connect(f"file:{app.DATABASE}?mode=ro", uri=True)) as connection:
            return not all(is_own_job(*run) for run in connection.execute("SELECT user, name, last - start FROM runs"))
    except sqlite3.Error:
        return True


def signs_of_history(slurm: Slurm) -> Iterator[str]:
    if has_recorded_use():
        yield f"{app.DATABASE} has records of jobs"
    state = slurm.config().state_folder
    if not os.path.exists(f"{state}/job_state"):
        return
    if not slurm.controller_runs_here():
        yield f"{state} has a saved queue, and slurmctld does not run"
    elif not all(job.is_own for job in details.in_queue(slurm)):
        yield "its queue has jobs"
    elif "slurmdbd" in slurm.daemons():
        accounted = details.accounted(slurm, "--allusers", "--allocations", "--starttime=2001-01-01")
        if not all(job.is_own for job in accounted):
            yield "its accounting has jobs"
    elif archive.next_job_id(state) > TEST_JOB_IDS * len(slurm.config().nodes):
        yield f"it has given out job ids up to {archive.next_job_id(state) - 1}"


def refuse_history(slurm: Slurm) -> None:
    sign = next(signs_of_history(slurm), None)
    if sign:
        raise Refusal(
            f"This host has history that a restore would overwrite: {sign}. Restore onto a new host, or first delete "
            "that history with: bin/setup uninstall -e gpunode_purge=true"
        )


def refuse_misfit(manifest: archive.Manifest, version: str, cluster_name: str, has_accounting: bool) -> None:
    """Refuse a Slurm that cannot use the archive's data. The arguments describe the Slurm of the new host."""
    saved = manifest["slurm_version"]
    if not releases.can_follow(version, saved):
        usable = next((each for each in releases.SOURCES if releases.can_follow(each, saved)), saved)
        raise Refusal(
            f"The archive is from Slurm {saved}, and this host's Slurm {version} cannot read it. Restore onto a host "
            f"without Slurm, with {paths.ROLE}_source=upstream and {paths.ROLE}_version={usable}."
        )
    if cluster_name.lower() != manifest["cluster_name"]:
        fix = f"the archive is from the cluster {manifest['cluster_name']!r}. Set that name, on a host without Slurm."
        raise values.refuse(f"{paths.ROLE}_config.ClusterName", cluster_name, fix)
    if archive.DUMP in manifest["files"] and not has_accounting:
        fix = "the archive has an accounting database, which would be lost. Set it to true."
        raise values.refuse(f"{paths.ROLE}_accounting", False, fix)


def look_up(function: Callable[[Key], Entry], key: Key) -> Entry | None:
    try:
        return function(key)
    except KeyError:
        return None


def new_groups(group_ids: dict[str, int]) -> dict[str, int]:
    """The system's own groups belong to its packages, and may have other ids."""
    wanted = {name: gid for name, gid in group_ids.items() if gid >= FIRST_ID and gid != host.NOBODY}
    for name, gid in wanted.items():
        same, other = look_up(grp.getgrnam, name), look_up(grp.getgrgid, gid)
        if same and same.gr_gid != gid:
            raise Refusal(
                f"The group {name} had the id {gid}, and has {same.gr_gid} here. Run: groupmod --gid {gid} {name}"
            )
        if other and not same:
            raise Refusal(
                f"The group {name} had the id {gid}, which {other.gr_name} has here. "
                f"Give {other.gr_name} another id with groupmod --gid."
            )
    return {name: gid for name, gid in wanted.items() if not look_up(grp.getgrnam, name)}


def is_missing(account: archive.Account) -> bool:
    """Slurm knows a job's owner only by the id, so an id that means somebody else here is refused."""
    name, uid = values.user_name("the archive's accounts", account["name"]), account["uid"]
    values.count(f"The user id of {name} in the archive", uid, FIRST_ID)
    same, other = look_up(pwd.getpwnam, name), look_up(pwd.getpwuid, uid)
    if same and same.pw_uid != uid:
        raise Refusal(f"The user {name} had the id {uid}, and has {same.pw_uid} here. Run: usermod --uid {uid} {name}")
    if other and not same:
        raise Refusal(
            f"The user {name} had the id {uid}, which {other.pw_name} has here. "
            f"Give {other.pw_name} another id with usermod --uid."
        )
    return not same


def plan(slurm: Slurm, manifest: archive.Manifest) -> RestorePlan:
    resumes = bool(records.load(archive.RESTORE_RECORD))
    if not resumes:
        refuse_history(slurm)
    missing, groups = list(filter(is_missing, manifest["accounts"])), new_groups(manifest["group_ids"])
    present = {name for name in manifest["group_ids"] if look_up(grp.getgrnam, name)}
    known = {name: gid for name, gid in manifest["group_ids"].items() if name in groups or name in present}
    accounts: list[NewAccount] = [
        {
            **each,
            "group": next((name for name, gid in known.items() if gid == each["gid"]), None),
            "groups": [name for name in each["groups"] if name in known],
        }
        for each in missing
    ]
    return RestorePlan(resumes=resumes, groups=groups, accounts=accounts)


def refuse_running_jobs(force: object) -> dict[str, object]:
    """A compute node's jobs outlive their controller. The new one does not know them, and would kill them."""
    if host.jobs_run() and not values.flag(f"{paths.ROLE}_force", force):
        raise Refusal(
            "Jobs are still running on this node, and the restored controller would end them. "
            f"Wait until their programs have finished, and then set {paths.ROLE}_force=true."
        )
    return {}
