"""The findings of the health check. A finding is the outcome of one named check, in the format of report.json."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Final, TypedDict

from ..checks import CheckResult, Status
from ..errors import Fault, Refusal


class Finding(TypedDict):
    check: str
    title: str  # the controller fills it in
    status: Status
    evidence: list[str]
    cure: str  # how to fix it; the key keeps its released name
    output: str


PASSED: Final = "passed"
FAILED: Final = "failed"
NOT_PROVABLE: Final = "not_provable"


def finding(check: str, status: Status, evidence: Sequence[str], fix: str = "", output: str = "") -> Finding:
    return {
        "check": check,
        "title": "",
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
