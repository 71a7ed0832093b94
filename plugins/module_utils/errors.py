"""The exceptions that are meant for the user to read."""

from __future__ import annotations

from . import checks


class Refusal(Exception):
    """Work cannot go on. The message names the cause and the fix."""


class Fault(Refusal):
    """A check failed. `result` keeps the evidence and the fix apart for the report."""

    def __init__(self, evidence: str, fix: str, output: str = "") -> None:
        self.result = checks.failed(evidence, fix, output)
        super().__init__(checks.describe(self.result))
