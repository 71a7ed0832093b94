"""Find the homes that the role created and that everyone can still read, and close them."""

from __future__ import annotations

import contextlib
import glob
import os
import pwd
import re
import stat
from collections.abc import Iterator, Sequence

from ..errors import Refusal
from ..slurm.client import Slurm
from ..system import files

# The mode that useradd gives a home on Debian.
OPEN_MODE, PRIVATE_MODE = 0o755, 0o700
FIRST_ALLOTTED_ID = 20000


def is_open(user: pwd.struct_passwd, shadow: str) -> bool:
    """Whether the role created this account, and its home still has the mode that it got then."""
    is_ours = f"\n{user.pw_name}:*:" in f"\n{shadow}" or (
        user.pw_uid >= FIRST_ALLOTTED_ID and f"\n{user.pw_name}:" in shadow
    )
    with contextlib.suppress(OSError):
        found = os.stat(user.pw_dir)
        is_untouched = (found.st_uid, stat.S_IMODE(found.st_mode)) == (user.pw_uid, OPEN_MODE)
        return is_ours and is_untouched and "system.posix_acl_access" not in os.listxattr(user.pw_dir)
    return False


def paths_of_jobs() -> Iterator[tuple[str, int, str]]:
    """Yield each job's user and id, with text that has the paths that the job uses, as far as this host can tell."""
    slurm = Slurm.find()
    if not (slurm.installed and slurm.config().nodes):
        return
    config = slurm.config()
    job_of = slurm.job_of_each_process(config.node)
    for job in slurm.users_jobs():
        number = int(job.label.partition("_")[0].partition("+")[0])
        saved = glob.glob(f"{config.state_folder}/hash.{number % 10}/job.{number}/*")
        texts = [job.work_dir, job.command, *map(files.read_stripped, saved)]
        for folder in (f"/proc/{pid}" for pid in job_of if job_of[pid] == job.id):
            texts += [files.read_stripped(f"{folder}/{name}") for name in ("maps", "cmdline")]
            for link in (f"{folder}/cwd", *glob.glob(f"{folder}/fd/*")):
                with contextlib.suppress(OSError):
                    texts.append(os.readlink(link))
        yield job.user, job.id, "\n".join(texts)


def in_use(users: Sequence[pwd.struct_passwd]) -> dict[str, str]:
    """Return why the home of a user must stay open for now, by the user's name."""
    found = {}
    try:
        for owner, job, text in paths_of_jobs() if users else ():
            for user in (user for user in users if owner not in (user.pw_name, "root")):
                if re.search(rf"{re.escape(user.pw_dir)}(?![\w.-])", text):
                    found[user.pw_name] = f"job {job} of {owner} uses it"
    except Refusal:
        return {user.pw_name: "Slurm does not say which jobs use it" for user in users}
    return found


def close(home: str) -> dict[str, bool]:
    os.chmod(home, PRIVATE_MODE)
    return {}
