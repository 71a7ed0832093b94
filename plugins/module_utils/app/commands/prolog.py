"""Slurm's prolog: let a job start only on GPUs that work and are empty."""

from __future__ import annotations

import contextlib
import os
from argparse import Namespace

from ...hardware import occupants, readings, xid
from ...hardware.readings import Readings
from ...slurm.client import Slurm, SlurmError
from ..monitor import health, state
from ..monitor.model import HealthState
from ..monitor.node import Node
from ..shared import cli, hooks


def is_usable(node: Node, uuid: str, seen: Readings, known: HealthState) -> bool:
    health.note_xids(node, known, xid.since_boot())
    faults = health.faults_of(node, uuid, seen, known) if node.has_health_check else []
    if set(faults) - set(known["accepted"].get(uuid, ())):
        return False
    reading = seen.by_uuid.get(uuid)
    if not reading or node.allows_outside_use:
        return True
    of_jobs = node.slurm.job_of_each_process(node.name) if reading.processes else {}
    # Other jobs may be working on this GPU's shards or MIG devices.
    is_divided = any(device["mig"] for device in node.devices if device["gpu_uuid"] == uuid)
    return not occupants.find(reading, of_jobs, bool(node.shards_per_gpu and of_jobs), is_divided).describe()


def run(_asked: Namespace) -> None:
    """Most jobs pass the first look, which asks neither slurmctld nor the other GPUs, and waits for no lock."""
    cli.act_as_root()
    node, known, job_id = Node(Slurm.find()), state.health(), int(os.environ["SLURM_JOB_ID"])
    uuids = {node.devices[at]["gpu_uuid"] or "" for at in hooks.devices_of_job(node)} - {""}
    if not uuids or job_id in known["placeholders"]:
        return
    seen = readings.take(uuids, hooks.DRIVER_SECONDS, only_these=True)
    hangs = seen.problem == readings.HANGS
    is_blocked = uuids & {*known["offline"], *state.offline_by_admin(), *(known["occupied"] if hangs else ())}
    if is_blocked or not (hangs or all(is_usable(node, uuid, seen, known) for uuid in uuids)):
        # While slurmctld is down, the job waits. The sampler or the health check then decides.
        with contextlib.suppress(SlurmError):
            hooks.look_again(node, driver_answers=not hangs, suspect=job_id)
