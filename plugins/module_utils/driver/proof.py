"""Prove the driver: a CUDA kernel runs, with correct results."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..errors import Fault
from ..hardware import cuda, probe
from ..system import host, isolated, records

RECORD = "proof-driver"
SECONDS = 180


def run_kernel() -> dict[str, Any]:
    # The site may keep its GPUs for the members of a group.
    for user in ("nobody", "root"):
        found = isolated.call(probe.try_cuda, user, SECONDS)
        if "error" not in found:
            break
    if "device" in found:
        line = f"{user} ran a CUDA kernel on {found['device']}, with correct results"
        return {"proved": [line], "unproved": [], "settled": True}
    if "absent" in found or cuda.OCCUPIED.search(found["error"]):
        cure = "Install the driver's CUDA library" if "absent" in found else "The next run tries again"
        line = f"a CUDA kernel ({found.get('absent') or found['error']}). {cure}"
        return {"proved": [], "unproved": [line], "settled": False}
    raise Fault(
        f"The driver lists its GPUs, but cannot run a CUDA kernel: {found['error']}.",
        "Look for NVRM lines in dmesg. "
        "With an NVSwitch, nvidia-fabricmanager must run; nvidia_driver_install=true installs one that is missing.",
    )


def prove(wanted: Mapping[str, Any], force: bool) -> dict[str, Any]:
    host.require_root()
    if not wanted["gpus"]:
        return {"ran": True, "proved": [], "unproved": ["a CUDA kernel, as the host has no GPU"]}
    return records.prove_once(RECORD, wanted["fingerprint"], force or wanted["force"], run_kernel)
