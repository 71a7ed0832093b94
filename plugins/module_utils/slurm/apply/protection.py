"""Protect the queue during a change: start no job until the change is checked, and compare the queue afterwards."""

from __future__ import annotations

import re
import time
from collections.abc import Mapping

from ...system import process
from .. import paths
from ..client import ACTIVE, Slurm
from ..plan import impact

RESERVATION = "gpunode-change"
# The reservation expires after this time, even if the run is killed.
MINUTES = 10
# The reasons for which a job waits until somebody changes either the job or the configuration.
NEVER_STARTS = "BadConstraints|(Account|QOS)NotAllowed|Partition(Config|NodeLimit|TimeLimit)|MaxMemPerLimit"
# Before 24.11, Slurm briefly shows these reasons even without AccountingStorageEnforce, and still starts the job.
IF_ENFORCED = "|Invalid(Account|QOS)"
SCHEDULING_SECONDS = 3


def forget_old_reasons(slurm: Slurm) -> None:
    """Overwrite the drain reasons that Slurm still shows for nodes in service.

    Otherwise a drain that the change causes could keep an admin's old reason, and be mistaken for the admin's.
    """
    for node in slurm.nodes():
        if node.takes_jobs and node.last_reason not in ("", paths.NO_REASON):
            slurm.update_node(node.name, Reason=paths.NO_REASON)


def hold_new_starts(slurm: Slurm) -> None:
    """Keep waiting jobs from starting. Running jobs continue, and users can still submit."""
    allow_new_starts(slurm)
    # Where limits are enforced, the user nobody may be unknown to Slurm.
    for users in ("root,nobody", "root"):
        if slurm.reserve(RESERVATION, MINUTES, "ALL", users):
            return


def allow_new_starts(slurm: Slurm) -> None:
    if slurm.controller_runs_here() and not slurm.end_reservation(RESERVATION):
        slurm.cancel(f"--reservation={RESERVATION}", f"--name={paths.TEST_JOB}")
        process.wait_until(lambda: slurm.end_reservation(RESERVATION), 90)


def states(slurm: Slurm, which: str = ACTIVE) -> dict[str, list[str]]:
    """The state of each job and the reason for it, by id."""
    return {str(job.id): [job.state, job.reason] for job in slurm.users_jobs(which)}


def newly_stuck(slurm: Slurm, before: Mapping[str, list[str]], now: Mapping[str, list[str]]) -> dict[str, str]:
    reasons = NEVER_STARTS + IF_ENFORCED * ("accountingstorageenforce" in slurm.config().settings)
    waiting = {job: now[job][1] for job in before if job in now and now[job][0] == "PENDING"}
    return {job: why for job, why in waiting.items() if re.match(reasons, why) and why != before[job][1]}


def harm_since(slurm: Slurm, before: Mapping[str, list[str]]) -> list[str]:
    """Describe the jobs in `before` that have since vanished, been killed or become unable to start.

    A job that ends normally is not counted, because it stays listed for MinJobAge (five minutes by default).
    """
    if any(state == "PENDING" for state, _reason in before.values()):
        time.sleep(SCHEDULING_SECONDS)
    now, harmed = states(slurm, "all"), {}
    forgets_early = 0 < impact.number(slurm.config().settings, "minjobage", 300) < 120
    for job, (earlier, _reason) in before.items():
        state = now[job][0] if job in now else None
        if state is None and (earlier == "PENDING" or (earlier == "RUNNING" and not forgets_early)):
            harmed[job] = "left the queue"
        elif state == "NODE_FAIL" or (earlier, state) == ("RUNNING", "PENDING"):
            harmed[job] = "got killed"
    harmed.update({job: f"can no longer start ({why})" for job, why in newly_stuck(slurm, before, now).items()})
    causes = sorted(set(harmed.values()))
    return [f"{impact.name_jobs(job for job in harmed if harmed[job] == cause)} {cause}" for cause in causes]


def free_stuck(slurm: Slurm, before: Mapping[str, list[str]]) -> None:
    """Release the jobs that Slurm held for BadConstraints during the change. A rollback may not release them."""
    for job, why in newly_stuck(slurm, before, states(slurm)).items():
        if why == "BadConstraints":
            slurm.release(job)
