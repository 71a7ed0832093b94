"""Tell a host without GPUs from one whose GPUs are out of reach, and say what to do."""

from __future__ import annotations

import re
from collections.abc import Sequence

from .smi import Report

LOST = re.compile(r"unable to determine the device handle|gpu is lost|fallen off the bus|gpu requires reset", re.I)
NO_DRIVER = re.compile(r"couldn't communicate with the nvidia driver|driver not loaded|couldn't find libnvidia", re.I)
NO_DEVICES = re.compile(r"no devices were found", re.I)
LOST_CURE = "Look for Xid and NVRM lines in dmesg, then power-cycle the host; if it recurs, reseat the card."
CURE_BEGINS = re.compile(r" (?=Reboot\.$|Look for Xid |Run nvidia-smi |Install NVIDIA)")


def cause_and_cure(problem: str) -> tuple[str, str]:
    *causes, cure = CURE_BEGINS.split(problem)
    return " ".join(causes), cure


def diagnose(output: str | None, report: Report | None, on_bus: Sequence[str]) -> tuple[str, str | None]:
    """Return a status, and the problem with its cure.

    `output` is all that nvidia-smi printed, or None where it is not installed. `on_bus` holds the
    PCI addresses of the GPUs that it ought to list.
    """
    said = output or ""
    lost = next((line.strip() for line in said.splitlines() if LOST.search(line)), None)
    if "version mismatch" in said.lower():
        return "version_mismatch", (
            "nvidia-smi reports a driver/library version mismatch: the driver was upgraded while the old "
            "kernel module is still loaded. Reboot."
        )
    if lost:
        return "gpu_lost", f"A GPU fell off the bus; nvidia-smi says: {lost}. {LOST_CURE}"
    if report and report.gpus:
        return compare(report, on_bus)
    if not (report or output is None or NO_DRIVER.search(said) or NO_DEVICES.search(said)):
        return "error", f"nvidia-smi gave no usable report: {said.strip()[:300]!r}. Run nvidia-smi -q -x to see why."
    if not on_bus:
        return "no_gpu", None
    if output is None or NO_DRIVER.search(said):
        cause = "nvidia-smi is not installed" if output is None else "the NVIDIA driver is not loaded"
        return "no_driver", (
            f"The PCI bus has an NVIDIA GPU at {', '.join(on_bus)}, but {cause}. "
            "Install NVIDIA's driver for the running kernel, and reboot."
        )
    return "gpu_lost", f"The driver finds no GPU, although the PCI bus has {', '.join(on_bus)}. {LOST_CURE}"


def compare(report: Report, on_bus: Sequence[str]) -> tuple[str, str | None]:
    if len(on_bus) > len(report.gpus):
        listed = {gpu["pci_address"] for gpu in report.gpus}
        absent = ", ".join(address for address in on_bus if address not in listed)
        return "gpu_lost", f"The PCI bus has a GPU at {absent} that nvidia-smi does not list. {LOST_CURE}"
    if (report.attached or 0) > len(report.gpus):
        return "gpu_lost", f"nvidia-smi counts {report.attached} GPUs but describes {len(report.gpus)}. {LOST_CURE}"
    return "ok", None
