"""The report as a short table."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from ...module_utils.report.findings import FAILED, NOT_PROVABLE, PASSED

LABELS = {PASSED: "passed", FAILED: "FAILED", NOT_PROVABLE: "not checked"}
OUTPUT_LINES = 12


def tally(host: Mapping[str, Any]) -> str:
    counts = Counter(each["status"] for each in host["findings"])
    return ", ".join(f"{counts[status]} {label.lower()}" for status, label in LABELS.items())


def rows(finding: Mapping[str, Any]) -> Iterator[str]:
    said = [f"Checked: {line}" if finding["status"] == PASSED else line for line in finding["evidence"]]
    said += [f"| {line}" for line in finding["output"].splitlines()[:OUTPUT_LINES]]
    said += [f"Fix: {finding['cure']}"] if finding["cure"] else []
    for at, line in enumerate("\n".join(said).splitlines()):
        yield f"  {'' if at else LABELS[finding['status']]:13} {'' if at else finding['check']:21} {line}"


def lines(report: Mapping[str, Any]) -> list[str]:
    """The lines of the table. With several hosts, only failures and differences are listed."""
    found, alone = [], len(report["hosts"]) == 1
    for host in report["hosts"]:
        found.append(f"{host['name']}: {tally(host)}")
        found += [row for each in host["findings"] if alone or each["status"] == FAILED for row in rows(each)]
        found += [f"  {'odd':13} {line}" for line in host["odd"]]
    # Remove control characters, so that text from a host cannot send escape sequences to the terminal.
    return [re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", line) for line in found]
