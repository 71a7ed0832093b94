"""Note which GPUs are in use outside Slurm, and tell the owners of those processes."""

from __future__ import annotations

from collections.abc import Mapping

from ...hardware import occupants, readings
from ...hardware.occupants import Occupants
from ...hardware.readings import Readings
from ...slurm.answers import Job
from . import terminals
from .allocations import Allocation
from .model import HealthState
from .node import Node

SECOND_LOOK_SECONDS = 5


def survey(node: Node, seen: Readings, working: Mapping[Job, Allocation]) -> dict[str, Occupants]:
    """Return the occupants of each GPU that answers. `working` has the jobs that may have processes."""
    busy = {node.devices[at]["gpu_uuid"] for each in working.values() for at in (*each.devices, *each.shards)}
    divided = {device["gpu_uuid"] for device in node.devices if device["mig"]}
    own = {uuid: seen.by_uuid[uuid] for uuid in node.uuids if uuid in seen.by_uuid and not seen.is_missing(uuid)}
    of_jobs = node.slurm.job_of_each_process(node.name) if any(each.processes for each in own.values()) else {}
    return {uuid: occupants.find(each, of_jobs, uuid in busy, uuid in divided) for uuid, each in own.items()}


def files_in_use(node: Node, uuid: str, found: Occupants) -> list[str]:
    return [
        device["file"]
        for device in node.devices
        if device["gpu_uuid"] == uuid
        and (not (mig := device["mig"]) or (mig["gpu_instance_id"], mig["compute_instance_id"]) in found.instances)
    ]


def tell_owners(
    node: Node, known: HealthState, found: Mapping[str, Occupants], working: Mapping[Job, Allocation]
) -> None:
    """Tell each owner once, unless their own job holds the GPU. A message that no terminal took is tried again."""
    told = []
    for at, device in enumerate(node.devices):
        holders = {job.user for job, each in working.items() if at in each.devices}
        listed = found[device["gpu_uuid"] or ""].processes if device["gpu_uuid"] in found else []
        for process in (each for each in listed if each["user"] not in holders and each["pid"] not in told):
            message = (
                f"gpunode: Your process {process['pid']} ({process['name']}) uses GPU {device['index']} outside "
                "Slurm, so no job can start there. Please end it, and run it as a job: srun --gpus=1 --pty COMMAND"
            )
            if process["pid"] in known["told"] or terminals.write(process["user"], message):
                told.append(process["pid"])
    known["told"] = told


def update(node: Node, known: HealthState, seen: Readings, working: Mapping[Job, Allocation]) -> None:
    """Update `known` from the readings. If the driver does not answer, what is known stays."""
    found = survey(node, seen, working)
    # The memory may have been that of a job which ended after the reading.
    doubtful = [uuid for uuid in found if found[uuid].unowned_mib and uuid not in known["occupied"]]
    if doubtful:
        found.update(survey(node, readings.take(doubtful, SECOND_LOOK_SECONDS, only_these=True), working))
    if not seen.problem:
        found = {uuid: each for uuid, each in found.items() if each.describe()}
        known["occupied"] = {uuid: each.describe() for uuid, each in found.items()}
        known["occupied_files"] = [file for uuid, each in found.items() for file in files_in_use(node, uuid, each)]
        tell_owners(node, known, {} if node.allows_outside_use else found, working)
