"""Look for the problems that the admin is told about.

Each host looks at its own GPUs, sampler, disks and backups. The controller also looks at Slurm's daemons and at all
nodes, so that a cluster reports each problem once.
"""

from __future__ import annotations

import errno
import socket
from collections.abc import Callable, Iterator
from typing import NamedTuple, Optional, Tuple

from ...slurm import config
from ...slurm.client import SECONDS, DaemonError, Slurm, SlurmError
from ...system import files, process, records
from ..monitor import disks, settings, state
from ..monitor.node import Node

NETWORK_FILE_SYSTEMS = ("nfs", "nfs4", "cifs", "ceph", "lustre", "beegfs", "gpfs")


class Problem(NamedTuple):
    title: str
    body: str


# A thing that is watched, with its problem or None. There is no finding for a thing whose state is unknown.
Finding = Tuple[str, Optional[Problem]]


def of_gpus(slurm: Slurm) -> Iterator[Finding]:
    if not slurm.config().node:
        return
    node, known = Node(slurm), state.health()
    for index, uuid in {device["index"]: device["gpu_uuid"] or "" for device in node.devices}.items():
        faults = [fault for fault in known["faults"].get(uuid, ()) if fault not in known["accepted"].get(uuid, ())]
        effect = "It is offline, and no job gets it." if uuid in known["offline"] else "Jobs still get it."
        body = f"GPU {index} ({uuid}): {'; '.join(faults)}. {effect} See: gpunode status"
        yield f"gpu {index}", Problem(f"GPU {index} has a fault", body) if faults else None
    # With the health check, this fault drains the node, and the controller reports that.
    fault = None if node.has_health_check else known["driver_fault"]
    yield "driver", Problem("No GPU responds", f"The cause: {fault}.") if fault else None


def of_sampler(_slurm: Slurm) -> Iterator[Finding]:
    sample, found = state.latest_sample(), process.stat(files.read_stripped(settings.PID_FILE) or 0)
    works = found and found.name == settings.SERVICE and found.state != "Z" and sample and not state.is_stale(sample)
    body = f"The use of the GPUs is not being recorded. See: journalctl --unit {settings.SERVICE}"
    yield "sampler", Problem("The sampler has stopped", body) if settings.load() and not works else None


def of_disks(slurm: Slurm) -> Iterator[Finding]:
    mounts = (line.split() for line in files.read_stripped("/proc/mounts").splitlines())
    shared = [] if "slurmctld" in slurm.daemons() else [row[1] for row in mounts if row[2] in NETWORK_FILE_SYSTEMS]
    for disk in (disk for disk in disks.measure() if disk["path"] not in shared):
        name, body = f"The disk {disk['path']}", f"{disks.describe(disk)} See: gpunode disk"
        yield f"full {disk['path']}", Problem(f"{name} is full", body) if disks.is_full(disk) else None
        if not disks.is_full(disk):
            yield f"filling {disk['path']}", Problem(f"{name} is nearly full", body) if disks.is_filling(disk) else None


def of_backup(_slurm: Slurm) -> Iterator[Finding]:
    error = records.load("backup").get("error")
    yield "backup", Problem("The backup has failed", str(error)) if error else None


def dead(daemon: str) -> Problem:
    database = " It also needs MariaDB." if daemon == "slurmdbd" else ""
    return Problem(f"{daemon} does not answer", f"Start {daemon}, or run site.yml.{database}")


def of_slurm(slurm: Slurm) -> Iterator[Finding]:
    """A daemon that is down hides the state of everything that is asked through it."""
    daemons, own = slurm.daemons(), slurm.config().node
    if "slurmctld" not in daemons or not slurm.config().nodes:
        return
    questions: dict[str, Callable[[], object]] = {
        "slurmdbd": lambda: slurm.accounting("list", "cluster", seconds=SECONDS),
        "slurmd": lambda: slurm.ping("slurmd", own),
        "slurmctld": lambda: slurm.ping("slurmctld", own),
    }
    silent = set()
    for daemon, question in questions.items():
        try:
            if daemon in daemons:
                question()
        except SlurmError as error:
            if isinstance(error, DaemonError) and error.daemon == "munged":
                yield "munged", dead("munged")
                return
            silent.add(daemon)
        yield daemon, dead(daemon) if daemon in silent else None
    yield "munged", None
    for node in [] if "slurmctld" in silent else slurm.nodes():
        is_closed = node.has("DRAIN", "DOWN", "FAIL", "INVALID_REG", "NOT_RESPONDING")
        title = f"The node {node.name} is {'drained' if node.has('DRAIN') else 'down'}"
        body = f"It takes no new jobs. Its state is {node.state}, and the reason is: {node.reason or 'Not responding'}"
        if node.name != own or "slurmd" not in silent:
            yield f"node {node.name}", Problem(title, body) if is_closed else None


def of_controller(slurm: Slurm) -> Iterator[Finding]:
    """The first of the other nodes reports a controller that is gone. One that refuses connections reports itself."""
    current = slurm.config()
    name, address = current.controller if current.nodes else ("", "")
    if "slurmctld" in slurm.daemons() or current.node != next((each for each in current.nodes if each != name), None):
        return
    is_gone = False
    try:
        slurm.ping("slurmctld", current.node)
    except SlurmError:
        with socket.socket() as probe:
            probe.settimeout(5)
            is_gone = probe.connect_ex((address, config.port(current.settings, "slurmctld"))) not in (
                0,
                errno.ECONNREFUSED,
            )
    problem = Problem(f"The controller {name} cannot be reached", "No job can be submitted or start.")
    yield "controller", problem if is_gone else None


CHECKS = (of_gpus, of_sampler, of_disks, of_backup, of_slurm, of_controller)
