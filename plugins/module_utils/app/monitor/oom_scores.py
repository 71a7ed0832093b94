"""Tell the kernel which process to kill when the host runs out of memory: a login's, and the greediest user's first.

The kernel kills the process with the largest sum of its memory and its score, where 1000 stands for all memory.
Slurm resets the scores of a job's tasks, so they are set here.
"""

from __future__ import annotations

import contextlib
import glob
import os
import re
from pathlib import Path

from ...system import files

GREEDIEST, LOGIN, JOB, DAEMON = 1000, 900, -900, -950
# Logins are matched first, because users can give the cgroups inside their own slice any name.
IN_LOGIN = re.compile(r"/user-(\d+)\.slice/|/(?:crond?|atd)\.service")
IN_JOB = re.compile(r"slurmstepd\.scope/|:/slurm[^/]*/uid_")
IN_DAEMON = re.compile(r"/(?:slurm(?:ctl|db)?d|munge|mariadb|gpunode-\w+)\.service")


def greediest_user() -> str | None:
    """Return the id of the user whose logins hold the most memory that the kernel cannot reclaim."""
    held = {}
    for path in glob.glob("/sys/fs/cgroup/user.slice/user-*.slice/memory.stat"):
        amounts = re.findall(r"^(?:anon|shmem) (\d+)", files.read_stripped(path), re.MULTILINE)
        held[re.sub(r"\D", "", path)] = sum(map(int, amounts))
    return max(held, key=held.__getitem__, default=None)


def score_for(cgroups: str, greediest: str | None) -> int | None:
    login = IN_LOGIN.search(cgroups)
    if login:
        return GREEDIEST if login[1] and login[1] == greediest else LOGIN
    return JOB if IN_JOB.search(cgroups) else DAEMON if IN_DAEMON.search(cgroups) else None


def set_score(pid: str, score: int) -> None:
    """A process that something else protects, such as slurmstepd or a display server, keeps its lower score."""
    path = Path(f"/proc/{pid}/oom_score_adj")
    with contextlib.suppress(OSError, ValueError):
        present = int(path.read_text(encoding="ascii"))
        if present != score and (present >= 0 or present > score):
            path.write_text(str(score), encoding="ascii")


class Scorer:
    """A new process inherits its score, and may still move to another cgroup. So each is looked at only a few times."""

    LOOKS = 3

    def __init__(self) -> None:
        self.looks: dict[str, int] = {}
        self.greediest: str | None = None

    def step(self) -> None:
        greediest, pids = greediest_user(), filter(str.isdigit, os.listdir("/proc"))
        self.looks = {pid: self.looks.get(pid, 0) + 1 for pid in pids}
        for pid in (pid for pid, looks in self.looks.items() if looks <= self.LOOKS or greediest != self.greediest):
            score = score_for(files.read_stripped(f"/proc/{pid}/cgroup"), greediest)
            if score is not None:
                set_score(pid, score)
        self.greediest = greediest
