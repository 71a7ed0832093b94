"""The facts that the roles for the driver, RDMA and GPUDirect have in common."""

from __future__ import annotations

from typing import TypedDict

from ..system.model import FileState, Kernel, PackageSource, SecureBoot


class Distribution(TypedDict):
    id: str  # "rhel" stands for all of Enterprise Linux
    version: str
    codename: str


class UnitState(TypedDict):
    active: bool
    enabled: bool


class SystemFacts(TypedDict):
    system: Distribution
    architecture: str
    manager: str  # apt or dnf
    container: bool
    systemd: bool
    jobs: bool  # Slurm jobs are running
    boot: str  # the kernel's boot id, which changes at every reboot
    kernel: str
    kernels: list[Kernel]
    secure_boot: SecureBoot | None
    installed: dict[str, str]
    # The available versions of each package. None until this run has updated the package lists.
    offered: dict[str, list[str]] | None
    sources: list[PackageSource]
    files: dict[str, FileState]
    folders: dict[str, str]
    units: dict[str, UnitState]  # only those that exist


class Repository(TypedDict):
    """A package repository to add."""

    url: str
    path: str
    content: str
    keyring: str
    key: str
    fingerprint: str
    variable: str  # the variable with which the user can choose another repository


class CheckRequest(TypedDict):
    """The inputs that all hardware checks share. A check runs again when its fingerprint changes."""

    fingerprint: str
    force: bool
    warnings: list[str]
