"""Drain a node for a driver upgrade, and resume it afterwards.

Nothing is stored on disk. A later run recognises the node to resume by its drain reason.
"""

from __future__ import annotations

from ...errors import Refusal
from ...system import host, process
from ..check import verdict
from ..check.daemons import NODE_SECONDS, Checker
from ..client import DaemonError, Slurm, SlurmError, unless_down

REASON = "gpunode upgrade: the NVIDIA driver is being upgraded by upgrade_driver.yml"
WAIT_SECONDS = 59


def own_node(slurm: Slurm) -> str:
    """Return the name of this host's node, or an empty string if the host is not a compute node."""
    return slurm.config().node if slurm.installed else ""


def drain(slurm: Slurm) -> dict[str, object]:
    """A node that an admin has drained keeps that reason, and is not resumed afterwards."""
    if not own_node(slurm):
        return {}
    try:
        node = slurm.node(own_node(slurm))
        if node.has("DRAIN") and (REASON in node.reason or verdict.held_by_admin(node)):
            return {}
        slurm.drain(node.name, REASON)
    except SlurmError as error:
        raise Refusal(f"The node cannot be drained, so the driver was not upgraded. {error}") from error
    return {"changed": True}


def running_jobs(slurm: Slurm, node: str) -> list[str]:
    try:
        return [job.label for job in slurm.users_jobs("CONFIGURING,RUNNING,SUSPENDED,COMPLETING") if node in job.nodes]
    except DaemonError as error:
        return [f"unknown, because {error.daemon} does not answer"]


def await_jobs(slurm: Slurm) -> dict[str, object]:
    node = own_node(slurm)
    if not node:
        return {"jobs": []}
    # Check the local processes first, to avoid querying slurmctld twice a second.
    process.wait_until(lambda: not host.jobs_run() and not running_jobs(slurm, node), WAIT_SECONDS)
    jobs = running_jobs(slurm, node)
    said = (
        f"These jobs are still running: {', '.join(jobs)}. The node stays drained. Run upgrade_driver.yml again to "
        f"keep waiting, or give up with: scontrol update NodeName={node} State=RESUME"
    )
    return {"jobs": jobs, "msg": said} if jobs else {"jobs": []}


def undrain(slurm: Slurm) -> dict[str, object]:
    if not own_node(slurm):
        return {}
    checker = Checker(slurm)
    # After a reboot, Slurm's daemons may still be starting.
    process.wait_until(lambda: unless_down(slurm.ping, "slurmd", checker.node), NODE_SECONDS)
    process.wait_until(lambda: unless_down(slurm.node, checker.node), NODE_SECONDS)
    checker.check_daemons()
    node = slurm.node(checker.node)
    if REASON not in node.reason:
        return {"warnings": [] if node.takes_jobs else [f"The node stays {node.state}, for the reason: {node.reason}"]}
    slurm.resume(node.name)
    checker.await_node(may_resume=True)
    return {"changed": True}
