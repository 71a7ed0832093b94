"""The findings of the health check. A finding is the outcome of one named check, in the format of report.json."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Final, TypedDict

from ..checks import CheckResult, Status
from ..errors import Fault, Refusal


class Finding(TypedDict):
    check: str
    title: str
    status: Status
    evidence: list[str]
    cure: str  # how to fix it; the key keeps its released name
    output: str


PASSED: Final = "passed"
FAILED: Final = "failed"
NOT_PROVABLE: Final = "not_provable"
# The names are part of the report's format.
CHECKS = {
    "host.examined": "The host can be examined",
    "gpu.driver": "The driver sees every GPU",
    "gpu.fabric": "The fabric manager matches the driver's version",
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
    "rdma.transfer": "An RDMA transfer completes",
    "gpudirect.bus": "PCIe settings allow direct transfers to GPUs",
    "gpudirect.transfer": "An adapter writes into a GPU",
    "mpi.exchange": "Two MPI ranks exchange data",
    "mpi.mpi4py": "mpi4py uses this host's MPI",
    "chainermn.training": "Two ranks train",
    "tensorflow.product": "TensorFlow multiplies matrices",
    "toolchain.tools": "Each build tool works",
    "site.rule": "A custom rule is satisfied",
}


def finding(check: str, status: Status, evidence: Sequence[str], fix: str = "", output: str = "") -> Finding:
    return {
        "check": check,
        "title": CHECKS[check],
        "status": status,
        "evidence": list(evidence),
        "cure": fix,
        "output": output,
    }


def passed(check: str, *evidence: str) -> list[Finding]:
    return [finding(check, PASSED, evidence)]


def failed(check: str, evidence: str | Sequence[str], fix: str, output: str = "") -> list[Finding]:
    return [finding(check, FAILED, [evidence] if isinstance(evidence, str) else evidence, fix, output)]


def not_provable(check: str, evidence: str, fix: str = "") -> list[Finding]:
    return [finding(check, NOT_PROVABLE, [evidence], fix)]


def of_results(check: str, results: Sequence[CheckResult]) -> list[Finding]:
    """Merge the passed results into one finding, and make a separate finding of each other result."""
    evidence = [result["evidence"] for result in results if result["status"] == PASSED]
    found = passed(check, *evidence) if evidence else []
    for result in (result for result in results if result["status"] != PASSED):
        prefix = "Not tried: " if result["status"] == NOT_PROVABLE else ""
        found.append(finding(check, result["status"], [prefix + result["evidence"]], result["fix"], result["output"]))
    return found


def of_message(check: str, message: str, fix: str) -> list[Finding]:
    """A failed finding from an error message. The first line is the evidence, and the rest is command output."""
    cause, _break, output = message.partition("\n")
    return failed(check, cause, fix, output)


def guarded(check: str, work: Callable[[], list[Finding]], fix: str = "Remove that cause.") -> list[Finding]:
    """Turn an exception in `work` into a failed finding, so that the other checks still run.

    `fix` is used if the exception does not carry a fix of its own.
    """
    try:
        return work()
    except Fault as fault:
        return of_results(check, [fault.result])
    except (Refusal, OSError) as error:
        return of_message(check, str(error), fix)
    except (ValueError, LookupError) as error:
        return failed(check, f"The host's output could not be parsed: {error!r}", "Report this, with a snapshot.")


def run(check: str, work: Callable[[], list[CheckResult]], fix: str = "Remove that cause.") -> list[Finding]:
    return guarded(check, lambda: of_results(check, work()), fix)


def has_failed(found: Sequence[Finding]) -> bool:
    return any(each["status"] == FAILED for each in found)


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
