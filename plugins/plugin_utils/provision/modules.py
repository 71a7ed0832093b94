"""Plan the packages that DKMS needs to build a kernel module, and the key enrolment that Secure Boot needs."""

from __future__ import annotations

import re

from ...module_utils import versions
from ...module_utils.errors import Refusal
from ...module_utils.provision.model import SystemFacts
from . import changes
from .model import Reboot

SECURE_BOOT = "Secure Boot is on: a module that DKMS builds loads only once its key is enrolled, at the console"


def header_package(release: str, host: SystemFacts) -> str | None:
    """The package with this kernel's headers, or None if the repositories are known not to have it."""
    apt, offered = host["manager"] == "apt", host["offered"]
    name = f"linux-headers-{release}" if apt else f"kernel-devel-{release}"
    if offered is None or name in offered:
        return name
    return name if any(release.startswith(f"{version}.") for version in offered.get("kernel-devel", [])) else None


def target(host: SystemFacts) -> str:
    """The kernel to build for: the running one or, if its headers are unavailable, the newest installed one."""
    releases = [kernel["release"] for kernel in host["kernels"]]
    running = releases.index(host["kernel"]) if host["kernel"] in releases else None
    candidates = host["kernels"][-1:] if running is None else [host["kernels"][running], host["kernels"][-1]]
    for kernel in candidates:
        if kernel["headers"] or header_package(kernel["release"], host):
            return str(kernel["release"])
    raise Refusal(
        f"No repository has the headers of the running kernel, {host['kernel']}, so no module can be built for it. "
        "Install the distribution's current kernel, and run again."
    )


def matched_headers(release: str, host: SystemFacts) -> list[str]:
    """On Enterprise Linux, dkms needs kernel-devel-matched, which needs the kernel-core of its own version.

    Without a version dnf takes the newest, and so makes a kernel without its modules the default at boot.
    """
    if "kernel-devel-matched" in host["installed"]:
        return []
    offered = None if host["offered"] is None else host["offered"].get("kernel-devel-matched", [])
    if not offered or any(release.startswith(f"{version}.") for version in offered):
        return [f"kernel-devel-matched-{release}"]
    newest = max(offered, key=versions.order)
    return [f"kernel-{newest}", f"kernel-devel-matched-{newest}"]


def build_tools(host: SystemFacts) -> list[str]:
    """The missing build tools, in installation order.

    The header metapackages install the headers of future kernels, so that DKMS rebuilds the module after an upgrade.
    """
    release = target(host)
    has_headers = next(kernel["headers"] for kernel in host["kernels"] if kernel["release"] == release)
    names = [] if has_headers else [str(header_package(release, host))]
    if host["manager"] == "apt":
        flavours = (re.fullmatch(r"linux-image-([a-z][\w.-]*)", name) for name in host["installed"])
        metapackages = (f"linux-headers-{found[1]}" for found in flavours if found and "unsigned" not in found[1])
        names += [name for name in metapackages if host["offered"] is None or name in host["offered"]]
    else:
        names += [*matched_headers(release, host), *([] if "dkms" in host["installed"] else ["epel-release"])]
    return changes.missing([*names, "gcc", "make", "dkms", *(["mokutil"] if host["secure_boot"] else [])], host)


def enrolment(host: SystemFacts) -> Reboot | None:
    """The reboot at which the admin enrols the key that DKMS signs with, if that is still to be done."""
    state = host["secure_boot"]
    if not state or state["enrolled"] is not False:
        return None
    steps = f"Run mokutil --import {state['key']}, reboot, choose Enroll MOK there, and run again."
    return Reboot(reason="the key of DKMS is not enrolled", obstacle=f"{SECURE_BOOT}. {steps}")
