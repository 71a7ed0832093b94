"""The types that describe a host's GPUs, processors and CUDA installation."""

from __future__ import annotations

from typing import Literal, TypedDict

GpuStatus = Literal["ok", "no_gpu", "no_driver", "version_mismatch", "gpu_lost", "timeout", "error"]


class MigDevice(TypedDict):
    index: int | None
    gpu_instance_id: int | None
    compute_instance_id: int | None
    memory_mib: int | None
    profile: str | None
    uuid: str | None
    start: int | None  # the first memory slice of its GPU instance


class MigLayout(TypedDict):
    """The MIG devices that one GPU should have. Without any, its MIG mode should be off."""

    index: int
    uuid: str
    devices: list[MigDevice]


class Mig(TypedDict):
    enabled: bool | None
    devices: list[MigDevice]


class Gpu(TypedDict):
    index: int
    minor: int | None
    uuid: str | None
    name: str | None
    pci_address: str | None
    memory_mib: int | None
    bar1_mib: int | None
    compute_capability: str | None
    numa_node: int | None
    mig: Mig
    lost: bool  # the driver lists the GPU, but cannot reach it


class GpuInfo(TypedDict):
    """What the module gpu_info returns."""

    status: GpuStatus
    problem: str | None
    driver_version: str | None
    nvidia_smi: str | None
    gpus: list[Gpu]
    missing: list[str]  # the PCI addresses of the GPUs that are lost or not listed
    nvlinks: list[NvLink]
    notes: list[str]


class NumaNode(TypedDict):
    id: int
    sockets: list[int]


class Topology(TypedDict):
    """What the module topology_info returns."""

    cpus: int
    sockets: int
    cores_per_socket: int
    threads_per_core: int
    equal_sockets: bool
    hybrid: bool
    memory_mib: int | None
    numa_nodes: list[NumaNode]
    cpu_limit: int | None
    memory_limit_mib: int | None


class PciPlace(TypedDict):
    route: list[str]  # from the host bridge through each PCI bridge to the device; empty if unknown
    numa_node: int | None


class PcieLink(TypedDict):
    generation: int | None
    lanes: int | None
    most_lanes: int | None
    busy: bool


class NvLink(TypedDict):
    gpus: list[int]
    links: int
    gb_per_s: float | None


class Toolkit(TypedDict):
    home: str
    version: str
    runtime_dir: str | None
    driver_dir: str | None
    nvml_dir: str | None


class ToolkitParts(Toolkit):
    nvcc: str | None  # the folder that has bin/nvcc
    lacks: list[str]  # the libraries that a compiler-only toolkit does not have


class Cudnn(TypedDict):
    home: str
    version: str
    include_dir: str | None
    library: str
