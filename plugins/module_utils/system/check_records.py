"""The stored records that let later runs skip a check that has passed."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from ..checks import CheckResult, describe, not_provable, passed
from . import records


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
