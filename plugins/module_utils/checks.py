"""The result of a check."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, TypedDict

Status = Literal["passed", "failed", "not_provable"]


class CheckResult(TypedDict):
    """Summaries, error messages and the report are all rendered from this."""

    status: Status
    evidence: str  # for not_provable: what could not be tried, and why
    fix: str
    output: str
    retry: bool  # the obstacle may go away by itself, so the check is not recorded


def passed(evidence: str) -> CheckResult:
    return CheckResult(status="passed", evidence=evidence, fix="", output="", retry=False)


def failed(evidence: str, fix: str, output: str = "") -> CheckResult:
    return CheckResult(status="failed", evidence=evidence, fix=fix, output=output, retry=False)


def not_provable(evidence: str, fix: str = "", retry: bool = False) -> CheckResult:
    return CheckResult(status="not_provable", evidence=evidence, fix=fix, output="", retry=retry)


def describe(result: CheckResult) -> str:
    evidence, fix = result["evidence"], result["fix"]
    separator = "\n" if "\n" in evidence else ". " if result["status"] == "not_provable" else " "
    return "\n".join(filter(None, [evidence + separator + fix if fix else evidence, result["output"]]))


def distinct(results: Sequence[CheckResult]) -> list[CheckResult]:
    return list({result["evidence"]: result for result in results}.values())
