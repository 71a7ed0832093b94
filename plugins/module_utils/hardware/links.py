"""Parse the PCIe links and NVLinks that nvidia-smi reports, and compute their nominal bandwidth."""

from __future__ import annotations

import re

from . import smi
from .model import NvLink, PcieLink

# GB/s of one lane in one direction, after encoding overhead, by PCIe generation.
LANE = {1: 0.25, 2: 0.5, 3: 0.985, 4: 1.969, 5: 3.938, 6: 7.563}
BUSY_PERCENT = 10


def pcie_rate(generation: int | None, lanes: int | None) -> float | None:
    return round(LANE[generation] * lanes, 1) if generation and generation in LANE and lanes else None


def pcie(report: str) -> list[PcieLink]:
    """The link of each GPU. It has the highest possible generation, because an idle card drops to a lower one."""
    found = []
    for gpu in smi.document(report).findall("gpu"):
        tags = (".//max_link_gen", ".//current_link_width", ".//max_link_width", "utilization/gpu_util")
        generation, lanes, most_lanes, load = (smi.amount(gpu, tag) for tag in tags)
        computing = any("C" in (kind.text or "") for kind in gpu.findall("processes/process_info/type"))
        busy = computing or (load or 0) >= BUSY_PERCENT
        found.append(PcieLink(generation=generation, lanes=lanes, most_lanes=most_lanes, busy=busy))
    return found


def nvlinks(topology: str, status: str) -> list[NvLink]:
    """Each pair of GPUs that NVLinks join, from `topo -m` and `nvlink --status`."""
    speeds = [float(speed) for speed in re.findall(r"Link \d+: ([\d.]+) GB/s", status)]
    found: list[NvLink] = []
    for own, row in re.findall(r"^GPU(\d+)[ \t]+(.*)", topology, re.MULTILINE):
        for other, cell in enumerate(row.split()):
            if re.fullmatch(r"NV\d+", cell) and other > int(own):
                rate = round(int(cell[2:]) * max(speeds), 1) if speeds else None
                found.append({"gpus": [int(own), other], "links": int(cell[2:]), "gb_per_s": rate})
    return found
