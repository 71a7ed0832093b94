"""Copy the files that the `_info` modules read about the hardware. Only the listed sysfs attributes are copied."""

from __future__ import annotations

import os
from pathlib import Path

from ..hardware import gpus, pci
from ..rdma import observe as rdma
from ..system import files, host

ATTRIBUTES = (
    "sys/devices/system/cpu/online",
    *(f"sys/devices/system/cpu/cpu[0-9]*/topology/{name}" for name in ("thread_siblings_list", "physical_package_id")),
    *(f"sys/devices/system/node/node[0-9]*/{name}" for name in ("cpulist", "meminfo")),
    "sys/devices/cpu_atom/cpus",
    *(
        f"sys/fs/cgroup/{name}"
        for name in ("cpuset.cpus.effective", "cpuset/cpuset.cpus", "cpu.max", "cpu/cpu.cfs_*_us")
    ),
    *(f"sys/fs/cgroup/{name}" for name in ("memory.max", "memory/memory.limit_in_bytes")),
    *(f"sys/class/infiniband/*/{name}" for name in ("hca_type", "board_id", "fw_ver")),
    *(
        f"sys/class/infiniband/*/ports/*/{name}"
        for name in ("state", "phys_state", "rate", "link_layer", "gid_attrs/ndevs/0")
    ),
    "proc/meminfo",
)
CARD_ATTRIBUTES = ("vendor", "device", "class", "numa_node", "net/*/dev_port")
VENDORS = (pci.NVIDIA, pci.MELLANOX)


def attributes(folder: Path, patterns: tuple[str, ...], place: str = "") -> dict[str, str]:
    found = {path: files.read(path) for pattern in patterns for path in sorted(folder.glob(pattern))}
    return {f"{place}{path.relative_to(folder)}": text for path, text in found.items() if text is not None}


def copy(root: Path, seconds: int) -> tuple[dict[str, str], dict[str, str]]:
    """Return the contents of the files and the targets of the symlinks, by path. All paths are relative to `root`."""
    texts, links = attributes(root, ATTRIBUTES), {}
    adapters = {link: link.resolve() for link in root.glob("sys/class/infiniband/*/device") if pci.address(link)}
    # A container sees all of its host's PCI devices, whichever GPUs it was given.
    given = [gpu["pci_address"] for gpu in gpus.observe_live(seconds)["gpus"]] if host.in_container() else None
    cards = {
        link: link.resolve()
        for link in sorted(root.glob("sys/bus/pci/devices/*"))
        if (files.read_stripped(link / "vendor") in VENDORS or link.resolve() in adapters.values())
        and not pci.is_set_aside(link)
        and (given is None or link.name in given or link.resolve() in adapters.values())
    }
    for link, card in {**cards, **adapters}.items():
        place = "/".join(["sys/devices", *(pci.place(card)["route"] or [card.name])])
        links[os.path.relpath(link, root)] = place
        texts.update(attributes(card, CARD_ATTRIBUTES, f"{place}/"))
        # Store only the NVSwitch marker, because the real vpd file also holds serial numbers.
        texts.update({f"{place}/vpd": "SMDL=SW_MNG\n"} if pci.manages_nvswitch(card) else {})
    answers = {name: gpus.ask_live(seconds, name) for name in gpus.QUESTIONS}
    answers.update({name: rdma.ask_host(name) for name in rdma.QUESTIONS})
    return {**texts, **{name: text for name, text in answers.items() if text}}, links
