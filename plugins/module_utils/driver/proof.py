"""Check the driver by running a CUDA kernel and comparing its results."""

from __future__ import annotations

from .. import checks
from ..checks import CheckResult
from ..errors import Fault
from ..hardware import cuda, probe
from ..system import isolated
from .model import DriverCheck

SECONDS = 180


def run_kernel() -> list[CheckResult]:
    # Fall back to root, because a site may restrict its GPUs to the members of a group.
    for user in ("nobody", "root"):
        found = isolated.call(probe.try_cuda, user, SECONDS)
        if "error" not in found:
            break
    if "device" in found:
        return [checks.passed(f"the user {user} ran a CUDA kernel on {found['device']}, with correct results")]
    if "absent" in found or cuda.OCCUPIED.search(found["error"]):
        fix = "Install the driver's CUDA library" if "absent" in found else "The next run tries again"
        return [checks.not_provable(f"a CUDA kernel ({found.get('absent') or found['error']})", fix, retry=True)]
    raise Fault(
        f"The driver lists its GPUs, but cannot run a CUDA kernel: {found['error']}.",
        "Look for NVRM lines in dmesg. "
        "With an NVSwitch, nvidia-fabricmanager must run; nvidia_driver_install=true installs one that is missing.",
    )


def check(wanted: DriverCheck) -> list[CheckResult]:
    return run_kernel() if wanted["gpus"] else [checks.not_provable("a CUDA kernel, because the host has no GPU")]
