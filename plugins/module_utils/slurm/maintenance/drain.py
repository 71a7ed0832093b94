"""Drain a node for a driver upgrade, and resume it afterwards.

Nothing is stored on disk. A later run recognises the node to resume by its drain reason.
"""

from __future__ import annotations

from ...errors import Refusal
from ...system import host, process
from .. import paths
from ..check import verdict
from ..check.daemons import NODE_SECONDS, Checker
from ..install import Install

REASON = "gpunode upgrade: the NVIDIA driver is being upgraded by upgrade_driver.yml"
WAIT_SECONDS = 59


def own_node(slurm: Install) -> Checker | None:
    """Return a checker for this host's node, or None if the host is not a compute node."""
    return Checker(slurm) if slurm.installed and slurm.config().node else None


def drain(slurm: Install) -> dict[str, object]:
    """A node that an admin has drained keeps that reason, and is not resumed afterwards."""
    checker = own_node(slurm)
    if not checker:
        return {}
    state, reason = checker.node_state()
    if "DRAIN" in state and (REASON in reason or verdict.held_by_admin(state, reason)):
        return {}
    done = slurm.run("scontrol", "update", f"NodeName={checker.node}", "State=DRAIN", f"Reason={REASON}")
    if not done.ok:
        raise Refusal(f"The node cannot be drained, so the driver was not upgraded. Repair Slurm first: {done.text}")
    return {"changed": True}


def running_jobs(checker: Checker) -> list[str]:
    states = "--states=CONFIGURING,RUNNING,SUSPENDED,COMPLETING"
    listed = checker.slurm.run(
        "squeue", "--all", "--noheader", f"--nodelist={checker.node}", states, "--format=%i %u %j"
    )
    if not listed.ok:
        return ["unknown, because slurmctld does not answer"]
    rows = (line.partition(" ") for line in listed.stdout.splitlines())
    return [job for job, _space, rest in rows if rest != f"root {paths.PLACEHOLDER_JOB}"]


def await_jobs(slurm: Install) -> dict[str, object]:
    checker = own_node(slurm)
    if not checker:
        return {"jobs": []}
    # Check the local processes first, to avoid querying slurmctld twice a second.
    process.wait_until(lambda: not host.jobs_run() and not running_jobs(checker), WAIT_SECONDS)
    jobs = running_jobs(checker)
    said = (
        f"These jobs are still running: {', '.join(jobs)}. The node stays drained. Run upgrade_driver.yml again to "
        f"keep waiting, or give up with: scontrol update NodeName={checker.node} State=RESUME"
    )
    return {"jobs": jobs, "msg": said} if jobs else {"jobs": []}


def undrain(slurm: Install) -> dict[str, object]:
    checker = own_node(slurm)
    if not checker:
        return {}
    # After a reboot, Slurm's daemons may still be starting.
    process.wait_until(lambda: slurm.run("scontrol", "show", "slurmd", node=checker.node).ok, NODE_SECONDS)
    process.wait_until(lambda: checker.node_state()[0], NODE_SECONDS)
    checker.check_daemons()
    state, reason = checker.node_state()
    if REASON not in reason:
        return {"warnings": [] if verdict.takes_jobs(state) else [f"The node stays {state}, for the reason: {reason}"]}
    slurm.run("scontrol", "update", f"NodeName={checker.node}", "State=RESUME")
    checker.await_node(may_resume=True)
    return {"changed": True}
