"""The whole plan of gpudirect: the method, the modules that it needs at every boot, and the pairing for jobs."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any

from .. import managed, values
from ..provision import modules, steps
from ..provision.steps import Host, Step
from . import findings, gdrcopy, method, nearest

UNIT = "gpunode-gpudirect.service"
UNIT_PATH = f"/etc/systemd/system/{UNIT}"
LOADERS = {"peermem": "nvidia-peermem", "nv_peer_mem": "nv_peer_mem"}
ANSWERS = {True: "yes", False: "no", None: "unknown"}


def unit(commands: Sequence[str]) -> str:
    """Not modules-load.d, which comes before openibd and would keep it from replacing the RDMA modules."""
    return managed.with_header(
        [
            *("[Unit]", "Description=Kernel modules for GPUDirect"),
            *("After=openibd.service nvidia-persistenced.service", "Before=slurmd.service", ""),
            *(
                "[Service]",
                "Type=oneshot",
                "RemainAfterExit=yes",
                *(f"ExecStart={command}" for command in commands),
                "",
            ),
            *("[Install]", "WantedBy=multi-user.target"),
        ]
    )


def peermem(host: Host) -> list[Step]:
    """Built before the RDMA stack came, or for another one, the module refuses to load."""
    if "nvidia_peermem" in host["loaded"]:
        return []
    found: list[Step] = []
    if not host["peermem"]["for_this_stack"]:
        which = [host["dkms"][-1], "-k", host["kernel"], "--force"]
        cure = "It needs the stack's headers in /usr/src/ofa_kernel: install the stack's DKMS or devel package."
        says = "Build the driver's modules again, for this RDMA stack"
        found += steps.command(says, ["dkms", "build", *which], cure, long=True, once=True)
        found += steps.command("Put those modules in place", ["dkms", "install", *which], cure, long=True)
    return found + modules.load([LOADERS["peermem"]], "Look for its lines in dmesg.", host)


def at_boot(commands: Sequence[str], host: Host) -> list[Step]:
    """Stopping the unit unloads nothing, so jobs do not notice."""
    wanted = {UNIT_PATH: unit(commands)} if commands and host["systemd"] else {}
    writing = steps.files(wanted, host, obsolete=[UNIT_PATH])
    starting = steps.service(UNIT, {**host, "units": {}} if writing else host) if wanted else []
    return [*(steps.stop_service(UNIT, host) if writing else []), *writing, *starting]


def describe_gpu(gpu: Mapping[str, Any], pairs: Sequence[Mapping[str, Any]]) -> str:
    pair = next((each for each in pairs if each["gpu"] == gpu["index"]), None)
    adapter = (
        f"nearest adapter {pair['device']}:{pair['port']} ({pair['distance'] or 'distance unknown'})"
        if pair
        else "no adapter"
    )
    bar1 = f"{gpu['bar1_mib']} MiB" if gpu["bar1_mib"] else "unknown"
    abilities = f"RDMA {ANSWERS[gpu['rdma']]}, DMA-BUF {ANSWERS[gpu['dmabuf']]}, BAR1 {bar1}"
    return f"GPU {gpu['index']}, {gpu['name']}: {abilities}, {adapter}"


def transfers(host: Host) -> list[dict[str, Any]]:
    states = {(device["name"], port["number"]): port["state"] for device in host["devices"] for port in device["ports"]}
    gpus = {gpu["index"]: gpu for gpu in method.capable(host)}
    return [
        {**pair, "uuid": gpus[pair["gpu"]]["uuid"], "state": states[pair["device"], pair["port"]]}
        for pair in host["pairs"]
        if pair["gpu"] in gpus
    ]


def plan(variables: Mapping[str, Any], host: Host, done: Sequence[str], others_coming: bool = False) -> dict[str, Any]:
    """While a driver or an RDMA stack is still to come, only the variables can be checked."""
    asked = values.choice("gpudirect_method", variables.get("method") or "auto", ("auto", "dmabuf", "peermem"))
    force, release = values.flag("gpunode_force_proof", variables.get("force_proof")), gdrcopy.release(variables)
    chosen = method.choose("auto" if others_coming else asked, host)
    release = release if host["gpus"] and not others_coming else None
    foreseen = gdrcopy.plan(*release, host) if release else []
    commands = [f"modprobe {LOADERS[chosen.name]}"] if chosen.name in LOADERS else []
    if host["gpus"] and not (host["container"] or others_coming):
        foreseen += peermem(host) if chosen.name == "peermem" else []
        foreseen += modules.enrolment(host) if release and "gdrdrv" not in host["loaded"] else []
        foreseen += at_boot([*commands, *(gdrcopy.START if release else [])], host)
    if host["gpus"] and not others_coming:
        foreseen += steps.files({nearest.PATH: nearest.script(host)} if host["pairs"] else {}, host, [nearest.PATH])
    problems = findings.on_the_bus(host)
    lasting = not (commands or release) or host["systemd"] or host["container"]
    proof = {
        "method": chosen.name,
        "reason": chosen.reason,
        "transfers": transfers(host) if chosen.name else [],
        "findings": problems,
        "gdrcopy": release and {"library": host["gdrcopy"]["library"], "uuid": host["gpus"][0]["uuid"]},
    }
    return {
        **steps.schedule(foreseen, done),
        "found": [
            *(describe_gpu(gpu, host["pairs"]) for gpu in host["gpus"]),
            f"GPUDirect RDMA by {method.NAMES[chosen.name]}, as {chosen.reason}"
            if chosen.name
            else f"No GPUDirect RDMA, as {chosen.reason}",
            *([f"In jobs: {os.path.basename(nearest.PATH)} PROGRAM"] if host["pairs"] else []),
        ],
        "notes": [
            *problems,
            *findings.legacy(host),
            *([] if lasting else ["Without systemd, its modules are not loaded at boot"]),
        ],
        "proof": {**proof, "force": force, "fingerprint": managed.digest([host["boot"], host["stack"], proof])},
    }
