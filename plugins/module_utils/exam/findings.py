"""What an examination says of one thing: passed, failed or not provable here, with evidence and cure."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Dict

from ..errors import Fault, Refusal

Finding = Dict[str, Any]
PASSED, FAILED, NOT_PROVABLE = "passed", "failed", "not_provable"
# The names are part of the report's format.
CHECKS = {
    "host.examined": "The host can be examined",
    "gpu.driver": "The driver sees every GPU",
    "gpu.fabric": "The fabric manager fits the driver",
    "gpu.kernel": "A CUDA kernel runs",
    "gpu.bandwidth": "The GPUs' links carry what they should",
    "slurm.munge": "munge vouches for a user",
    "slurm.daemons": "Slurm answers, and the node takes jobs",
    "slurm.job": "A job runs",
    "slurm.gres": "Slurm's GPUs are the host's",
    "slurm.memory": "Slurm's memory is there",
    "slurm.memory_default": "One job does not take all memory",
    "slurm.confinement": "A job can open only its own GPUs",
    "rdma.transfer": "An RDMA transfer completes",
    "gpudirect.bus": "The bus lets adapters reach GPUs",
    "gpudirect.transfer": "An adapter writes into a GPU",
    "mpi.exchange": "Two MPI ranks exchange data",
    "mpi.mpi4py": "mpi4py uses this host's MPI",
    "chainermn.training": "Two ranks train",
    "tensorflow.product": "TensorFlow multiplies matrices",
    "toolchain.tools": "Each tool does its work",
}


def finding(check: str, status: str, evidence: Sequence[str], cure: str = "", output: str = "") -> Finding:
    return {
        "check": check,
        "title": CHECKS[check],
        "status": status,
        "evidence": list(evidence),
        "cure": cure,
        "output": output,
    }


def passed(check: str, *evidence: str) -> list[Finding]:
    return [finding(check, PASSED, evidence)]


def failed(check: str, evidence: str | Sequence[str], cure: str, output: str = "") -> list[Finding]:
    return [finding(check, FAILED, [evidence] if isinstance(evidence, str) else evidence, cure, output)]


def not_provable(check: str, evidence: str, cure: str = "") -> list[Finding]:
    return [finding(check, NOT_PROVABLE, [evidence], cure)]


def of_proof(check: str, proof: Mapping[str, Any]) -> list[Finding]:
    """What a role's proof returned. Where a line of `unproved` has a second sentence, that is its cure."""
    found = passed(check, *proof["proved"]) if proof["proved"] else []
    for line in proof.get("unproved", []):
        what, cure = [*re.split(r"\. (?=[A-Z])", line, maxsplit=1), ""][:2]
        found += not_provable(check, f"Not tried: {what}", cure)
    return found


def of_message(check: str, message: str, cure: str) -> list[Finding]:
    cause, _break, output = message.partition("\n")
    return failed(check, cause, cure, output)


def guarded(check: str, work: Callable[[], list[Finding]], cure: str = "Remove that cause.") -> list[Finding]:
    """One check's trouble does not end the others. `cure` serves a failure that brings none apart."""
    try:
        return work()
    except Fault as fault:
        return failed(check, fault.cause, fault.cure, fault.output)
    except (Refusal, OSError) as error:
        return of_message(check, str(error), cure)
    except (ValueError, LookupError) as error:
        return failed(check, f"What the host said could not be read: {error!r}", "Report this, with a snapshot.")


def proved(check: str, proof: Callable[[], Mapping[str, Any]], cure: str = "Remove that cause.") -> list[Finding]:
    return guarded(check, lambda: of_proof(check, proof()), cure)


def has_failed(found: Sequence[Finding]) -> bool:
    return any(each["status"] == FAILED for each in found)


def with_required(found: Sequence[Finding], names: Sequence[str]) -> list[Finding]:
    """What is required must pass, and so must apply."""

    def covers(name: str, check: str) -> bool:
        return name in (check, check.partition(".")[0])

    result = [
        {**each, "status": FAILED, "cure": each["cure"] or "Make it provable, or take it out of host_report_require."}
        if each["status"] == NOT_PROVABLE and any(covers(name, each["check"]) for name in names)
        else each
        for each in found
    ]
    for name in (name for name in names if not any(covers(name, each["check"]) for each in found)):
        first = next(check for check in CHECKS if covers(name, check))
        cure = "Set it up, or take it out of host_report_require."
        result += failed(first, f"{name} is required, and the host has nothing that it applies to.", cure)
    return result
