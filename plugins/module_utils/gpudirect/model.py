"""The facts that the role gpudirect plans from, and the names of its files."""

from __future__ import annotations

from typing import TypedDict

from ..provision.model import CheckRequest, SystemFacts
from ..rdma.model import Pair, RdmaInfo

UNIT = "gpunode-gpudirect.service"
UNIT_PATH = f"/etc/systemd/system/{UNIT}"
NEAREST_ADAPTERS = "/usr/local/bin/gpunode-nearest-adapters"
GDRCOPY, GDRCOPY_MODULE = "gdrcopy", "gdrdrv"


class GpuAbilities(TypedDict):
    index: int
    uuid: str | None
    name: str | None
    pci_address: str | None
    bar1_mib: int | None
    # These two are None if the GPU could not be queried.
    rdma: bool | None
    dmabuf: bool | None


class Peermem(TypedDict):
    for_this_stack: bool  # nvidia-peermem was built against the installed RDMA stack


class GdrCopy(TypedDict):
    library: str | None
    version: str | None  # None unless this role built the library
    module: bool  # gdrdrv is installed for the running kernel
    dkms: list[str]  # the versions of gdrdrv that are registered with DKMS
    driver_sources: bool


class GpuDirectFacts(SystemFacts, RdmaInfo):
    prefix: str
    gpus: list[GpuAbilities]
    gpu_problem: str | None
    open_modules: bool
    verbs_dmabuf: bool
    peer_memory_interface: bool
    peermem: Peermem | None
    dkms: list[str]
    loaded: list[str]
    first_generation: list[str]  # the parameters of ib_core that only the original GPUDirect had
    virtual: bool
    redirecting: list[str]  # the switch ports on which ACS sends peer traffic through the CPU
    translated: list[str]  # the devices whose addresses the IOMMU translates
    gdrcopy: GdrCopy


class Transfer(Pair):
    uuid: str
    state: str | None


class GdrCopyTrial(TypedDict):
    library: str
    uuid: str


class Trials(TypedDict):
    """The test transfers that the check will run."""

    method: str | None
    reason: str
    transfers: list[Transfer]
    findings: list[str]
    gdrcopy: GdrCopyTrial | None


class GpuDirectCheck(Trials, CheckRequest):
    pass
