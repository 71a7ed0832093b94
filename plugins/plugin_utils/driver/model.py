"""The types of the driver's table of systems, and of its plans."""

from __future__ import annotations

from typing import TypedDict

from ...module_utils.driver.model import DriverCheck
from ...module_utils.provision.model import Repository
from ...module_utils.system.model import SystemChanges
from ..provision.model import HardwarePlan, Reboot


class Source(TypedDict, total=False):
    branch: int  # the default; absent if this release of the system has no such source
    one_branch: bool  # the source has only its default branch
    oldest_branch: int
    nvswitch: list[str]  # the kinds of NVSwitch that the source has the software for
    open: list[str]
    proprietary: list[str]


class System(TypedDict, total=False):
    """An entry of the table in the role's vars/main.yml."""

    repository: dict[str, str]
    distribution: Source
    nvidia: Source


class DriverPlan(HardwarePlan):
    """The fields are in the order in which the role's tasks use them."""

    settings: SystemChanges
    repository_tools: list[str]
    repository: Repository | None
    stream: str  # dnf's module stream of the branch
    branch_packages: list[str]
    build_tools: list[str]
    driver_packages: list[str]
    builds_module: bool
    kernel: str
    fabric_packages: list[str]
    extra_packages: list[str]
    hold_tools: list[str]
    holds: list[str]
    initramfs_tool: str  # empty if the initramfs is up to date
    reboot: Reboot
    modules: list[str]
    services: list[str]
    driver_coming: bool  # no driver works yet, so the roles that follow cannot see the GPUs
    toolkit_coming: bool  # a CUDA toolkit is requested and not yet installed
    proof: DriverCheck


class UpgradePlan(TypedDict):
    has_gpus: bool
    interrupts: bool  # the node must be drained first
    wait_minutes: int
    held: list[str]
    stream: str
    branch_packages: list[str]
    packages: list[str]
    changes: list[str]
