"""`gpunode gpu offline` and `gpunode gpu online`: take a GPU out of service, and put it back."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TypedDict

from ... import text, values
from ...errors import Refusal
from ...hardware import xid
from ...slurm import selection
from ...slurm.answers import Job
from ...slurm.client import Slurm
from ...slurm.model import Scheduled
from ...system import process
from ..monitor import blocking, health, state
from ..monitor.allocations import Allocations
from ..monitor.node import Node
from ..shared import cli

SUMMARY = "take a GPU out of service or put it back (root only)"
# How long the command waits for a placeholder job to allocate the GPU.
SECONDS = 15


class Outcome(TypedDict):
    index: int
    uuid: str
    offline: bool
    jobs: list[int]  # the users' jobs that still run on it
    node_drained: str | None


def find(node: Node, given: str) -> tuple[Scheduled, str]:
    name = selection.read_selector("The GPU", given)
    for device in node.devices:
        if device["gpu_uuid"] and name in selection.selectors(
            device["index"], device["gpu_uuid"], device["pci_address"]
        ):
            return device, device["gpu_uuid"]
    known = ", ".join(map(str, sorted({device["index"] for device in node.devices}))) or "none"
    raise values.refuse("The GPU", given, f"Slurm schedules no such GPU on this host. It schedules: {known}.")


def holders(node: Node, uuid: str) -> dict[int, list[Job]]:
    """Return the jobs on each device of the GPU, by Slurm's device index. With MIG, a GPU has several devices."""
    held = Allocations().of(node, node.running(node.slurm.jobs()))
    own = (at for at, device in enumerate(node.devices) if device["gpu_uuid"] == uuid)
    return {at: [job for job, each in held.items() if at in (*each.devices, *each.shards)] for at in own}


def outcome(node: Node, gpu: Scheduled, uuid: str) -> Outcome:
    known = state.health()
    ids = sorted({job.id for each in holders(node, uuid).values() for job in each if not job.is_placeholder})
    return Outcome(
        index=gpu["index"], uuid=uuid, offline=uuid in known["offline"], jobs=ids, node_drained=known["drained"]
    )


def offline(node: Node, given: str, reason: str) -> Outcome:
    gpu, uuid = find(node, given)
    with state.locked():
        reason = text.printable(reason).strip()[:200] or "taken offline by an admin"
        state.save_offline_by_admin({**state.offline_by_admin(), uuid: reason})
        blocking.enforce(node, state.health())
    process.wait_until(lambda: state.health()["drained"] or all(holders(node, uuid).values()), SECONDS)
    return outcome(node, gpu, uuid)


def online(node: Node, given: str) -> Outcome:
    """Put a GPU back into service. Its current faults are accepted, and a new fault takes it offline again."""
    gpu, uuid = find(node, given)
    seen = blocking.read_gpus(node)
    with state.locked():
        known = state.health()
        health.judge(node, seen, xid.since_boot(), known)
        fatal = known["driver_fault"] or "; ".join(set(known["faults"].get(uuid, ())) & set(health.FATAL))
        if fatal:
            raise Refusal(
                f"GPU {gpu['index']} cannot be put into service, because {fatal}. Look for Xid lines in dmesg."
            )
        known["xids"].pop(uuid, None)
        known["accepted"][uuid] = [fault for fault in known["faults"].get(uuid, ()) if not fault.startswith("Xid")]
        known["faults"][uuid] = known["accepted"][uuid]
        state.save_offline_by_admin({key: why for key, why in state.offline_by_admin().items() if key != uuid})
        blocking.enforce(node, known)
    return outcome(node, gpu, uuid)


def lines(done: Outcome) -> list[str]:
    said = f"GPU {done['index']} is {'offline, and no new job will get it' if done['offline'] else 'in service'}."
    if done["offline"] and done["jobs"]:
        said += f" These jobs go on using it until they end: {', '.join(map(str, done['jobs']))}."
    if done["node_drained"]:
        said += f" The whole node is drained for now, because {done['node_drained']}."
    return text.paragraph(said)


def add_options(parser: ArgumentParser) -> None:
    summaries = {"offline": "keep new jobs off a GPU; running jobs go on", "online": "put a GPU back into service"}
    actions = cli.add_actions(parser, summaries)
    for action in actions.values():
        action.add_argument("gpu", metavar="GPU", help="its index, UUID or PCI address")
    actions["offline"].add_argument("--reason", default="", help="what gpunode status shows")


def run(asked: Namespace) -> None:
    cli.act_as_root()
    node = Node(Slurm.find())
    # Nothing is changed unless slurmctld answers.
    node.slurm.node(node.name)
    done = offline(node, asked.gpu, asked.reason) if asked.action == "offline" else online(node, asked.gpu)
    cli.show(asked, done, lines(done))
