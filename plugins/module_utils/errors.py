"""The exceptions that are meant for the user to read."""

from __future__ import annotations

from . import checks


class Refusal(Exception):
    """An error that stops the run. The message states the cause and the fix."""


class Fault(Refusal):
    """A failed check. `result` holds the evidence and the fix as separate fields, for the report."""

    def __init__(self, evidence: str, fix: str, output: str = "") -> None:
        self.result = checks.failed(evidence, fix, output)
        super().__init__(checks.describe(self.result))
