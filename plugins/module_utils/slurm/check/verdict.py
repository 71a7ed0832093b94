"""Interpret the node's state and the output of the test job."""

from __future__ import annotations

import re

from ... import checks
from ...checks import CheckResult
from ...errors import Fault
from ...hardware.probe import JobReport
from ...values import plural
from ..answers import NodeState
from ..paths import HEALTH_MARK, NO_REASON

# Reasons that slurmctld gives by itself when a node and its configuration disagree.
OWN_REASON = re.compile(
    r"Low (RealMemory|socket|CPUs|TmpDisk)|gres/(gpu|shard)|Not responding|Node unexpectedly rebooted|"
    + re.escape(NO_REASON)
)
SCRIPT_FAILED = re.compile(r"(Prolog|Epilog) error")


def drained_by_slurm(node: NodeState, undone: bool = False) -> bool:
    """Whether Slurm drained the node for a configuration problem that has since been fixed."""
    is_over = OWN_REASON.match(node.reason) or (undone and SCRIPT_FAILED.match(node.reason))
    return node.has("DRAIN") and not node.has("INVALID_REG", "NOT_RESPONDING") and bool(is_over)


def held_by_admin(node: NodeState) -> bool:
    is_ours = OWN_REASON.match(node.reason) or node.reason.startswith(HEALTH_MARK)
    return node.has("DRAIN", "DOWN") and not node.has("INVALID_REG", "NOT_RESPONDING") and not is_ours


def judge_job(report: JobReport, user: str, confined: bool) -> list[CheckResult]:
    devices, cuda = report["devices"], report["cuda"]
    results = [checks.passed(f"srun ran job {report['job']} as {user}{' with one GPU' if devices else ''}")]
    if not devices:
        return results
    if not re.fullmatch(r"[^,]+", report["visible"] or ""):
        raise Fault(
            f"The test job asked for one GPU and got CUDA_VISIBLE_DEVICES={report['visible']}.",
            "Expected exactly one device. Check whether your settings override Gres, GresTypes or TaskProlog.",
        )
    reached = [path for path, outcome in devices.items() if outcome != "EPERM"]
    if confined and len(reached) != 1:
        raise Fault(
            f"The test job had one GPU and could open {len(reached)}: {devices}.",
            "Jobs are not confined as cgroup.conf says; look for cgroup and eBPF errors in slurmd's log.",
        )
    if confined and len(devices) > 1:
        results.append(checks.passed(f"that job was refused the other {plural(len(devices) - 1, 'GPU')}"))
    if "error" in cuda:
        raise Fault(
            f"The test job could not run a CUDA kernel: {cuda['error']}.",
            "Look for NVRM lines in dmesg; "
            "a host with NVSwitch also needs nvidia-fabricmanager running, at the driver's version.",
        )
    if "absent" in cuda:
        fix = "Jobs need the driver's CUDA library: install it."
        return [*results, checks.not_provable(f"a CUDA kernel ({cuda['absent']})", fix)]
    return [*results, checks.passed(f"that job ran a CUDA kernel on {cuda['device']}, with correct results")]
