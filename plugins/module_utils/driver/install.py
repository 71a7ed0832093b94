"""Plan the install of a driver, and the repository of NVIDIA's that it or its extras come from."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from .. import managed, values
from ..errors import Refusal
from ..provision import modules, repositories, steps
from ..provision.steps import Host, Step
from . import extras
from .choice import Choice
from .request import ROLE, Request

REPOSITORIES = "https://developer.download.nvidia.com/compute/cuda/repos"
ARCHITECTURES = {"x86_64": "x86_64", "aarch64": "sbsa"}
LOW_PRIORITY = "/etc/apt/preferences.d/gpunode-cuda"
PIN = ["# Never in place of an installed package.", "Package: *", "Pin: release l=NVIDIA CUDA", "Pin-Priority: 90"]
PATHS = (LOW_PRIORITY, repositories.NON_FREE, *repositories.paths("cuda").values())


def is_needed(host: Host) -> bool:
    """A driver that only lacks its module for this kernel is mended, not replaced."""
    packaged = any(re.search(r"nvidia.*dkms|kmod-nvidia|linux-modules-nvidia", name) for name in host["installed"])
    return host["gpus"]["status"] != "ok" and not (host["gpus"]["nvidia_smi"] and (host["modules"] or packaged))


def repository(asked: Request, host: Host, system: Mapping[str, Any], for_driver: bool) -> list[Step]:
    ours = repositories.paths("cuda")[host["manager"]] in host["files"]
    if extras.toolkits(host["offered"] or ()) and not (ours or asked.repository):
        return []
    known, architecture = dict(system.get("repository", {})), ARCHITECTURES.get(host["architecture"])
    if "name" in known and architecture:
        known["url"] = f"{REPOSITORIES}/{known['name']}/{architecture}"
    adding = repositories.add("cuda", f"{ROLE}_repository", {**known, **asked.repository}, host)
    if for_driver:
        return [*steps.files({}, host, obsolete=[LOW_PRIORITY]), *adding]
    pinned = adding and not ours and host["manager"] == "apt"
    return [*(steps.files({LOW_PRIORITY: managed.with_header(PIN)}, host) if pinned else []), *adding]


def branch_lock(chosen: Choice, host: Host) -> list[Step]:
    """Apart from the driver, as apt reads its pins only when it starts."""
    if host["manager"] == "dnf":
        stream = f"nvidia-driver:{chosen.branch}-{'open' if chosen.modules == 'open' else 'dkms'}"
        says, cure = f"Enable the stream {stream}", f"Give {ROLE}_branch one from: dnf module list nvidia-driver"
        return steps.command(says, ["dnf", "--assumeyes", "module", "enable", stream], cure, once=True)
    name = f"nvidia-driver-pinning-{chosen.branch}"
    if host["offered"] is not None and name not in host["offered"]:
        known = (re.fullmatch(r"nvidia-driver-pinning-(\d+)", each) for each in host["offered"])
        listed = ", ".join(sorted(found[1] for found in known if found)) or "none"
        raise values.refuse(f"{ROLE}_branch", chosen.branch, f"NVIDIA's repository has {listed}. Name one of those.")
    return steps.packages([name], host)


def plan(chosen: Choice, host: Host) -> list[Step]:
    if host["runfile"]:
        raise Refusal("The driver from a .run file does not work. Remove it with nvidia-uninstall, and run again.")
    return [
        *(repositories.non_free(host) if host["system"]["id"] == "debian" else []),
        *(branch_lock(chosen, host) if chosen.source == "nvidia" else []),
        *modules.tools(host),
        *steps.packages(chosen.packages, host),
    ]


def mend(kernel: str, host: Host) -> list[Step]:
    if not host["dkms"]:
        raise Refusal(
            f"The installed driver has no module for the kernel {kernel}, and DKMS does not know it. "
            "Install that module the way the driver came, or remove the driver, and run again."
        )
    argv, cure = ["dkms", "autoinstall", "-k", kernel], "A driver may be too old for a new kernel: upgrade it."
    return [*modules.tools(host), *steps.command(f"Build the driver's module for {kernel}", argv, cure, long=True)]
