"""Parse what nvidia-smi prints."""

from __future__ import annotations

import re
from typing import NamedTuple
from xml.etree import ElementTree

from .model import Gpu, Mig

# The placeholders that nvidia-smi prints for an unknown value.
UNKNOWN = re.compile(
    r"\[?(|n/a|none|not supported|unknown error|insufficient permissions|gpu is lost|gpu requires reset)\]?",
    re.IGNORECASE,
)
# Process names are removed before parsing. Users choose them, so they could imitate a fault or break the XML.
PROCESS_NAME = re.compile(r"<process_name>.*?</process_name>", re.DOTALL)


class Report(NamedTuple):
    driver_version: str | None
    attached: int | None
    gpus: list[Gpu]
    platform: str | None  # WSL, a Jetson or a vGPU guest, where a GPU has no device file of its own


def text(element: ElementTree.Element, path: str) -> str | None:
    value = " ".join((element.findtext(path) or "").split())
    return None if UNKNOWN.fullmatch(value) else value


def number(element: ElementTree.Element, path: str) -> int | None:
    match = re.fullmatch(r"([0-9]+)( ?Mi?B)?", text(element, path) or "", re.IGNORECASE)
    return int(match[1]) if match else None


def amount(element: ElementTree.Element, *paths: str) -> int | None:
    """The first of these fields that holds a number, without its unit."""
    found = (re.match(r"\d+", text(element, path) or "") for path in paths)
    return next((int(match[0]) for match in found if match), None)


def pci_address(bus_id: str | None) -> str | None:
    """The address as sysfs spells it: nvidia-smi pads the domain to eight digits."""
    match = re.fullmatch(r"([0-9a-f]+):([0-9a-f]{2}:[0-9a-f]{2}\.[0-7])", (bus_id or "").lower())
    return f"{int(match[1], 16):04x}:{match[2]}" if match else None


def is_lost(gpu: ElementTree.Element) -> bool:
    words = " ".join(gpu.itertext()).lower()
    return "gpu is lost" in words or "gpu requires reset" in words


def parse_mig(gpu: ElementTree.Element) -> Mig:
    mode = (gpu.findtext("mig_mode/current_mig") or "").strip().lower()
    return {
        # N/A is a GPU that cannot do MIG.
        "enabled": {"enabled": True, "disabled": False, "n/a": False}.get(mode),
        "devices": [
            {
                "index": number(device, "index"),
                "gpu_instance_id": number(device, "gpu_instance_id"),
                "compute_instance_id": number(device, "compute_instance_id"),
                "memory_mib": number(device, "fb_memory_usage/total"),
                "profile": None,
                "uuid": None,
                "start": None,
            }
            for device in gpu.findall("mig_devices/mig_device")
        ],
    }


def document(output: str) -> ElementTree.Element:
    """The root element of `nvidia-smi -q -x`. Raises ValueError if the report is incomplete or malformed."""
    start, end = output.find("<nvidia_smi_log"), output.rfind("</nvidia_smi_log>")
    if start < 0:
        raise ValueError("it holds no nvidia_smi_log element")
    if end < 0:
        raise ValueError("it is truncated: the closing nvidia_smi_log tag is missing")
    try:
        # Starting at the root element leaves the DTD, and any entity it declares, unread.
        return ElementTree.fromstring(PROCESS_NAME.sub("", output[start:end]) + "</nvidia_smi_log>")
    except ElementTree.ParseError as error:
        raise ValueError(f"its XML is damaged ({error})") from error


def platform(root: ElementTree.Element) -> str | None:
    if text(root, "gpu/driver_model/current_dm") in ("WDDM", "MCDM"):
        return "WSL"
    if re.search(r"nvgpu|tegra|orin|thor", text(root, "gpu/product_name") or "", re.IGNORECASE):
        return "a Jetson"
    is_virtual = (text(root, "gpu/gpu_virtualization_mode/virtualization_mode") or "").lower() == "vgpu"
    return "a vGPU guest" if is_virtual else None


def parse_report(output: str) -> Report:
    """Read `nvidia-smi -q -x`."""
    root = document(output)
    gpus: list[Gpu] = [
        {
            "index": index,
            "minor": number(gpu, "minor_number"),
            "uuid": text(gpu, "uuid"),
            "name": text(gpu, "product_name"),
            "pci_address": pci_address(text(gpu, "pci/pci_bus_id")),
            "memory_mib": number(gpu, "fb_memory_usage/total"),
            "bar1_mib": number(gpu, "bar1_memory_usage/total"),
            "compute_capability": None,
            "numa_node": None,
            "mig": parse_mig(gpu),
            "lost": is_lost(gpu),
        }
        for index, gpu in enumerate(root.findall("gpu"))
    ]
    return Report(text(root, "driver_version"), number(root, "attached_gpus"), gpus, platform(root))


def parse_capabilities(output: str) -> dict[str, str]:
    """Read `--query-gpu=uuid,compute_cap --format=csv` into capabilities by UUID."""
    return dict(re.findall(r'(GPU-[0-9a-fA-F-]+)"?\s*[,;\t]\s*"?([0-9]+\.[0-9]+)', output))


def parse_mig_listing(output: str) -> dict[tuple[str | None, int | None], tuple[str, str]]:
    """Read `nvidia-smi -L` into profile and UUID by (GPU UUID, MIG device index)."""
    devices: dict[tuple[str | None, int | None], tuple[str, str]] = {}
    parent = ""
    for line in output.splitlines():
        gpu = re.match(r"GPU \d+: .*\(UUID: (\S+)\)", line)
        mig = re.match(r"\s*MIG (\S+)\s+Device\s+(\d+): \(UUID: (\S+)\)", line)
        if gpu:
            parent = gpu[1]
        elif mig:
            devices[parent, int(mig[2])] = (mig[1], mig[3])
    return devices


def parse_placements(output: str) -> dict[tuple[int, int | None], int]:
    """Read `nvidia-smi mig -lgi` into the first memory slice by (GPU index, GPU instance id)."""
    rows = re.findall(r"^\|\s*(\d+)\s+MIG \S+\s+\d+\s+(\d+)\s+(\d+):\d+", output, re.MULTILINE)
    return {(int(index), int(instance)): int(start) for index, instance, start in rows}
