"""The summary that every role prints at its end."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypedDict

from . import checks

LABELS = {"passed": "Checked", "not_provable": "Not checked", "failed": "Failed"}
PREVIEW = "Next: run again without --check; this preview ran no checks"


class Summary(TypedDict):
    found: list[str]
    notes: list[str]
    next: list[str]


def lines(summary: Summary, results: Sequence[checks.CheckResult] | None) -> list[str]:
    """Format the summary. `results` is None in check mode, where no check runs."""
    ordered = sorted(results or [], key=lambda result: result["status"] != "passed")
    return [
        *summary["found"],
        *(f"{LABELS[result['status']]}: {checks.describe(result)}" for result in ordered),
        *(f"Note: {note}" for note in summary["notes"]),
        *([PREVIEW] if results is None else summary["next"]),
    ]
