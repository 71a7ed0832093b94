"""The plan of gpudirect: the method, the kernel modules to load at boot, and each GPU's nearest adapter."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence

from ...module_utils import values
from ...module_utils.gpudirect import findings, method, proof
from ...module_utils.gpudirect.model import (
    GDRCOPY_MODULE,
    NEAREST_ADAPTERS,
    UNIT,
    UNIT_PATH,
    GpuAbilities,
    GpuDirectFacts,
)
from ...module_utils.rdma.model import Pair
from ...module_utils.system import managed
from ...module_utils.system.model import SystemChanges
from .. import templates
from ..provision import changes, modules
from . import gdrcopy
from .model import GpuDirectPlan

MODULES = {"peermem": "nvidia-peermem", "nv_peer_mem": "nv_peer_mem"}
ANSWERS = {True: "yes", False: "no", None: "unknown"}


def adapter_script(host: GpuDirectFacts) -> str:
    uuids = {gpu["index"]: gpu["uuid"] for gpu in host["gpus"]}
    addresses = {device["name"]: device["pci_address"] for device in host["devices"]}
    name = posixpath.basename(NEAREST_ADAPTERS)
    return templates.render("gpudirect", name, pairs=host["pairs"], uuids=uuids, addresses=addresses)


def settings(unit: str | None, host: GpuDirectFacts) -> SystemChanges:
    wanted = {UNIT_PATH: unit} if unit else {}
    wanted.update({NEAREST_ADAPTERS: adapter_script(host)} if host["pairs"] else {})
    return changes.files(wanted, host, obsolete=[NEAREST_ADAPTERS, *([] if host["container"] else [UNIT_PATH])])


def describe_gpu(gpu: GpuAbilities, pairs: Sequence[Pair]) -> str:
    pair = next((each for each in pairs if each["gpu"] == gpu["index"]), None)
    adapter = (
        f"nearest adapter {pair['device']}:{pair['port']} ({pair['distance'] or 'distance unknown'})"
        if pair
        else "no adapter"
    )
    bar1 = f"{gpu['bar1_mib']} MiB" if gpu["bar1_mib"] else "unknown"
    abilities = f"RDMA {ANSWERS[gpu['rdma']]}, DMA-BUF {ANSWERS[gpu['dmabuf']]}, BAR1 {bar1}"
    return f"GPU {gpu['index']}, {gpu['name']}: {abilities}, {adapter}"


def describe(planned: GpuDirectPlan) -> list[str]:
    return [
        *(gdrcopy.describe(planned["gdrcopy"], planned["kernel"]) if planned["gdrcopy"] else []),
        *(["Build the driver's modules again, for this RDMA stack"] if planned["driver_to_rebuild"] else []),
        *changes.describe_reboot(planned["reboot"]),
        *changes.describe_modules(planned["modules"]),
        *(f"Stop {unit}" for unit in planned["outdated_units"]),
        *changes.describe_files(planned["settings"]),
        *changes.describe_services(planned["services"]),
    ]


def plan(variables: values.Variables, host: GpuDirectFacts, others_coming: bool = False) -> GpuDirectPlan:
    """`others_coming` means that the driver or the RDMA stack is not installed yet, so only variables are checked."""
    asked, release = method.read(variables.get("method")), gdrcopy.release(variables)
    chosen = method.choose("auto" if others_coming else asked, host)
    is_ready = bool(host["gpus"]) and not others_coming
    owns_kernel, release = is_ready and not host["container"], release if is_ready else None
    module, building = MODULES.get(chosen.name or ""), gdrcopy.plan(*release, host) if release else None
    loads_peermem = owns_kernel and chosen.name == "peermem" and "nvidia_peermem" not in host["loaded"]
    # nvidia-peermem does not load if it was built before the RDMA stack was installed, or for another stack.
    rebuilds = loads_peermem and host["peermem"] and not host["peermem"]["for_this_stack"]
    loads_gdrcopy = owns_kernel and release and GDRCOPY_MODULE not in host["loaded"]
    at_boot = bool(owns_kernel and (module or release))
    unit = templates.render("gpudirect", UNIT, module=module, gdrcopy=release) if at_boot and host["systemd"] else None
    files = settings(unit, host) if is_ready else changes.files({}, host)
    unit_changes = UNIT_PATH in [*(file["path"] for file in files["files"]), *files["obsolete"]]
    trials = proof.plan_trials(chosen, host, bool(release))
    planned = GpuDirectPlan(
        kernel=host["kernel"],
        gdrcopy=building,
        driver_to_rebuild=host["dkms"][-1] if rebuilds else "",
        reboot=(modules.enrolment(host) if loads_gdrcopy else None) or changes.NO_REBOOT,
        modules=[MODULES["peermem"]] if loads_peermem else [],
        outdated_units=changes.started([UNIT], host) if unit_changes else [],
        settings=files,
        services=[UNIT] if unit and (unit_changes or changes.stopped([UNIT], host)) else [],
        changes=[],
        needs_offers=bool(building and building["module"]),
        files=changes.written([files]),
        found=[
            *(describe_gpu(gpu, host["pairs"]) for gpu in host["gpus"]),
            f"GPUDirect RDMA by {method.NAMES[chosen.name]}, because {chosen.reason}"
            if chosen.name
            else f"No GPUDirect RDMA, because {chosen.reason}",
            *([f"In jobs: {posixpath.basename(NEAREST_ADAPTERS)} PROGRAM"] if host["pairs"] else []),
        ],
        notes=[
            *trials["findings"],
            *findings.legacy(host),
            *(["Without systemd, its modules are not loaded at boot"] if at_boot and not unit else []),
        ],
        proof={
            **trials,
            "force": values.flag("gpunode_force_proof", variables.get("force_proof")),
            "fingerprint": managed.digest([host["boot"], host["stack"], trials]),
            "warnings": [],
        },
    )
    return {**planned, "changes": describe(planned)}
