"""The exceptions that are meant for the user to read."""

from __future__ import annotations


class Refusal(Exception):
    """Work cannot go on. The message names the cause and the cure."""


class Fault(Refusal):
    """A proof failed. The parts stay apart for the report."""

    def __init__(self, cause: str, cure: str, output: str = "") -> None:
        super().__init__("\n".join(filter(None, [cause + ("\n" if "\n" in cause else " ") + cure, output])))
        self.cause, self.cure, self.output = cause, cure, output
