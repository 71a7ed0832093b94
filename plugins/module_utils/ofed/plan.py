"""The whole plan of ofed: the RDMA stack, its modules, locked memory, the subnet manager and IPoIB."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from .. import managed, values
from ..provision import modules, steps
from ..provision.steps import Host, Step
from . import ipoib, request, vendor
from .request import Request

LIMITS = "/etc/security/limits.d/90-gpunode-rdma.conf"
MEMLOCK = [
    "# RDMA pins every buffer that it uses. A star does not cover root.",
    "* - memlock unlimited",
    "root - memlock unlimited",
]
NAMING = "/etc/udev/rules.d/60-rdma-persistent-naming.rules"
KEEP_NAMES = "# Hides rdma-core's rule, which would rename mlx5_0 and its like at the next boot."
SUBNET_MANAGERS = ("opensm.service", "opensmd.service")
NAMES = {"rdma_core": "rdma-core", "doca_ofed": "DOCA-OFED", "mlnx_ofed": "MLNX_OFED"}


def vendors(host: Host) -> bool:
    return bool(host["stack"]) and host["stack"]["name"] != "rdma_core"


def is_user_space_only(asked: Request, in_container: bool) -> bool:
    return in_container if asked.user_space_only is None else asked.user_space_only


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


def software(asked: Request, host: Host, system: Mapping[str, Any], user_space_only: bool) -> list[Step]:
    """Headers and libraries must come from one stack, so the distribution's never joins a vendor's."""
    if asked.installer:
        return vendor.mlnx(asked, asked.installer, host, system, user_space_only)
    if asked.source == "doca_ofed":
        return vendor.doca(asked, host, system, user_space_only)
    if vendors(host) and asked.source == "rdma_core":
        cure = f"{NAMES[host['stack']['name']]} is installed. Unset it to keep that, or run ofed_uninstall.sh first."
        raise values.refuse("ofed_source", asked.source, cure)
    names = [*system.get("user_space", []), *([] if user_space_only else system.get("host", []))]
    if vendors(host):
        return []
    newcomer = "rdma-core" in names and "rdma-core" not in host["installed"] and NAMING not in host["files"]
    return [
        *(steps.files({NAMING: managed.with_header([KEEP_NAMES])}, host) if newcomer else []),
        *steps.packages(names, host),
    ]


def outdated_kernel(host: Host) -> str | None:
    """Why the vendor's modules on the disk are not the ones that run."""
    if host["kernel"] in host["vendor_kernels"]:
        return "the adapters still run on the former stack's modules" if host["former_modules"] else None
    if host["vendor_kernels"] and host["vendor_kernels"][-1] == host["kernels"][-1]["release"]:
        return f"the new stack's modules are for the kernel {host['vendor_kernels'][-1]}"
    return None


def switch_over(asked: Request, variables: Mapping[str, Any], host: Host) -> list[Step]:
    reason = outdated_kernel(host)
    if not reason or asked.source not in ("doca_ofed", "mlnx_ofed"):
        return []
    restartable = host["kernel"] in host["vendor_kernels"]
    if restartable and asked.allow_restart and not host["jobs"]:
        cure = "Stop what uses the adapters, such as NFS over RDMA or nvidia-peermem, or reboot."
        argv = ["systemctl", "restart", "openibd"] if host["systemd"] else ["/etc/init.d/openibd", "restart"]
        switching = steps.command("Restart the RDMA stack", argv, cure, long=True)
    elif restartable and asked.allow_restart:
        switching = steps.wait_for_user(
            "The RDMA stack is not restarted, as Slurm jobs are running. Run again after them."
        )
    else:
        other = " ofed_allow_restart=true restarts the stack instead, which cuts every link on those adapters."
        switching = steps.reboot(reason, variables, host, other if restartable else "")
    return [*modules.enrolment(host), *switching]


def subnet_manager(host: Host) -> list[Step]:
    """Its unit starts only beside an InfiniBand port."""
    unit = next((name for name in SUBNET_MANAGERS if name in host["units"]), SUBNET_MANAGERS[0])
    ports = [port for device in host["devices"] if not device["nvswitch"] for port in device["ports"]]
    has_fabric = any(port["link_layer"] == "infiniband" for port in ports)
    return [*steps.packages(["opensm"], host), *steps.service(unit, host, start=has_fabric)]


