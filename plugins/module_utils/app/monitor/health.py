"""Take a faulty GPU offline, and drain the node only for a fault of the whole driver.

The callers of these functions hold `state.locked()`.
"""

from __future__ import annotations

from collections.abc import Sequence

from ...errors import Refusal
from ...hardware import mig, readings, xid
from ...hardware.readings import Readings
from ...slurm import record
from ...slurm.answers import Job
from ...slurm.paths import HEALTH_MARK
from . import placeholders, state
from .allocations import Allocations
from .model import HealthState
from .node import Node

MISSING, MIG_MISSING = "the driver has lost it", "its MIG devices are gone"
# An admin cannot put a GPU with one of these faults back into service.
FATAL = (MISSING, MIG_MISSING)


def note_xids(node: Node, known: HealthState, logged: Sequence[xid.Xid]) -> None:
    """Add new Xid errors to `known`. They are stored because the kernel's ring buffer drops old messages."""
    uuids = {device["pci_address"]: device["gpu_uuid"] for device in node.devices}
    for each in (each for each in logged if each.sequence > known["sequence"]):
        uuid, known["sequence"] = uuids.get(each.pci_address), each.sequence
        if uuid and each.code not in known["xids"].setdefault(uuid, []):
            known["xids"][uuid].append(each.code)


def faults_of(node: Node, uuid: str, seen: Readings, known: HealthState) -> list[str]:
    if seen.is_missing(uuid):
        return [MISSING]
    # A GPU that was lost and is back has been reset.
    if MISSING in known["faults"].get(uuid, ()):
        known["xids"].pop(uuid, None)
    slices = {device["uuid"] for device in node.devices if device["gpu_uuid"] == uuid and device["mig"]} - {None}
    found = [MIG_MISSING] if seen.listed and not slices <= seen.listed else []
    found += seen.by_uuid[uuid].faults if uuid in seen.by_uuid else ()
    return found + [xid.describe(code) for code in known["xids"].get(uuid, ())]


def judge(node: Node, seen: Readings, logged: Sequence[xid.Xid], known: HealthState) -> None:
    """Update `known` from the readings and the kernel's log. If no GPU responds, each keeps its previous faults."""
    note_xids(node, known, logged)
    are_gone = bool(node.uuids) and all(map(seen.is_missing, node.uuids))
    known["driver_fault"] = (seen.problem or "the driver has lost every GPU") if are_gone else None
    if not are_gone:
        faults = {uuid: faults_of(node, uuid, seen, known) for uuid in node.uuids}
        known["faults"] = {uuid: found for uuid, found in faults.items() if found}
        known["accepted"] = {uuid: found for uuid, found in known["accepted"].items() if uuid in known["faults"]}
        if not any(set(found) & set(FATAL) for found in faults.values()):
            known["mig_fault"] = None


def offline_reasons(node: Node, known: HealthState) -> dict[str, str]:
    by_admin, reasons = state.offline_by_admin(), {}
    for uuid in node.uuids:
        faults = known["faults"].get(uuid, []) if node.has_health_check else []
        new = [fault for fault in faults if fault not in known["accepted"].get(uuid, ())]
        reasons[uuid] = "; ".join(filter(None, [by_admin.get(uuid), *new]))
    return {uuid: reason for uuid, reason in reasons.items() if reason}


def set_drain(node: Node, reason: str | None) -> None:
    """Drain the node, or end the drain if `reason` is None. A drain that someone else has set is left unchanged."""
    current, wanted = node.slurm.node(node.name).reason, f"{HEALTH_MARK} {reason}".replace('"', "'")
    if current and not current.startswith((HEALTH_MARK, "Not responding")):
        return
    if reason and current != wanted:
        node.slurm.drain(node.name, wanted)
    elif not reason and current.startswith(HEALTH_MARK):
        node.slurm.undrain(node.name)


def enforce(node: Node, known: HealthState, cache: Allocations | None = None) -> list[Job]:
    """Save `known`, apply it to Slurm with placeholder jobs or a drain, and return the jobs.

    The sampler passes its `cache`. It calls this so often that Slurm is not asked for the state of a healthy node.
    """
    known["offline"] = offline_reasons(node, known)
    # Save the state first: Slurm may be down, and if the caller is a placeholder job, `settle` may cancel it.
    state.save_health(known)
    listed = node.slurm.jobs()
    known["placeholders"] = [job.id for job in listed if job.is_placeholder] or known["placeholders"]
    state.save_health(known)
    known["placeholders"], obstacle = placeholders.settle(node, known["offline"], listed, cache or Allocations())
    unheld = obstacle and f"a GPU is offline ({'; '.join(known['offline'].values())}), and {obstacle}"
    reason = known["mig_fault"] or (known["driver_fault"] if node.has_health_check else None) or unheld
    if not cache or reason or known["drained"]:
        set_drain(node, reason)
        known["drained"] = reason
    state.save_health(known)
    return listed


def examine(node: Node) -> HealthState:
    known = state.health()
    judge(node, readings.take(node.uuids), xid.since_boot(), known)
    return known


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
