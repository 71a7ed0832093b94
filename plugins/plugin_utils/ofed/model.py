"""The types of the role ofed's table of systems, and of its plan."""

from __future__ import annotations

from typing import TypedDict

from ...module_utils.build.model import Recipe
from ...module_utils.provision.model import Repository
from ...module_utils.rdma.model import RdmaCheck
from ...module_utils.system.model import SystemChanges
from ..provision.model import HardwarePlan, Reboot


class System(TypedDict, total=False):
    """An entry of the table in the role's vars/main.yml."""

    user_space: list[str]
    host: list[str]
    installer: list[str]
    iso: list[str]
    doca: str


class Address(TypedDict):
    """An entry of ofed_ipoib, with the address that it was given."""

    asked: str  # the interface's name, or a description of the entry if no interface is left for it
    interface: str | None  # None while the host has no such interface
    address: str
    mtu: int | None


class InstallerRun(TypedDict):
    version: str
    unpacking: Recipe
    command: list[str]


class Software(TypedDict, total=False):
    """What the chosen RDMA stack still needs, in the order of installing."""

    repository_tools: list[str]
    repository: Repository | None
    build_tools: list[str]
    distribution_packages: list[str]
    doca_packages: list[str]
    installer: InstallerRun
    removals: list[str]


class Ipoib(TypedDict):
    outdated_units: list[str]
    settings: SystemChanges
    units: list[str]
    lost_interfaces: list[str]  # the interfaces that have lost their address while their unit is active


class OfedPlan(HardwarePlan):
    """The fields are in the order in which the role's tasks use them."""

    settings: SystemChanges
    software: Software
    update_firmware: bool
    subnet_manager_packages: list[str]
    restart_command: list[str]
    reboot: Reboot
    modules: list[str]
    subnet_manager: str  # its unit, if that must be enabled or started
    has_infiniband: bool
    ipoib: Ipoib
    proof: RdmaCheck
