"""The types that describe a host's RDMA adapters and software."""

from __future__ import annotations

from typing import TypedDict

from ..provision.model import CheckRequest


class Port(TypedDict):
    number: int
    state: str | None
    physical_state: str | None
    rate_gbps: float | None
    link_layer: str | None
    interface: str | None


class Adapter(TypedDict):
    name: str
    model: str | None
    board_id: str | None
    firmware: str | None
    pci_address: str | None
    numa_node: int | None
    nvswitch: bool  # the adapter manages an NVSwitch, and is not connected to a network
    ports: list[Port]


class Stack(TypedDict):
    name: str  # rdma_core, doca_ofed or mlnx_ofed
    version: str


class Pair(TypedDict):
    """A GPU and the port that is nearest to it."""

    gpu: int | None
    device: str
    port: int
    distance: str | None


class GpuOnBus(TypedDict):
    index: int
    pci_address: str | None


class RdmaInfo(TypedDict):
    """What the module rdma_info returns."""

    devices: list[Adapter]
    without_driver: list[str]
    stack: Stack | None
    pairs: list[Pair]


class RdmaCheck(CheckRequest):
    container: bool
    subnet_manager: bool
