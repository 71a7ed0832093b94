"""The names and titles of the report's checks."""

from __future__ import annotations

from collections.abc import Sequence

from ...module_utils.report.findings import FAILED, NOT_PROVABLE, Finding, failed
from .. import shipped

# The names are part of the report's format.
CHECKS = {
    "host.examined": "The host can be examined",
    "host.logins": "Logins give way to jobs",
    "host.disks": "The disks have room",
    "host.backup": "The last backup has succeeded",
    "host.notifications": "Notifications are delivered",
    "gpu.driver": "The driver sees every GPU",
    "gpu.fabric": "The fabric manager matches the driver's version",
    "gpu.next_boot": "The kernel that boots next has the driver's module",
    "gpu.kernel": "A CUDA kernel runs",
    "gpu.bandwidth": "The GPUs' links reach their expected bandwidth",
    "gpu.health": "No GPU shows a fault",
    "gpu.outside": "Nothing runs on the GPUs outside Slurm",
    "gpu.sampler": "The use of the GPUs is recorded",
    "gpu.access": "Only jobs can open the GPUs",
    "slurm.munge": "munge authenticates a user",
    "slurm.daemons": "Slurm answers, and the node takes jobs",
    "slurm.job": "A job runs",
    "slurm.users": "The users' jobs can run on every node",
    "slurm.gres": "Slurm's list of GPUs matches the hardware",
    "slurm.memory": "Slurm's RealMemory fits the host's memory",
    "slurm.memory_default": "One job does not take all memory",
    "slurm.confinement": "A job can open only its own GPUs",
    "security.slurm": "Slurm is supported, and has no known security hole",
    "rdma.transfer": "An RDMA transfer completes",
    "gpudirect.bus": "PCIe settings allow direct transfers to GPUs",
    "gpudirect.transfer": "An adapter writes into a GPU",
    "mpi.exchange": "Two MPI ranks exchange data",
    "mpi.mpi4py": "mpi4py uses this host's MPI",
    "chainermn.training": "Two ranks train",
    "tensorflow.product": "TensorFlow multiplies matrices",
    "toolchain.tools": "Each build tool works",
}
CHECKS.update({each["check"]: each["title"] for each in shipped.role_checks().values() if "title" in each})


def with_required(found: Sequence[Finding], names: Sequence[str]) -> list[Finding]:
    """Apply host_report_require: a required check fails if it could not run, or if it does not apply to the host."""

    def covers(name: str, check: str) -> bool:
        return name in (check, check.partition(".")[0])

    result: list[Finding] = [
        {
            **each,
            "status": FAILED,
            "cure": each["cure"] or "Remove the obstacle, or remove the check from host_report_require.",
        }
        if each["status"] == NOT_PROVABLE and any(covers(name, each["check"]) for name in names)
        else each
        for each in found
    ]
    # host.examined gives a finding only when it fails, so it counts as run without one.
    checks_run = ["host.examined", *(each["check"] for each in found)]
    for name in (name for name in names if not any(covers(name, check) for check in checks_run)):
        first = next(check for check in CHECKS if covers(name, check))
        fix = "Set up that feature, or remove the check from host_report_require."
        result += failed(first, f"{name} is required, and the host has nothing that it applies to.", fix)
    return result
