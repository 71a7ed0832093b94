"""Hold the jobs of a user whose account is locked. Their comment tells them from those that an admin has held."""

from __future__ import annotations

import re
from collections.abc import Sequence

from .client import Slurm
from .paths import REFUSED_MARK

REASON = "the account of its user is locked"
COMMENT = f"{REFUSED_MARK}, because {REASON}."
JOBS_AT_ONCE = 500


def update(slurm: Slurm, labels: Sequence[str], *words: str) -> None:
    """scontrol takes the waiting elements of an array as 9_[1-5], but not with their limit as in 9_[1-5%2]."""
    names = [re.sub(r"%\d+", "", label) for label in labels]
    for at in range(0, len(names), JOBS_AT_ONCE):
        slurm.tell("scontrol", *(word.format(",".join(names[at : at + JOBS_AT_ONCE])) for word in words))


def hold(slurm: Slurm, labels: Sequence[str]) -> None:
    """A user cannot release a job that root has given the priority 0."""
    update(slurm, labels, "update", "JobId={}", "Priority=0", f"AdminComment={COMMENT}")


def release(slurm: Slurm, labels: Sequence[str]) -> None:
    update(slurm, labels, "release", "{}")
    update(slurm, labels, "update", "JobId={}", "AdminComment=")


def held(slurm: Slurm) -> set[str]:
    """Return the labels of the jobs that `hold` has held."""
    listed = slurm.ask("squeue", "--all", "--noheader", "--states=PENDING", "--Format=JobArrayID:|,admin_comment:|")
    return set(re.findall(rf"^(\S+)\|{re.escape(COMMENT)}\|", listed, re.MULTILINE))
