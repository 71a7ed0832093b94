"""The health checks of the driver and the GPUs."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from .. import versions
from ..driver import observe, proof
from ..hardware import bandwidth, cuda, diagnosis, gpus, links, roles
from ..slurm import selection
from ..system import host, isolated, kernel, records
from ..values import plural
from . import findings, speeds
from .findings import Finding, failed, not_provable, passed

UNKNOWN_LINK = {"generation": None, "lanes": None, "most_lanes": None, "busy": False}


def with_links(seen: Mapping[str, Any], seconds: int) -> dict[str, Any]:
    """Add the key `pcie` to each GPU, and the key `nvlinks` to the result of gpu_info."""

    def ask(question: str) -> str:
        return gpus.ask_live(seconds, question) or ""

    try:
        pcie = dict(enumerate(links.pcie(ask("nvidia-smi.xml")))) if seen["gpus"] else {}
        nvlinks = links.nvlinks(ask("topology.txt"), ask("nvlink.txt")) if len(pcie) > 1 else []
    except (TimeoutError, ValueError):
        pcie, nvlinks = {}, []
    listed = [{**gpu, "pcie": pcie.get(gpu["index"], UNKNOWN_LINK)} for gpu in seen["gpus"]]
    return {**seen, "gpus": listed, "nvlinks": nvlinks}


def driver(seen: Mapping[str, Any], accepted: int | None, excluded: Sequence[str] = ()) -> list[Finding]:
    """Check that the driver sees every GPU. `accepted` is the value of slurm_single_node_gpu_count."""
    if seen["problem"]:
        cause, fix = diagnosis.cause_and_fix(seen["status"], seen["problem"])
        if accepted is not None and accepted <= len(seen["gpus"]):
            return not_provable("gpu.driver", f"{cause} slurm_single_node_gpu_count={accepted} allows for that.", fix)
        if seen["missing"] and set(seen["missing"]) <= set(excluded):
            return not_provable("gpu.driver", f"{cause} {selection.VARIABLE} leaves that card out.", fix)
        with_site_yml = " site.yml does that with -e nvidia_driver_install=true." * (seen["status"] == "no_driver")
        return failed("gpu.driver", cause, fix + with_site_yml)
    if not seen["gpus"]:
        return not_provable("gpu.driver", "The host has no NVIDIA GPU.")
    return passed("gpu.driver", f"Driver {seen['driver_version']} runs {plural(len(seen['gpus']), 'GPU')}")


def fabric_manager(version: str) -> list[Finding]:
    switch, installed = not host.in_container() and observe.nvswitch(), observe.fabric_version()
    if not (switch or installed):
        return []
    if versions.numbers(installed) == versions.numbers(version):
        return passed("gpu.fabric", f"Both are {version}")
    cause = f"The fabric manager is {installed}" if installed else "The host has an NVSwitch and no fabric manager"
    otherwise = (
        "site.yml does that with -e nvidia_driver_install=true." if switch else "Without an NVSwitch, remove it."
    )
    fix = f"Install nvidia-fabricmanager {version}, and restart it. {otherwise}"
    return failed("gpu.fabric", f"{cause}, and the driver is {version}.", fix)


def next_boot() -> list[Finding]:
    """Check the newest kernel, which the boot loader starts by default."""
    releases = [] if host.in_container() else [each["release"] for each in kernel.installed()]
    with_module = [release for release in releases if kernel.module_file(release, observe.MODULE)]
    if not with_module:
        return []
    if releases[-1] in with_module:
        return passed("gpu.next_boot", f"The kernel {releases[-1]} has the driver's module")
    fix = "Before the next reboot, install that kernel's headers or its prebuilt module, or run upgrade_driver.yml."
    return failed("gpu.next_boot", f"The newest kernel, {releases[-1]}, has no module for the driver.", fix)


def measure(seen: Mapping[str, Any]) -> tuple[list[dict[str, Any]], list[Finding]]:
    """Measure the bandwidth of the idle GPUs. On a busy GPU, the test would disturb a job and give wrong figures."""
    rates: list[dict[str, Any]] = []
    found: list[Finding] = []

    def timed(what: str, work: Callable[[], dict[str, Any]]) -> list[float]:
        answer = isolated.call(work, None, proof.SECONDS)
        if "error" in answer and cuda.OCCUPIED.search(answer["error"]):
            found.extend(not_provable(speeds.CHECK, f"{what}: {answer['error']}", "Run again while it is idle."))
        elif "error" in answer:
            fix = "Look for Xid lines in dmesg, and reboot; if it recurs, have the card replaced."
            found.extend(failed(speeds.CHECK, f"{what}: {answer['error']}", fix))
        return list(answer.get("rates", []))

    free = {gpu["index"]: gpu for gpu in seen["gpus"] if not (gpu["pcie"]["busy"] or gpu["mig"]["enabled"])}
    for index, gpu in free.items():
        rates += speeds.with_host(gpu, timed(f"GPU {index}", partial(bandwidth.with_host, gpu["uuid"])))
    for pair in speeds.covering_pairs(seen["nvlinks"], list(free)):
        copy = partial(bandwidth.between, *(free[index]["uuid"] for index in pair["gpus"]))
        rates += [speeds.between(pair, rate) for rate in timed("GPU {} to GPU {}".format(*pair["gpus"]), copy)]
    skipped = ", ".join(str(gpu["index"]) for gpu in seen["gpus"] if gpu["index"] not in free)
    if skipped:
        found += not_provable(speeds.CHECK, f"Not measured, because they are in use or in MIG mode: GPU {skipped}")
    return rates, [*speeds.judge(seen["gpus"], rates), *found]


def examine(
    seen: Mapping[str, Any], asked: Mapping[str, Any], excluded: Sequence[str]
) -> tuple[list[dict[str, Any]], list[Finding]]:
    """Return the measured bandwidths and the findings."""
    found = driver(seen, asked["gpu_count"], excluded)
    if seen["status"] != "ok":
        return [], found
    computed = findings.run("gpu.kernel", proof.run_kernel)
    if findings.has_failed(computed):
        records.forget(roles.CHECK_RECORDS["nvidia_driver"])
    rates, copies = measure(seen) if asked["bandwidth"] and computed[0]["status"] == findings.PASSED else ([], [])
    return rates, [*found, *fabric_manager(seen["driver_version"]), *next_boot(), *computed, *copies]
