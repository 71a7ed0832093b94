"""Gather facts about the GPUs of the live host or of a snapshot."""

from __future__ import annotations

import glob
import os
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path

from .. import values
from ..system import files, host, process
from . import diagnosis, links, pci, smi
from .model import Gpu, GpuInfo, GpuStatus
from .snapshot import check_sizes

# Where container runtimes and WSL put the driver's tools.
EXTRA_PATH = "/usr/local/nvidia/bin:/usr/lib/wsl/lib"
# PCI device ids rise with each generation. The open kernel modules and drivers after 580 start with Turing.
FIRST_TURING = 0x1E00
# The arguments of each call of nvidia-smi, by the name of the snapshot file that stores its output.
QUESTIONS = {
    "nvidia-smi.xml": ["-q", "-x"],
    "compute-capability.csv": ["--query-gpu=uuid,compute_cap", "--format=csv,noheader"],
    "list.txt": ["-L"],
    "gpu-instances.txt": ["mig", "-lgi"],
    "topology.txt": ["topo", "-m"],
    "nvlink.txt": ["nvlink", "--status"],
}


def find_nvidia_smi() -> str | None:
    return shutil.which("nvidia-smi", path=f"{os.environ.get('PATH', '')}:{process.SYSTEM_PATH}:{EXTRA_PATH}")


def state() -> list[object]:
    """A summary of the driver and its device files, for the fingerprint of a check. It does not run nvidia-smi."""
    return [files.read("/proc/driver/nvidia/version"), sorted(glob.glob("/dev/nvidia[0-9]*"))]


def gpus_on_bus(root: Path) -> list[str]:
    """The PCI addresses of NVIDIA's display controllers, except those reserved for passthrough to a virtual machine."""
    return [
        device.name
        for device in sorted(root.glob("sys/bus/pci/devices/*"))
        if files.read_stripped(device / "vendor") == pci.NVIDIA
        and files.read_stripped(device / "class").startswith("0x03")
        and not pci.is_set_aside(device)
    ]


def unsupported(root: Path, on_bus: list[str], listed: list[Gpu]) -> list[str]:
    """The cards older than Turing that the driver has not bound, on a host where it runs only newer cards."""

    def is_old(address: str | None) -> bool:
        return int(files.read_stripped(root / f"sys/bus/pci/devices/{address}/device") or "0xffff", 16) < FIRST_TURING

    if not listed or any(is_old(gpu["pci_address"]) for gpu in listed):
        return []
    drivers = {address: (root / f"sys/bus/pci/devices/{address}/driver").resolve().name for address in on_bus}
    return [address for address in on_bus if is_old(address) and drivers[address] != "nvidia"]


def add_details(gpus: list[Gpu], ask: Callable[[str], str | None], root: Path) -> None:
    has_mig = any(gpu["mig"]["devices"] for gpu in gpus)
    capabilities = smi.parse_capabilities(ask("compute-capability.csv") or "") if gpus else {}
    slices = smi.parse_mig_listing(ask("list.txt") or "") if has_mig else {}
    placements = smi.parse_placements(ask("gpu-instances.txt") or "") if has_mig else {}
    for gpu in gpus:
        gpu["numa_node"] = pci.numa_node(root / f"sys/bus/pci/devices/{gpu['pci_address']}")
        gpu["compute_capability"] = capabilities.get(gpu["uuid"] or "")
        for device in gpu["mig"]["devices"]:
            device["profile"], device["uuid"] = slices.get((gpu["uuid"], device["index"]), (None, None))
            device["start"] = placements.get((gpu["index"], device["gpu_instance_id"]))


def none_found(status: GpuStatus, cause: str | None) -> GpuInfo:
    problem = diagnosis.problem(status, cause)
    return GpuInfo(
        status=status, problem=problem, driver_version=None, nvidia_smi=None, gpus=[], missing=[], nvlinks=[], notes=[]
    )


def describe(ask: Callable[[str], str | None], root: Path, on_bus: list[str]) -> GpuInfo:
    """`ask` returns nvidia-smi's output for a key of QUESTIONS, from the live host or from a snapshot."""
    output = ask("nvidia-smi.xml")
    try:
        report = smi.parse_report(output or "")
    except ValueError:
        return none_found(*diagnosis.diagnose(output, None, on_bus))
    gpus, too_old = report.gpus, unsupported(root, on_bus, report.gpus)
    expected = [address for address in on_bus if address not in too_old]
    found = none_found(*diagnosis.diagnose(output, report, expected))
    add_details(gpus, ask, root)
    lost = [gpu["pci_address"] or "" for gpu in gpus if gpu["lost"]]
    unlisted = sorted(set(expected) - {gpu["pci_address"] for gpu in gpus}) if len(expected) > len(gpus) else []
    notes = [f"This driver does not support the older card at {address}, so it is not used." for address in too_old]
    if not found["problem"] and any(gpu["minor"] is None for gpu in gpus) and report.platform:
        notes.append(f"This host is {report.platform}, where a GPU has no device file that Slurm could assign.")
    return {
        **found,
        "driver_version": report.driver_version,
        "gpus": gpus,
        "missing": [*lost, *unlisted],
        "nvlinks": links.nvlinks(ask("topology.txt") or "", "") if len(gpus) > 2 else [],
        "notes": notes,
    }


def ask_live(seconds: int, question: str) -> str | None:
    program = find_nvidia_smi()
    if program is None:
        return None
    answer = process.run([program, *QUESTIONS[question]], seconds)
    if answer.status is None:
        raise TimeoutError(f"nvidia-smi gave no answer within {seconds} s")
    return answer.text


def observe_live(seconds: int) -> GpuInfo:
    try:
        # A container sees all of its host's PCI devices, whichever GPUs it was given.
        found = describe(partial(ask_live, seconds), Path("/"), [] if host.in_container() else gpus_on_bus(Path("/")))
    except TimeoutError:
        found = none_found("timeout", f"nvidia-smi hangs: no answer within {seconds} s.")
    return {**found, "nvidia_smi": find_nvidia_smi()}


def observe_snapshot(snapshot: str) -> GpuInfo:
    root = Path(snapshot)
    check_sizes(root)
    present = {path.name.lower(): path for path in root.iterdir()} if root.is_dir() else {}
    if "nvidia-smi.xml" not in present and not (root / "sys/bus/pci/devices").is_dir():
        raise values.refuse("snapshot", snapshot, "give a folder that holds nvidia-smi.xml, from nvidia-smi -q -x.")

    def ask(question: str) -> str | None:
        return files.decode(present[question].read_bytes()) if question in present else None

    found = describe(ask, root, gpus_on_bus(root))
    if found["status"] == "error":
        try:
            smi.parse_report(ask("nvidia-smi.xml") or "")
        except ValueError as error:
            fix = f"its nvidia-smi.xml cannot be read, because {error}. Capture it again with nvidia-smi -q -x."
            raise values.refuse("snapshot", snapshot, fix) from error
    return found


def observe(snapshot: str | None, timeout: object) -> GpuInfo:
    seconds = values.count("timeout", timeout, 1)
    return observe_snapshot(snapshot) if snapshot else observe_live(seconds)
