"""Judge from the driver's readings and the kernel's log which GPUs have faults."""

from __future__ import annotations

from collections.abc import Sequence

from ...hardware import xid
from ...hardware.readings import Readings
from . import state
from .model import HealthState
from .node import Node

MISSING, MIG_MISSING = "the driver has lost it", "its MIG devices are gone"
# An admin cannot put a GPU with one of these faults back into service.
FATAL = (MISSING, MIG_MISSING)


def note_xids(node: Node, known: HealthState, logged: Sequence[xid.Xid]) -> None:
    """Add new Xid errors to `known`. They are stored because the kernel's ring buffer drops old messages."""
    new = [each for each in logged if each.sequence > known["sequence"]]
    addresses = {device["gpu_uuid"] or "": device["pci_address"] for device in node.devices}
    codes = {uuid: xid.in_force(known["xids"].get(uuid, ()), new, addresses[uuid]) for uuid in node.uuids}
    known["xids"] = {uuid: found for uuid, found in codes.items() if found}
    known["sequence"] = new[-1].sequence if new else known["sequence"]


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
