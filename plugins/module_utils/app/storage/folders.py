"""Create the users' scratch folders, and remove the temporary folders that jobs have left behind."""

from __future__ import annotations

import os
import pwd
import tempfile

from ...errors import Refusal
from ...slurm.client import Slurm
from ...system import disks, process
from . import quotas, settings
from .settings import Settings

REMOVAL_SECONDS = 6 * 3600


def trusted(storage: str, name: str) -> str:
    """Return the path of one of root's folders in the storage folder, unless someone else could have put it there."""
    path = f"{storage}/{name}"
    found = os.stat(path)
    if os.path.realpath(path) != path or found.st_uid or found.st_mode & 0o022:
        raise Refusal(f"{path} is a link, or others than root can change it. Run site.yml, which names the fix.")
    return path


def scratch_owners(storage: str) -> dict[str, int]:
    """Return the id of the user who owns each scratch folder, by the folder's name."""
    with os.scandir(f"{storage}/{settings.SCRATCH}") as entries:
        found = {each.name: each.stat().st_uid for each in entries if each.is_dir(follow_symlinks=False)}
    return {name: uid for name, uid in sorted(found.items()) if uid and not name.startswith(".")}


def add_user(chosen: Settings, account: pwd.struct_passwd) -> None:
    """Give a user a scratch folder and a quota. An existing folder is left as it is, whoever owns it."""
    parent, name = trusted(chosen.folder, settings.SCRATCH), account.pw_name
    if "/" in name or os.path.lexists(f"{parent}/{name}"):
        return
    # The folder appears complete or not at all. The caches hold tokens, and stay closed if the user opens the rest.
    with tempfile.TemporaryDirectory(dir=parent, prefix=".new-") as aside:
        new = [f"{aside}/{name}", f"{aside}/{name}/{settings.CACHES}"]
        for path in new:
            os.mkdir(path, 0o700)
            os.chown(path, account.pw_uid, account.pw_gid)
        os.rename(new[0], f"{parent}/{name}")
    limit = chosen.quota_of(name)
    if limit is not None:
        quotas.set_limit(disks.mount_point(parent), account.pw_uid, limit)


def remove_leftovers(chosen: Settings, slurm: Slurm) -> None:
    """Do what the epilog could not, for example after a power cut."""
    parent, trash = (trusted(chosen.folder, name) for name in (settings.JOB_TMP, settings.TRASH))
    # The folders are listed first, so that each belongs to a job that Slurm already knew.
    names = {name for name in os.listdir(parent) if name.isdigit()}
    known = slurm.jobs("all") if names else []
    ended = [f"{parent}/{name}" for name in names - {str(job.id) for job in known}]
    for path in (*ended, *(f"{trash}/{name}" for name in os.listdir(trash))):
        process.run(["rm", "-rf", "--one-file-system", path], REMOVAL_SECONDS)
