"""Distinguish a host without GPUs from one with a driver or hardware fault, and give the fix for each fault."""

from __future__ import annotations

import re
from collections.abc import Sequence

from .model import GpuStatus
from .smi import PROCESS_NAME, Report

LOST = re.compile(r"unable to determine the device handle|gpu is lost|fallen off the bus|gpu requires reset", re.I)
NO_DRIVER = re.compile(r"couldn't communicate with the nvidia driver|driver not loaded|couldn't find libnvidia", re.I)
NO_DEVICES = re.compile(r"no devices were found", re.I)
LOST_FIX = "Look for Xid and NVRM lines in dmesg, then power-cycle the host; if it recurs, reseat the card."
FIXES = {
    "version_mismatch": "Reboot.",
    "gpu_lost": LOST_FIX,
    "no_driver": "Install NVIDIA's driver for the running kernel, and reboot.",
    "timeout": "Look for Xid lines in dmesg and reboot; if the host is only slow, raise the time limit.",
    "error": "Run nvidia-smi -q -x to see why.",
}


def problem(status: GpuStatus, cause: str | None) -> str | None:
    return cause and f"{cause} {FIXES[status]}"


def cause_and_fix(status: GpuStatus, text: str) -> tuple[str, str]:
    """Split the text that `problem` has joined. The module gpu_info returns the cause and the fix as one string."""
    return text[: -len(FIXES[status]) - 1], FIXES[status]


def diagnose(output: str | None, report: Report | None, on_bus: Sequence[str]) -> tuple[GpuStatus, str | None]:
    """Return a status, and the cause of the problem if there is one.

    `output` is all that nvidia-smi printed, or None where it is not installed. `on_bus` holds the
    PCI addresses of the GPUs that it ought to list.
    """
    said = PROCESS_NAME.sub("", output or "")
    lost = next((re.sub(r"<[^>]*>", "", line).strip() for line in said.splitlines() if LOST.search(line)), None)
    if "version mismatch" in said.lower():
        return "version_mismatch", (
            "nvidia-smi reports a driver/library version mismatch: the driver was upgraded while the old "
            "kernel module is still loaded."
        )
    named = [f"{gpu['index']} at {gpu['pci_address']}" for gpu in (report.gpus if report else ()) if gpu["lost"]]
    if named:
        return "gpu_lost", f"GPU {' and GPU '.join(named)} fell off the bus; nvidia-smi says: {lost}."
    if lost:
        return "gpu_lost", f"A GPU fell off the bus; nvidia-smi says: {lost}."
    if report and report.gpus:
        return compare(report, on_bus)
    if not (report or output is None or NO_DRIVER.search(said) or NO_DEVICES.search(said)):
        return "error", f"nvidia-smi gave no usable report: {said.strip()[:300]!r}."
    if not on_bus:
        return "no_gpu", None
    if output is None or NO_DRIVER.search(said):
        cause = "nvidia-smi is not installed" if output is None else "the NVIDIA driver is not loaded"
        return "no_driver", f"The PCI bus has an NVIDIA GPU at {', '.join(on_bus)}, but {cause}."
    return "gpu_lost", f"The driver finds no GPU, although the PCI bus has {', '.join(on_bus)}."


def compare(report: Report, on_bus: Sequence[str]) -> tuple[GpuStatus, str | None]:
    if len(on_bus) > len(report.gpus):
        listed = {gpu["pci_address"] for gpu in report.gpus}
        absent = ", ".join(address for address in on_bus if address not in listed)
        return "gpu_lost", f"The PCI bus has a GPU at {absent} that nvidia-smi does not list."
    if (report.attached or 0) > len(report.gpus):
        return "gpu_lost", f"nvidia-smi counts {report.attached} GPUs but describes {len(report.gpus)}."
    return "ok", None
