"""Plan the CUDA toolkit, cuDNN, NCCL and the Container Toolkit, for the CUDA that the driver can run."""

from __future__ import annotations

import re
from collections.abc import Iterable

from ...module_utils import values, versions
from ...module_utils.driver.model import DriverFacts
from ...module_utils.hardware.toolkit import OLD_GPUS_CUDNN
from ..provision import changes
from . import choice
from .request import ROLE, Request

# The CUDA version that was released with each driver branch. Programs from a later CUDA of the same major version
# also run, but the driver cannot compile their PTX.
CUDA_OF_BRANCH = {450: (11, 0), 525: (12, 0), 535: (12, 2), 550: (12, 4), 570: (12, 8), 575: (12, 9), 580: (13, 0)}
NCCL = {"apt": ("libnccl2", "libnccl-dev"), "dnf": ("libnccl", "libnccl-devel")}


def newest_cuda(branch: int | None, host: DriverFacts) -> tuple[int, int]:
    """The newest CUDA version to choose. If no driver is installed, as in a container image, branch 580 is assumed."""
    known = max((each for each in CUDA_OF_BRANCH if each <= (branch or 580)), default=450)
    return min(CUDA_OF_BRANCH[known], (12, 9)) if choice.before_turing(host["cards"]) else CUDA_OF_BRANCH[known]


def toolkits(names: Iterable[str]) -> list[tuple[int, ...]]:
    found = (re.fullmatch(r"cuda-toolkit-(\d+)-(\d+)", name) for name in names)
    return sorted((int(match[1]), int(match[2])) for match in found if match)


def toolkit(asked: Request, host: DriverFacts, limit: tuple[int, int], strict: bool) -> list[str]:
    wanted = versions.numbers(asked.toolkit) if isinstance(asked.toolkit, str) else ()
    present = [*toolkits(host["installed"]), *([versions.numbers(host["toolkit"])] if host["toolkit"] else [])]
    if not asked.toolkit or any(version[: len(wanted)] == wanted for version in present):
        return []
    if strict and wanted[:1] > limit[:1]:
        fix = f"this host's driver and GPUs run CUDA {limit[0]} at most. Request that version."
        raise values.refuse(f"{ROLE}_cuda_toolkit", asked.toolkit, fix)
    if host["offered"] is None:
        return ["the CUDA toolkit"]
    offered = toolkits(host["offered"])
    fitting = [version for version in offered if version[: len(wanted) or 1] == (wanted or limit[:1])]
    if not fitting:
        listed = ", ".join(".".join(map(str, version)) for version in offered) or "none"
        fix = f"the repositories have no such toolkit for CUDA {(wanted or limit)[0]}; they have {listed}. Name one."
        raise values.refuse(f"{ROLE}_cuda_toolkit", asked.toolkit, fix)
    best = max((version for version in fitting if version <= limit), default=fitting[0])
    return [f"cuda-toolkit-{best[0]}-{best[1]}"]


def nccl(major: int, host: DriverFacts) -> list[str]:
    """NCCL is installed by exact version, because the builds for all CUDA versions share one package name."""
    names = NCCL[host["manager"]]
    if names[1] in host["installed"]:
        return []
    if host["offered"] is None:
        return list(names)
    fitting = [version for version in host["offered"].get(names[1], []) if f"+cuda{major}." in version]
    if not fitting:
        raise values.refuse(f"{ROLE}_nccl", True, f"the repositories have none for CUDA {major}. Unset it.")
    version = host["installed"].get(names[0]) or max(fitting, key=versions.order)
    return [changes.exact(name, version, host) for name in names]


def cudnn(major: int, host: DriverFacts) -> list[str]:
    parts = ("", "headers-", "dev-" if host["manager"] == "apt" else "devel-")
    *needed, main = (f"libcudnn9-{part}cuda-{major}" for part in parts)
    if not choice.before_turing(host["cards"]) or versions.within(host["installed"].get(main, "99"), OLD_GPUS_CUDNN):
        return [main]
    if host["offered"] is None:
        return [f"{main} before 9.11"]
    fitting = [version for version in host["offered"].get(main, []) if versions.within(version, OLD_GPUS_CUDNN)]
    if not fitting:
        fix = "this host's GPUs need a cuDNN before 9.11, and the repositories have none. Unset it."
        raise values.refuse(f"{ROLE}_cudnn", True, fix)
    version = max(fitting, key=versions.order)
    return [changes.exact(name, version, host) for name in (*needed, main) if version in host["offered"].get(name, [])]


def to_hold(asked: Request, host: DriverFacts) -> list[str]:
    """The packages to hold. An upgrade could bring NCCL for another CUDA, or a cuDNN that drops these GPUs."""
    prefixes = ("libnccl",) * asked.nccl + ("libcudnn9",) * (asked.cudnn and choice.before_turing(host["cards"]))
    return [name for name in host["installed"] if name.startswith(prefixes)]


def packages(asked: Request, host: DriverFacts, branch: int | None) -> list[str]:
    limit = newest_cuda(branch, host)
    named = asked.toolkit if isinstance(asked.toolkit, str) else host["toolkit"]
    major = (versions.numbers(named) or max(toolkits(host["installed"]), default=limit))[0]
    names = [
        *toolkit(asked, host, limit, strict=branch is not None and branch <= max(CUDA_OF_BRANCH)),
        *(cudnn(major, host) if asked.cudnn else []),
        *(nccl(major, host) if asked.nccl else []),
        *(["nvidia-container-toolkit"] if asked.container_toolkit else []),
    ]
    return changes.missing(names, host)