def container_mismatch(host: Host) -> list[str]:
    """The adapter's module is the host's, and carries the version of a vendor's stack."""
    theirs, stack = host["running_version"], host["stack"]
    if not (stack and host["devices"]) or (stack["version"].startswith(theirs) if theirs else not vendors(host)):
        return []
    running = f"NVIDIA's OFED {theirs}" if theirs else "the kernel's own RDMA modules"
    return [
        f"This container has {NAMES[stack['name']]} {stack['version']}, and its host runs {running}. "
        "If transfers fail or lack features, give it the host's stack and version."
    ]


def describe_port(name: str, port: Mapping[str, Any]) -> str:
    details = [port["link_layer"], port["state"], f"{port['rate_gbps']} Gbit/s" if port["state"] == "active" else None]
    return f"{name} port {port['number']}: {', '.join(filter(None, [*details, port['interface']]))}"


def notes(host: Host, system: Mapping[str, Any], user_space_only: bool) -> list[str]:
    found = [] if system or vendors(host) else [f"No RDMA packages are on record for {host['system']['id']}"]
    if user_space_only:
        return found
    if outdated_kernel(host):
        found.append(f"A reboot is pending, as {outdated_kernel(host)}")
    elif vendors(host) and host["kernel"] not in host["vendor_kernels"]:
        found.append(f"NVIDIA's stack has no modules for the kernel {host['kernel']}, so the kernel's own are in use")
    if host["without_driver"]:
        cure = "On Ubuntu, install linux-modules-extra for the running kernel; elsewhere, look in dmesg"
        found.append(f"The card at {', '.join(host['without_driver'])} has no RDMA device. {cure}")
    return found


def plan(
    variables: Mapping[str, Any],
    host: Host,
    systems: Mapping[str, Any],
    done: Sequence[str],
    addresses: Sequence[Mapping[str, Any]],
) -> dict[str, Any]:
    """`addresses` are the entries of ofed_ipoib, allotted; one whose interface is not there yet has None."""
    asked, system = request.read(variables), steps.for_system(systems, host)
    user_space_only = is_user_space_only(asked, host["container"])
    foreseen = software(asked, host, system, user_space_only)
    if foreseen and asked.source in ("doca_ofed", "mlnx_ofed"):
        foreseen = [*steps.refresh(), *foreseen]
    if user_space_only:
        check_user_space(asked, bool(addresses))
    else:
        foreseen += steps.files({LIMITS: managed.with_header(MEMLOCK)}, host)
        foreseen += switch_over(asked, variables, host)
        foreseen += modules.load(host["unloaded"], "Look for its lines in dmesg.", host)
        absent = [entry["asked"] for entry in addresses if not entry["interface"]]
        if absent and not (host["unloaded"] or (foreseen and host["without_driver"])):
            cure = f"the host's RDMA interfaces are {', '.join(host['interfaces']) or 'none'}. Name one of those."
            raise values.refuse("An interface of ofed_ipoib", absent[0], cure)
        foreseen += subnet_manager(host) if asked.subnet_manager else []
        foreseen += [] if absent else ipoib.plan(addresses, host)
    stack = host["stack"]
    return {
        **steps.schedule(foreseen, done),
        "found": [
            (f"{NAMES[stack['name']]} {stack['version']}" if stack else "No RDMA stack")
            + ", user space only" * user_space_only,
            *(describe_port(device["name"], port) for device in host["devices"] for port in device["ports"]),
            *(f"{entry['interface'] or entry['asked']} has {entry['address']}" for entry in addresses),
        ],
        "notes": notes(host, system, user_space_only),
        "proof": {
            "container": user_space_only,
            "subnet_manager": asked.subnet_manager,
            "warnings": container_mismatch(host) if user_space_only else [],
            "fingerprint": managed.digest([host["boot"], stack, host["addresses"], host["devices"], user_space_only]),
            "force": values.flag("gpunode_force_proof", variables.get("force_proof")),
        },
    }
