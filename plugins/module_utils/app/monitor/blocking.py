"""Keep jobs off the GPUs that are offline or occupied. The node is drained only if that cannot be done otherwise.

The callers of these functions hold `state.locked()`.
"""

from __future__ import annotations

from ...errors import Refusal
from ...hardware import mig, readings, xid
from ...hardware.readings import Readings
from ...slurm import record
from ...slurm.answers import Job
from ...slurm.paths import HEALTH_MARK
from . import health, occupancy, placeholders, refusals, state, too_large
from .allocations import Allocations
from .model import HealthState
from .node import Node


def set_drain(node: Node, reason: str | None) -> None:
    """Drain the node, or end the drain if `reason` is None. A drain that someone else has set is left unchanged."""
    current, wanted = node.slurm.node(node.name).reason, f"{HEALTH_MARK} {reason}".replace('"', "'")
    if current and not current.startswith((HEALTH_MARK, "Not responding")):
        return
    if reason and current != wanted:
        node.slurm.drain(node.name, wanted)
    elif not reason and current.startswith(HEALTH_MARK):
        node.slurm.undrain(node.name)


def hold(node: Node, known: HealthState, listed: list[Job], cache: Allocations) -> str | None:
    """Hold the blocked devices with placeholder jobs. Return why the node must be drained instead, or None."""
    blocked = node.blocked(known)
    planned = placeholders.plan_now(node, blocked, listed, cache)
    if planned.submit and node.preempts:
        # If a job took a free GPU before the placeholders are queued, one of them would preempt a job.
        known["drained"] = "a GPU is being taken out of service"
        state.save_health(known)
        set_drain(node, known["drained"])
        planned = placeholders.plan_now(node, blocked, node.slurm.jobs(), cache)
    obstacle = placeholders.apply(node, planned)
    return obstacle and f"{'; '.join(dict.fromkeys(blocked.values()))}, and {obstacle}"


def enforce(
    node: Node, known: HealthState, seen: Readings | None = None, cache: Allocations | None = None
) -> list[Job]:
    """Add the readings to `known`, save it, apply it to Slurm, and return the jobs.

    The sampler passes its `cache`. It calls this so often that Slurm is not asked for the state of a healthy node.
    """
    if seen:
        health.judge(node, seen, xid.since_boot(), known)
    known["offline"] = health.offline_reasons(node, known)
    # Save the state first: Slurm may be down, and if the caller is a placeholder job, `hold` may cancel it.
    state.save_health(known)
    state.retry_saving()
    listed, allocations = node.slurm.jobs(), cache or Allocations()
    held = allocations.of(node, node.running(listed))
    known["placeholders"] = [job.id for job in placeholders.of_node(node, listed)]
    if seen:
        working = {job: each for job, each in held.items() if not (job.is_placeholder or refusals.is_marked(job))}
        occupancy.update(node, known, seen, working)
    state.save_health(known)
    fault = known["mig_fault"] or (known["driver_fault"] if node.has_health_check else None)
    refusals.settle(node, node.blocked(known), held, fault)
    unheld = hold(node, known, listed, allocations)
    if known["placeholders"]:
        too_large.restart_waits(node, listed)
    if not cache or fault or unheld or known["drained"]:
        set_drain(node, fault or unheld)
        known["drained"] = fault or unheld
    state.save_health(known)
    return listed


def read_gpus(node: Node) -> Readings:
    with state.locked(state.DRIVER_LOCK):
        return readings.take(node.uuids)


def restore_after_boot(node: Node) -> None:
    """Before slurmd starts, recreate the MIG devices, and queue the placeholders ahead of the waiting jobs.

    A GPU that has any MIG devices is left alone, because an admin may have just created them.
    """
    known = state.health()
    known["mig_fault"] = None
    for layout in (each for each in record.mig_layouts(node.devices) if each["devices"]):
        try:
            if not mig.present(layout)["mig"]["devices"]:
                mig.apply(layout)
        except Refusal as refusal:
            known["mig_fault"] = f"MIG was not restored. {refusal}"
    if known != state.health() or known["mig_fault"] or state.offline_by_admin():
        enforce(node, known)
