"""The plan of ofed: the RDMA stack, its modules, locked memory, the subnet manager and IPoIB."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import cast

from ...module_utils import values
from ...module_utils.ofed import request
from ...module_utils.ofed.model import LIMITS, NAMING, SUBNET_MANAGERS, OfedFacts
from ...module_utils.ofed.request import Request
from ...module_utils.rdma.model import Port
from ...module_utils.system import managed
from ...module_utils.system.model import SystemChanges
from .. import templates
from ..provision import changes, modules
from ..provision.model import Reboot
from . import ipoib, vendor
from .model import Address, OfedPlan, Software, System

NAMES = {"rdma_core": "rdma-core", "doca_ofed": "DOCA-OFED", "mlnx_ofed": "MLNX_OFED"}
FROM_NVIDIA = ("doca_ofed", "mlnx_ofed")


def has_vendor_stack(host: OfedFacts) -> bool:
    return bool(host["stack"] and host["stack"]["name"] in FROM_NVIDIA)


def check_user_space(asked: Request, has_ipoib: bool) -> None:
    for name, wanted in (
        ("update_firmware", asked.update_firmware),
        ("subnet_manager", asked.subnet_manager),
        ("ipoib", has_ipoib),
    ):
        if wanted:
            raise values.refuse(
                f"ofed_{name}", wanted, "only user space is installed here. Set it for the host instead."
            )


def software(asked: Request, host: OfedFacts, system: System, user_space_only: bool) -> Software:
    """Plan the packages. The distribution's are not added to NVIDIA's stacks: headers and libraries must match."""
    if asked.installer:
        return vendor.mlnx(asked, asked.installer, host, system, user_space_only)
    if asked.source == "doca_ofed":
        return vendor.doca(asked, host, system, user_space_only)
    if host["stack"] and has_vendor_stack(host) and asked.source == "rdma_core":
        fix = f"{NAMES[host['stack']['name']]} is installed. Unset it to keep that, or run ofed_uninstall.sh first."
        raise values.refuse("ofed_source", asked.source, fix)
    names = changes.missing([*system.get("user_space", []), *([] if user_space_only else system.get("host", []))], host)
    return {"distribution_packages": names} if names and not has_vendor_stack(host) else {}


def settings(installing: Software, host: OfedFacts, user_space_only: bool) -> SystemChanges:
    wanted = {} if user_space_only else {LIMITS: templates.render("ofed", "limits.conf")}
    if "rdma-core" in installing.get("distribution_packages", []) and NAMING not in host["files"]:
        wanted[NAMING] = templates.render("ofed", "naming.rules")
    return changes.files(wanted, host)


def why_modules_are_outdated(host: OfedFacts) -> str | None:
    """Why the installed modules of NVIDIA's stack are not the loaded ones, or None if nothing is pending."""
    if host["kernel"] in host["vendor_kernels"]:
        return "the adapters still run on the previous stack's modules" if host["former_modules"] else None
    if host["vendor_kernels"] and host["vendor_kernels"][-1] == host["kernels"][-1]["release"]:
        return f"the new stack's modules are for the kernel {host['vendor_kernels'][-1]}"
    return None


def switch_over(asked: Request, variables: values.Variables, host: OfedFacts) -> tuple[list[str], Reboot]:
    """How the adapters get onto the new stack's modules: by a command that restarts the stack, or by a reboot."""
    reason = why_modules_are_outdated(host)
    if not reason or asked.source not in FROM_NVIDIA:
        return [], changes.NO_REBOOT
    restartable, enrolment = host["kernel"] in host["vendor_kernels"], modules.enrolment(host)
    if enrolment:
        return [], enrolment
    if not (restartable and asked.allow_restart):
        other = " ofed_allow_restart=true restarts the stack instead, which cuts every link on those adapters."
        return [], changes.reboot(reason, variables, host, other if restartable else "")
    if host["jobs"]:
        obstacle = "The RDMA stack is not restarted, because Slurm jobs are running. Run again after them."
        return [], Reboot(reason=reason, obstacle=obstacle)
    command = ["systemctl", "restart", "openibd"] if host["systemd"] else ["/etc/init.d/openibd", "restart"]
    return command, changes.NO_REBOOT


def has_infiniband(host: OfedFacts) -> bool:
    ports = (port for device in host["devices"] if not device["nvswitch"] for port in device["ports"])
    return any(port["link_layer"] == "infiniband" for port in ports)


def subnet_manager(host: OfedFacts) -> str:
    """The unit of OpenSM if it must be started or enabled. Without an InfiniBand port, it can only be enabled."""
    unit = next((name for name in SUBNET_MANAGERS if name in host["units"]), SUBNET_MANAGERS[0])
    is_enabled = unit in host["units"] and host["units"][unit]["enabled"]
    return unit if changes.stopped([unit], host) and (has_infiniband(host) or not is_enabled) else ""


