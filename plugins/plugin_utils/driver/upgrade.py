"""Plan the upgrade of a packaged driver, together with its fabric manager.

The plan follows from the installed packages alone, so the next run finishes an upgrade that was interrupted.
"""

from __future__ import annotations

import re

from ...module_utils import values, versions
from ...module_utils.driver.model import DriverFacts
from ...module_utils.errors import Refusal
from ..provision import changes
from . import choice, fabric, request, sources
from .model import UpgradePlan
from .request import ROLE

DRIVER_VERSION = re.compile(r"\d{3}\.\d+(\.\d+)?")
# A version is a candidate only if all these packages are available in it. Others, such as nvidia-settings, may lag.
ESSENTIAL = re.compile(r"nvidia.*dkms.*|kmod-nvidia.*|nvidia-(smi|utils-.*|driver-cuda)")
# Ubuntu's metapackages for prebuilt modules, which follow each new kernel and have no kernel version in their name.
PREBUILT = re.compile(r"linux-modules-nvidia-\d{3}(?!.*\d\.\d+\.\d).*")
# The kernel's own metapackages, such as linux-image-generic-hwe-24.04.
KERNEL = re.compile(r"linux-image-(?!unsigned)[a-z][\w.-]*")
BRANCH_IN_NAME = re.compile(r"(?<=-)\d{3}(?=-|$)")


def installed_parts(host: DriverFacts) -> dict[str, str]:
    """The driver's packages, with the driver's version that each has."""
    found = {name: versions.upstream(version) for name, version in host["installed"].items()}
    is_excluded = re.compile(r"pinning|nvidia-fabric|firmware|\d{3}\.\d+").search
    return {
        name: version for name, version in found.items() if DRIVER_VERSION.fullmatch(version) and not is_excluded(name)
    }


def kernel_followers(host: DriverFacts) -> list[str]:
    """The metapackages that must be held and upgraded together with a driver whose modules are prebuilt.

    A new kernel's module needs the newest driver. With only the driver held, apt would install the kernel without it.
    """
    prebuilt = [] if host["dkms"] else list(filter(PREBUILT.fullmatch, host["installed"]))
    return [*prebuilt, *filter(KERNEL.fullmatch, host["installed"])] if prebuilt else []


def offers(name: str, branch: int, host: DriverFacts) -> dict[str, str]:
    """The available replacements for an installed package on the given branch, by driver version."""
    renamed = BRANCH_IN_NAME.sub(str(branch), name)
    listed = sorted((host["offered"] or {}).get(renamed, []), key=versions.order)
    return {versions.upstream(version): changes.exact(renamed, version, host) for version in listed}


def newest(essential: list[str], branch: int, host: DriverFacts) -> str | None:
    common = set.intersection(*(set(offers(name, branch, host)) for name in essential))
    fitting = [version for version in common if versions.within(version, str(branch))]
    complete = [version for version in fitting if not host["nvswitch"] or fabric.on_offer(version, host)]
    return max(complete, key=versions.order, default=None)


def packages(parts: dict[str, str], target: str, host: DriverFacts) -> list[str]:
    branch = versions.numbers(target)[0]
    names = [offers(name, branch, host).get(target) for name, version in sorted(parts.items()) if version != target]
    if any(names):
        prebuilt = [name for name in host["installed"] if PREBUILT.fullmatch(name)]
        for name in (*prebuilt, *kernel_followers(host)):
            names.append([BRANCH_IN_NAME.sub(str(branch), name), *offers(name, branch, host).values()][-1])
    names += [fabric.on_offer(target, host)] if fabric.lacks_manager(target, host) else []
    return list(dict.fromkeys(filter(None, names)))


def choose_version(asked: request.Request, parts: dict[str, str], host: DriverFacts) -> tuple[str, str]:
    """Return the oldest version among the driver's essential packages, and the version to upgrade them all to."""
    essential = list(filter(ESSENTIAL.fullmatch, parts))
    if host["runfile"] or not essential:
        raise Refusal(
            "This host has no NVIDIA driver from packages, so there is none to upgrade. Remove a driver that came from "
            f"a .run file with nvidia-uninstall. Then run site.yml with {ROLE}_install=true."
        )
    present = sorted((parts[name] for name in essential), key=versions.order)
    own_branch = versions.numbers(present[-1])[0]
    branch = asked.branch or own_branch
    obstacle = choice.why_unsupported(branch, host["cards"]) if branch != own_branch else None
    target = newest(essential, branch, host)
    if branch != own_branch and (obstacle or not target):
        with_fabric = " with its fabric manager" * bool(host["nvswitch"])
        cause = obstacle or f"the repositories do not have {', '.join(essential)} of that branch{with_fabric}"
        raise values.refuse(f"{ROLE}_branch", branch, f"{cause}. Name another, or unset it to stay on {own_branch}.")
    candidates = [*([target] if target else []), *([present[-1]] if branch == own_branch else [])]
    return present[0], max(candidates, key=versions.order)


def plan(variables: values.Variables, host: DriverFacts) -> UpgradePlan:
    asked, parts = request.read(variables), installed_parts(host)
    minutes = values.count(f"{ROLE}_upgrade_wait", variables.get("upgrade_wait"), 1)
    planned = UpgradePlan(
        has_gpus=bool(host["cards"] or parts) and not host["container"],
        interrupts=False,
        wait_minutes=minutes,
        held=[],
        stream="",
        branch_packages=[],
        packages=[],
        changes=["This host has no NVIDIA GPU of its own, so it is left as it is"],
    )
    if not planned["has_gpus"]:
        return planned
    current, target = choose_version(asked, parts, host)
    branch, names = versions.numbers(target)[0], packages(parts, target, host)
    if not names and host["gpus"]["status"] != "version_mismatch":
        return {**planned, "changes": [f"Driver {target} is the newest of branch {branch} that this host can have"]}
    if branch != versions.numbers(current)[0]:
        is_pinned = any(name.startswith("nvidia-driver-pinning") for name in host["installed"])
        planned["branch_packages"] = sources.pinning_packages(branch, host) if is_pinned else []
        planned["stream"] = sources.stream(branch, any("open" in name for name in parts), host)
    followers = {*parts, *kernel_followers(host)}
    drained: DriverFacts = {**host, "jobs": False}
    reboot = changes.reboot(f"driver {target} must be loaded", variables, drained)
    return {
        **planned,
        "interrupts": True,
        "held": [name for name in host["held"] if names and (name in followers or name.startswith("nvidia-f"))],
        "packages": names,
        "changes": [
            "Drain the node, and wait until its running jobs have ended. Waiting jobs stay in the queue",
            *([f"Upgrade the driver from {current} to {target}: {', '.join(names)}"] if names else []),
            *changes.describe_reboot(reboot),
            "Check that a CUDA kernel runs, and resume the node",
        ],
    }
