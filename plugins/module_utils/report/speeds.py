"""Compare the measured bandwidth with the nominal bandwidth of each link."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from ..hardware import links
from .findings import Finding, failed, passed

CHECK = "gpu.bandwidth"
# A copy is too slow below this share of the nominal bandwidth. Packet headers cost a healthy link up to a quarter,
# and host memory on another socket costs more.
LEAST_SHARE = 0.4
FIXES = {
    "PCIe": "Reseat the card and its riser, and check the slot's generation and lanes in the firmware's set-up.",
    "NVLink": "Look for inactive links with nvidia-smi nvlink --status, and for Xid lines in dmesg.",
}


def with_host(gpu: Mapping[str, Any], rates: Sequence[float]) -> list[dict[str, Any]]:
    """The report's entries for the copies to and from one GPU."""
    link, name = gpu["pcie"], f"GPU {gpu['index']}"
    nominal = links.pcie_rate(link["generation"], link["most_lanes"])
    common = {"kind": "PCIe", "gpus": [gpu["index"]], "link_gb_per_s": nominal}
    common["link"] = f"PCIe {link['generation']} x{link['most_lanes']}" if nominal else "PCIe"
    return [
        {"path": path, "gb_per_s": rate, **common} for path, rate in zip((f"Host to {name}", f"{name} to host"), rates)
    ]


def between(pair: Mapping[str, Any], rate: float) -> dict[str, Any]:
    """The report's entry for a copy between two GPUs."""
    path = "GPU {} to GPU {}".format(*pair["gpus"])
    link = {"link": f"NVLink x{pair['links']}", "link_gb_per_s": pair["gb_per_s"]}
    return {"path": path, "gb_per_s": rate, "kind": "NVLink", "gpus": pair["gpus"], **link}


def covering_pairs(nvlinks: Sequence[Mapping[str, Any]], free: Sequence[int]) -> list[Mapping[str, Any]]:
    """Choose pairs that together include every idle GPU with an NVLink. Testing all pairs would take quadratic time."""
    chosen = []
    covered: set[int] = set()
    for pair in (pair for pair in nvlinks if set(pair["gpus"]) <= set(free)):
        if not set(pair["gpus"]) <= covered:
            chosen.append(pair)
            covered.update(pair["gpus"])
    return chosen


def is_slow(rate: Mapping[str, Any]) -> bool:
    return bool(rate["link_gb_per_s"] and rate["gb_per_s"] < LEAST_SHARE * rate["link_gb_per_s"])


def has_lost_lanes(gpu: Mapping[str, Any], rates: Sequence[Mapping[str, Any]]) -> bool:
    """Whether a GPU's PCIe link has fewer lanes than it should.

    The lane count alone is not enough, because some cards drop lanes while idle or reach the host by another link. Such
    a card is faster than its reported lanes allow.
    """
    link = gpu["pcie"]
    own = [rate["gb_per_s"] for rate in rates if rate["gpus"] == [gpu["index"]]]
    most = links.pcie_rate(link["generation"], link["lanes"])
    return bool(own and most and link["lanes"] < (link["most_lanes"] or 0) and max(own) <= most)


def judge(gpus: Sequence[Mapping[str, Any]], rates: Sequence[Mapping[str, Any]]) -> list[Finding]:
    faults: dict[str, list[str]] = {"PCIe": [], "NVLink": []}
    for gpu in (gpu for gpu in gpus if has_lost_lanes(gpu, rates)):
        faults["PCIe"].append(
            "GPU {index} runs on {lanes} of its {most_lanes} PCIe lanes.".format(**gpu, **gpu["pcie"])
        )
    for rate in filter(is_slow, rates):
        line = "{path}: {gb_per_s} GB/s, where {link} should give {link_gb_per_s}.".format(**rate)
        faults[rate["kind"]].append(line)
    found = [each for kind, lines in faults.items() if lines for each in failed(CHECK, lines, FIXES[kind])]
    if found or not rates:
        return found
    slowest = min(rates, key=lambda rate: rate["gb_per_s"] / (rate["link_gb_per_s"] or 1e-9))
    limit = ", where {link} carries {link_gb_per_s}" if slowest["link_gb_per_s"] else ", on a link of unknown speed"
    return passed(
        CHECK,
        f"{len(rates)} copies arrived intact",
        f"the slowest for its link was {{path}}: {{gb_per_s}} GB/s{limit}".format(**slowest),
    )