def container_mismatch(host: OfedFacts) -> list[str]:
    """Warn if the RDMA libraries in a container do not match the stack whose modules its host has loaded."""
    theirs, stack = host["running_version"], host["stack"]
    if not (stack and host["devices"]) or (
        stack["version"].startswith(theirs) if theirs else not has_vendor_stack(host)
    ):
        return []
    running = f"NVIDIA's OFED {theirs}" if theirs else "the kernel's own RDMA modules"
    return [
        f"This container has {NAMES[stack['name']]} {stack['version']}, and its host runs {running}. "
        "If transfers fail or lack features, give it the host's stack and version."
    ]


def describe_port(name: str, port: Port) -> str:
    details = [port["link_layer"], port["state"], f"{port['rate_gbps']} Gbit/s" if port["state"] == "active" else None]
    return f"{name} port {port['number']}: {', '.join(filter(None, [*details, port['interface']]))}"


def notes(host: OfedFacts, system: System, user_space_only: bool) -> list[str]:
    found = [] if system or has_vendor_stack(host) else [f"No RDMA packages are known for {host['system']['id']}"]
    if user_space_only:
        return found
    if why_modules_are_outdated(host):
        found.append(f"A reboot is pending, because {why_modules_are_outdated(host)}")
    elif has_vendor_stack(host) and host["kernel"] not in host["vendor_kernels"]:
        found.append(f"NVIDIA's stack has no modules for the kernel {host['kernel']}, so the kernel's own are in use")
    if host["without_driver"]:
        fix = "On Ubuntu, install linux-modules-extra for the running kernel; elsewhere, look in dmesg"
        found.append(f"The card at {', '.join(host['without_driver'])} has no RDMA device. {fix}")
    return found


def describe_software(planned: Software) -> list[str]:
    removals = f", which removes {', '.join(planned['removals'])}" if planned.get("removals") else ""
    return [
        *changes.describe_packages(planned.get("repository_tools", [])),
        *changes.describe_repository(planned.get("repository")),
        *changes.describe_packages(planned.get("build_tools", []), planned.get("distribution_packages", [])),
        *(line + removals for line in changes.describe_packages(planned.get("doca_packages", []))),
        *([f"Run mlnxofedinstall {planned['installer']['version']}{removals}"] if "installer" in planned else []),
    ]


def describe(planned: OfedPlan) -> list[str]:
    when = ", now and at boot" if planned["has_infiniband"] else " at boot"
    return [
        *changes.describe_files(planned["settings"]),
        *describe_software(planned["software"]),
        *changes.describe_packages(planned["subnet_manager_packages"]),
        *(["Restart the RDMA stack"] if planned["restart_command"] else []),
        *changes.describe_reboot(planned["reboot"]),
        *changes.describe_modules(planned["modules"]),
        *([f"Start {planned['subnet_manager']}{when}"] if planned["subnet_manager"] else []),
        *ipoib.describe(planned["ipoib"]),
    ]


def plan(
    variables: values.Variables,
    host: OfedFacts,
    systems: Mapping[str, Mapping[str, object]],
    addresses: Sequence[Address],
) -> OfedPlan:
    asked, system = request.read(variables), cast(System, changes.entries_for(systems, host))
    user_space_only, stack = asked.is_user_space_only(host["container"]), host["stack"]
    installing = software(asked, host, system, user_space_only)
    if user_space_only:
        check_user_space(asked, bool(addresses))
    restart, reboot = ([], changes.NO_REBOOT) if user_space_only else switch_over(asked, variables, host)
    absent = [entry["asked"] for entry in addresses if not entry["interface"]]
    if absent and not (host["unloaded"] or (host["without_driver"] and (installing or restart or reboot["reason"]))):
        fix = f"the host's RDMA interfaces are {', '.join(host['interfaces']) or 'none'}. Name one of those."
        raise values.refuse("An interface of ofed_ipoib", absent[0], fix)
    files = settings(installing, host, user_space_only)
    interfaces = ipoib.unchanged(host) if user_space_only or absent else ipoib.plan(addresses, host)
    planned = OfedPlan(
        settings=files,
        software=installing,
        update_firmware=asked.update_firmware,
        subnet_manager_packages=changes.missing(["opensm"], host) if asked.subnet_manager else [],
        restart_command=restart,
        reboot=reboot,
        modules=[] if user_space_only else host["unloaded"],
        subnet_manager=subnet_manager(host) if asked.subnet_manager else "",
        has_infiniband=has_infiniband(host),
        ipoib=interfaces,
        changes=[],
        needs_offers=bool(installing) and asked.source in FROM_NVIDIA,
        files=changes.written([files, interfaces["settings"]], installing.get("repository")),
        found=[
            (f"{NAMES[stack['name']]} {stack['version']}" if stack else "No RDMA stack")
            + ", user space only" * user_space_only,
            *(describe_port(device["name"], port) for device in host["devices"] for port in device["ports"]),
            *(f"{entry['asked']} has {entry['address']}" for entry in addresses),
        ],
        notes=notes(host, system, user_space_only),
        proof={
            "container": user_space_only,
            "subnet_manager": asked.subnet_manager,
            "warnings": container_mismatch(host) if user_space_only else [],
            "fingerprint": managed.digest([host["boot"], stack, host["addresses"], host["devices"], user_space_only]),
            "force": values.flag("gpunode_force_proof", variables.get("force_proof")),
        },
    )
    return {**planned, "changes": describe(planned)}
