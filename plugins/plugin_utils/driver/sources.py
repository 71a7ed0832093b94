"""Plan the package sources of the driver and its extras: NVIDIA's repository, and Debian's non-free components."""

from __future__ import annotations

import re

from ...module_utils import values, versions
from ...module_utils.driver.model import LOW_PRIORITY, NO_NOUVEAU, NON_FREE, DriverFacts
from ...module_utils.provision import addresses
from ...module_utils.provision.model import Repository
from ...module_utils.system import managed
from .. import templates
from ..provision import changes, repositories
from . import extras
from .model import System
from .request import ROLE, Request

REPOSITORIES = "https://developer.download.nvidia.com/compute/cuda/repos"
ARCHITECTURES = {"x86_64": "x86_64", "aarch64": "sbsa"}
COMPONENTS = ("contrib", "non-free", "non-free-firmware")
DRIVER_PACKAGES = (
    *("cuda-drivers*", "kmod-nvidia*", "nvidia-driver*", "nvidia-kmod*", "nvidia-open*", "nvidia-modprobe"),
    *("nvidia-persistenced", "nvidia-settings", "nvidia-xconfig", "nvidia-libXNVCtrl*", "xorg-x11-nvidia"),
    *("libnvidia-cfg", "libnvidia-fbc", "libnvidia-gpucomp", "libnvidia-ml"),
)
# With these settings, dnf uses the repository only for packages that no other repository has, and never for the driver.
# module_hotfixes keeps the fabric manager visible, although it belongs to the driver's module streams.
FOR_EXTRAS_ONLY = ("priority=200", f"excludepkgs={','.join(DRIVER_PACKAGES)}", "module_hotfixes=1")


def own_file(host: DriverFacts) -> str | None:
    """The content of the repository file that this role has written, if there is one."""
    found = host["files"].get(addresses.paths("cuda")[host["manager"]])
    return found["content"] if found else None


def repository(asked: Request, host: DriverFacts, system: System, for_driver: bool) -> Repository | None:
    written = own_file(host)
    if extras.toolkits(host["offered"] or ()) and written is None and not asked.repository:
        return None
    known, architecture = dict(system.get("repository", {})), ARCHITECTURES.get(host["architecture"])
    if "name" in known and architecture:
        known["url"] = f"{REPOSITORIES}/{known['name']}/{architecture}"
    served_driver = written is not None and FOR_EXTRAS_ONLY[0] not in written and NO_NOUVEAU in host["files"]
    limits = () if for_driver or served_driver else FOR_EXTRAS_ONLY
    return repositories.plan("cuda", f"{ROLE}_repository", {**known, **asked.repository}, host, limits)


def low_priority(host: DriverFacts) -> dict[str, str]:
    """The apt preferences that have the effect of FOR_EXTRAS_ONLY. They are written when the repository is added."""
    is_needed = host["manager"] == "apt" and own_file(host) is None
    return {LOW_PRIORITY: templates.render(ROLE, "low-priority.pref")} if is_needed else {}


def non_free(host: DriverFacts) -> dict[str, str]:
    """A sources file that adds Debian's non-free components, with the mirrors and keys that the host already uses."""
    theirs = [known for known in host["sources"] if known["file"] != NON_FREE]
    lines = []
    for known in theirs:
        is_debian = "signed-by" not in known["options"] or "debian-archive" in known["options"]
        suite = re.fullmatch(rf"({host['system']['codename']}|(old)*stable)(-updates|-security)?", known["suite"])
        if is_debian and suite and "main" in known["components"]:
            same_suite = [
                other
                for other in theirs
                if repositories.same(other["url"], known["url"]) and other["suite"] == known["suite"]
            ]
            lacking = [name for name in COMPONENTS if not any(name in other["components"] for other in same_suite)]
            options = [f"[{known['options']}]"] if known["options"] else []
            lines += [" ".join(["deb", *options, known["url"], known["suite"], *lacking])] if lacking else []
    return {NON_FREE: managed.with_header(dict.fromkeys(lines))} if lines and host["system"]["id"] == "debian" else {}


def stream(branch: int, is_open: bool, host: DriverFacts) -> str:
    """The dnf module stream that keeps NVIDIA's packages on one driver branch. Empty where there are none."""
    has_streams = host["manager"] == "dnf" and versions.within(host["system"]["version"], "<10")
    return f"nvidia-driver:{branch}-{'open' if is_open else 'dkms'}" if has_streams else ""


def pinning_packages(branch: int, host: DriverFacts) -> list[str]:
    """The package that keeps apt on one driver branch.

    It is installed in a separate step before the driver, because apt reads its pins only when it starts.
    """
    if host["manager"] != "apt":
        return []
    name = f"nvidia-driver-pinning-{branch}"
    if host["offered"] is not None and name not in host["offered"]:
        known = (re.fullmatch(r"nvidia-driver-pinning-(\d+)", each) for each in host["offered"])
        listed = ", ".join(sorted(found[1] for found in known if found)) or "none"
        raise values.refuse(f"{ROLE}_branch", branch, f"NVIDIA's repository has {listed}. Name one of those.")
    return changes.missing([name], host)
