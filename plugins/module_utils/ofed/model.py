"""The facts that the role ofed plans from, and the names of its files and packages."""

from __future__ import annotations

from ..provision.model import SystemFacts
from ..rdma.model import RdmaInfo

LIMITS = "/etc/security/limits.d/90-gpunode-rdma.conf"
NAMING = "/etc/udev/rules.d/60-rdma-persistent-naming.rules"
UNIT_FOLDER = "/etc/systemd/system"
UNMANAGED = "/etc/NetworkManager/conf.d/gpunode-ipoib.conf"
SUBNET_MANAGERS = ("opensm.service", "opensmd.service")
FIRMWARE = "mlnx-fw-updater"
# NVIDIA's stacks bring their own versions of these packages.
REPLACED = (
    *("rdma-core*", "ibverbs-*", "libibverbs*", "librdmacm*", "rdmacm-utils", "libibumad*", "libibmad*"),
    *("libibnetdisc*", "infiniband-diags*", "ibacm", "ibutils*", "ibsim*", "libopensm*", "libosm*", "opensm"),
    *("opensm-*", "perftest", "srptools", "srp_daemon", "python3-pyverbs", "mstflint", "mft", "kernel-mft*"),
    *("mlnx-*", "ofed-scripts", "knem*"),
)


def ipoib_unit(interface: str) -> str:
    return f"gpunode-ipoib-{interface}.service"


class OfedFacts(SystemFacts, RdmaInfo):
    prefix: str
    lost: list[str]  # the packages that installing NVIDIA's stack would remove
    vendor_kernels: list[str]  # the kernel releases that have the modules of NVIDIA's stack
    former_modules: bool  # the adapters still run on the modules of the previous stack
    running_version: str | None  # the version of NVIDIA's stack, if its modules are loaded
    unloaded: list[str]  # the kernel modules that the adapters need and that are not loaded
    interfaces: list[str]
    addresses: dict[str, list[str]]
    allotted: list[str]  # the addresses in the systemd units that this role has written
    network_manager: bool
