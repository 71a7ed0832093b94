"""Read a job's output. Its path is the choice of the job's owner, so root reads it with that user's rights."""

from __future__ import annotations

import contextlib
import os
import pwd
import re
import stat
from typing import IO, NamedTuple

from ...slurm import details
from ...slurm.details import Details
from ...system import rights

TAIL_BYTES, LINE_LENGTH = 65536, 1000
# A job's last output may arrive this long after its end.
LATE_SECONDS = 120
COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


class Tail(NamedTuple):
    path: str
    lines: list[str]
    problem: str = ""  # a sentence, if the lines cannot be shown


def rights_for(job: Details) -> contextlib.AbstractContextManager[None]:
    if os.geteuid() or job.user == "root":
        return contextlib.nullcontext()
    try:
        account = pwd.getpwnam(job.user)
    except KeyError as error:
        raise PermissionError(0, f"its owner {job.user} has no account here") from error
    return rights.borrowed(account.pw_uid, account.pw_gid, os.getgrouplist(job.user, account.pw_gid))


def paths_of(job: Details) -> list[str]:
    """Return the file of the job's output, and that of its errors if that is another one."""
    if job.output is not None:
        return list(filter(None, dict.fromkeys([job.output, job.errors])))
    # The accounting does not have the path, but the job may have kept the default.
    usual = details.file_name(f"{job.work_dir}/slurm-{job.id}.out", job, "")
    with contextlib.suppress(OSError), rights_for(job):
        return [usual] if job.work_dir and os.path.isfile(usual) else []
    return []


def opened(job: Details, path: str) -> IO[bytes]:
    """A pipe or a device is refused, because reading it might never end."""
    with rights_for(job):
        if not stat.S_ISREG(os.stat(path).st_mode):
            raise OSError(0, "it is not a regular file")
        return open(os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY), "rb")


def why_unreadable(job: Details, path: str, error: OSError) -> str:
    is_missing = isinstance(error, FileNotFoundError) and job.nodes
    hint = f" It was deleted, or it is on a disk that only {job.nodes} has." if is_missing else ""
    return f"The log {path} cannot be read: {error.strerror}.{hint}"


def tail(job: Details, path: str) -> Tail:
    try:
        with opened(job, path) as stream:
            known = os.fstat(stream.fileno())
            stream.seek(max(0, known.st_size - TAIL_BYTES))
            shown = COLOUR.sub("", stream.read(TAIL_BYTES).decode(errors="replace"))
    except OSError as error:
        return Tail(path, [], why_unreadable(job, path, error))
    if job.end and known.st_mtime > job.end + LATE_SECONDS:
        return Tail(path, [], f"The log {path} was changed after the job had ended, perhaps by a later job.")
    # A progress bar writes its line again and again.
    lines = (line.rstrip().rpartition("\r")[2] for line in shown.split("\n"))
    return Tail(path, [line[:LINE_LENGTH].expandtabs() for line in lines if line])
