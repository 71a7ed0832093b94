"""The description of a host that the roles plan from. It comes from the live host or from a snapshot."""

from __future__ import annotations

from typing import TypedDict

from ..access.model import AccessFacts
from ..backup.timer import BackupFacts
from ..command.install import CommandFacts
from ..driver.model import DriverFacts
from ..gpudirect.model import GpuDirectFacts
from ..hardware.model import GpuInfo, Topology
from ..munge.model import MungeFacts
from ..ofed.model import OfedFacts
from ..slurm.model import SlurmFacts
from ..system.model import ServiceFacts


class HostFacts(TypedDict, total=False):
    """Only the parts that were asked for are present."""

    live: bool  # False for a snapshot
    gpus: GpuInfo
    topology: Topology
    munge: MungeFacts
    slurm: SlurmFacts
    slurm_check: dict[str, object]  # the result of Slurm's checks, by the fingerprint for which it holds
    gpunode_command: CommandFacts
    gpu_monitor: ServiceFacts
    login_limits: ServiceFacts
    backup: BackupFacts
    settings: dict[str, list[str]]  # the names of the variables that the last run set, by role
    gpu_access: AccessFacts
    hardware: dict[str, str | None]  # for each hardware role, why it is skipped on this host
    nvidia_driver: DriverFacts
    ofed: OfedFacts
    gpudirect: GpuDirectFacts
    passed: dict[str, dict[str, list[str]]]  # the record of each hardware role's last check
