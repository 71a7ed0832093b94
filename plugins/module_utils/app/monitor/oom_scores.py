"""Tell the kernel which process to kill when the host runs out of memory: a login's, and the greediest user's first.

The kernel kills the process with the largest sum of its memory and its score, where 1000 stands for all the memory
of the host or of the cgroup that has run out. A login's score adds most of what its user holds in all processes.
Slurm resets the scores of a job's tasks, so they are set here.
"""

from __future__ import annotations

import contextlib
import glob
import os
import re
from collections.abc import Mapping
from pathlib import Path

from ...system import files
from .login_memory import SLICE, amounts

LOGIN, JOB, DAEMON = 300, -900, -950
STEP, STEPS = 50, 14
# Logins are matched first, because users can give the cgroups inside their own slice any name.
IN_LOGIN = re.compile(r"/user-(\d+)\.slice/|/(?:crond?|atd)\.service")
IN_JOB = re.compile(r"slurmstepd\.scope/|:/slurm[^/]*/uid_")
IN_DAEMON = re.compile(r"/(?:slurm(?:ctl|db)?d|munge|mariadb|gpunode-\w+)\.service")


def user_score(held: int, limit: int) -> int:
    return LOGIN + STEP * min(STEPS, STEPS * held // max(1, limit))


def user_scores() -> dict[str, int]:
    """Score each user id by the memory that its logins hold and that the kernel cannot reclaim."""
    given = files.read_stripped(f"{SLICE}/memory.max")
    limit = int(given) if given.isdigit() else amounts("/proc/meminfo", 1024)["MemTotal"]
    held = {re.sub(r"\D", "", path): amounts(path) for path in glob.glob(f"{SLICE}/user-*.slice/memory.stat")}
    return {user: user_score(each.get("anon", 0) + each.get("shmem", 0), limit) for user, each in held.items()}


def score_for(cgroups: str, users: Mapping[str, int]) -> int | None:
    login = IN_LOGIN.search(cgroups)
    if login:
        return users.get(login[1], LOGIN)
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
        self.cgroups: dict[str, str] = {}
        self.users: dict[str, int] = {}

    def step(self) -> None:
        before, self.users = self.users, user_scores()
        self.looks = {pid: self.looks.get(pid, 0) + 1 for pid in os.listdir("/proc") if pid.isdigit()}
        self.cgroups = {pid: self.cgroups.get(pid, "") for pid in self.looks}
        changed = [f"/user-{user}.slice/" for user, score in self.users.items() if before.get(user) != score]
        for pid, looks in self.looks.items():
            if looks <= self.LOOKS or any(part in self.cgroups[pid] for part in changed):
                self.cgroups[pid] = files.read_stripped(f"/proc/{pid}/cgroup")
                score = score_for(self.cgroups[pid], self.users)
                if score is not None:
                    set_score(pid, score)
