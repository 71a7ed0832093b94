"""The result of a check, and the stored record that lets later runs skip a check that has passed."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Literal, TypedDict

from .system import records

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


def recorded(record: Mapping[str, Sequence[str]], fingerprint: str) -> list[CheckResult] | None:
    """Return the results stored in a record, or None if the record has another fingerprint."""
    if record.get("fingerprint") != fingerprint:
        return None
    earlier = [passed(f"{line} (in an earlier run, on this same configuration)") for line in record["proved"]]
    return [*earlier, *map(not_provable, record["unproved"])]


def run_once(
    name: str, fingerprint: str, force: bool, check: Callable[[], list[CheckResult]], folder: str = records.FOLDER
) -> list[CheckResult]:
    """Run a check unless it has passed with this fingerprint. A check fails by raising an exception."""
    earlier = None if force else recorded(records.load(name, folder), fingerprint)
    if earlier is not None:
        return earlier
    # Delete the record first, so that a failed or interrupted check does not leave an earlier pass in place.
    records.forget(name, folder)
    results = check()
    if not any(result["retry"] for result in results):
        proved = [describe(result) for result in results if result["status"] == "passed"]
        unproved = [describe(result) for result in results if result["status"] != "passed"]
        records.save(name, folder, fingerprint=fingerprint, proved=proved, unproved=unproved)
    return results
