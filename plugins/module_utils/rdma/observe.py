"""Gather facts about the RDMA adapters and the RDMA software of the live host or of a snapshot."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from .. import values
from ..hardware import pci
from ..system import files, process
from . import pairing
from .model import Adapter, GpuOnBus, Port, RdmaInfo, Stack

ROOTS = ("sys/class/infiniband", "sys/bus/pci/devices")
INFINIBAND_CLASSES = ("0x0207", "0x0c06")
# Alternative commands, by the name of the snapshot file that stores the output of the first one that succeeds.
QUESTIONS = {
    "ofed_info.txt": [["ofed_info", "-s"]],
    "libibverbs.txt": [
        ["dpkg-query", "--show", "--showformat=${Version} ${db:Status-Status}", "libibverbs1"],
        ["rpm", "--query", "--queryformat=%{VERSION}", "libibverbs"],
    ],
}


def word(path: Path) -> str | None:
    return files.read_stripped(path) or None


def state(path: Path) -> str | None:
    """'4: ACTIVE' gives active, and '5: LinkUp' link_up."""
    name = files.read_stripped(path).rpartition(":")[2].strip()
    return re.sub(r"(?<=[a-z])(?=[A-Z])| ", "_", name).lower() or None


def interface(device: Path, port: Path) -> str | None:
    """The network interface of a port.

    A RoCE port names it in the attributes of its first GID. An IPoIB interface is listed under the PCI device, and its
    dev_port counts the ports from 0.
    """
    named = word(port / "gid_attrs/ndevs/0")
    own = [
        net.name
        for net in sorted(device.glob("device/net/*"))
        if files.read_stripped(net / "dev_port") == str(int(port.name) - 1) and not (net / "parent").exists()
    ]
    return named or next(iter(own), None)


def describe_port(device: Path, port: Path) -> Port:
    rate = re.match(r"(\d+(?:\.\d+)?) Gb/sec", files.read_stripped(port / "rate"), re.IGNORECASE)
    layer = files.read_stripped(port / "link_layer").lower()
    return {
        "number": int(port.name),
        "state": state(port / "state"),
        "physical_state": state(port / "phys_state"),
        "rate_gbps": (float(rate[1]) if "." in rate[1] else int(rate[1])) if rate else None,
        "link_layer": layer if layer in ("infiniband", "ethernet") else None,
        "interface": interface(device, port),
    }


def describe(device: Path) -> Adapter:
    ports = sorted((port for port in device.glob("ports/*") if port.name.isdigit()), key=lambda port: int(port.name))
    return {
        "name": device.name,
        "model": word(device / "hca_type"),
        "board_id": word(device / "board_id"),
        "firmware": word(device / "fw_ver"),
        "pci_address": pci.address(device / "device"),
        "numa_node": pci.numa_node(device / "device"),
        "nvswitch": pci.manages_nvswitch(device / "device"),
        "ports": [describe_port(device, port) for port in ports],
    }


def without_driver(root: Path, adapters: Sequence[Adapter]) -> list[str]:
    """The RDMA-capable cards that have no RDMA device. A bonded card has one device for all its PCI functions."""
    driven = {device["pci_address"].rpartition(".")[0] for device in adapters if device["pci_address"]}
    found = []
    for card in sorted(root.glob("sys/bus/pci/devices/*")):
        kind, vendor = files.read_stripped(card / "class"), files.read_stripped(card / "vendor")
        capable = kind.startswith(INFINIBAND_CLASSES) or (vendor == pci.MELLANOX and kind.startswith("0x02"))
        if capable and card.name.rpartition(".")[0] not in driven and not pci.is_set_aside(card):
            found.append(card.name)
    return found


def stack(ofed: str, verbs: str) -> Stack | None:
    vendor = re.search(r"(MLNX_OFED_LINUX|OFED-internal)-(\d[\w.-]*)", ofed)
    if vendor:
        return {"name": "mlnx_ofed" if vendor[1] == "MLNX_OFED_LINUX" else "doca_ofed", "version": vendor[2]}
    packaged = re.fullmatch(r"(?:\d+:)?(\d[\d.]*)\S*(?: installed)?", verbs.strip())
    return {"name": "rdma_core", "version": packaged[1].rstrip(".")} if packaged else None


def ask_host(question: str) -> str:
    answers = (process.run(command) for command in QUESTIONS[question])
    return next((answer.stdout for answer in answers if answer.ok), "")


def devices(root: Path = Path("/")) -> list[Adapter]:
    folders = [folder for folder in root.glob("sys/class/infiniband/*") if folder.is_dir()]
    folders.sort(key=lambda folder: re.sub(r"\d+", lambda number: number[0].zfill(8), folder.name))
    return [describe(folder) for folder in folders]


def has_adapter(root: Path = Path("/")) -> bool:
    return bool(devices(root) or without_driver(root, []))


def observe(snapshot: str | None, gpus: Sequence[GpuOnBus]) -> RdmaInfo:
    root = Path(snapshot or "/")
    if snapshot and not any((root / path).is_dir() for path in ROOTS):
        raise values.refuse("snapshot", snapshot, "give a folder that holds sys/class/infiniband.")
    found = devices(root)
    places = {device["name"]: pci.place(root / "sys/class/infiniband" / device["name"] / "device") for device in found}
    located = [(gpu, pci.place(root / f"sys/bus/pci/devices/{gpu.get('pci_address')}")) for gpu in gpus]
    return {
        "devices": found,
        "without_driver": without_driver(root, found),
        "stack": stack(*(files.read_stripped(root / name) if snapshot else ask_host(name) for name in QUESTIONS)),
        "pairs": pairing.pair(located, found, places),
    }
