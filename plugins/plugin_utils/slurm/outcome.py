"""Decide whether a change to Slurm is kept or undone, once every host has applied and checked it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypedDict

from ..results import error_text


class Attempt(TypedDict):
    """How the change went on one host."""

    error: str
    can_undo: bool
    unchecked: bool  # no test job could run


class Outcome(TypedDict):
    failed_on: list[str]  # the hosts whose failure undoes the change everywhere
    unchecked: bool


class Decision(TypedDict):
    undo: bool
    unchecked: bool  # the checkpoint stays until a later run has tested the change
    error: str


def describe(can_undo: bool, checked: Mapping[str, Any], failed_task: Mapping[str, Any]) -> Attempt:
    error = error_text(failed_task) if failed_task else ""
    return Attempt(error=error, can_undo=can_undo, unchecked=bool(checked.get("unchecked")))


def combine(attempts: Mapping[str, Attempt], controller: str) -> Outcome:
    """A failure on a node that has nothing to go back to, such as a new one, affects only that node."""
    failed_on = (name for name, each in attempts.items() if each["error"] and (each["can_undo"] or name == controller))
    return Outcome(failed_on=sorted(failed_on), unchecked=any(each["unchecked"] for each in attempts.values()))


def decide(own: Attempt, outcome: Mapping[str, Any], controller: str) -> Decision:
    """`outcome` is the result of `combine`, which is missing if the controller has dropped out of the run."""
    failed_on = outcome.get("failed_on", [controller])
    error = own["error"] or (f"The change failed on {', '.join(failed_on)}." if failed_on else "")
    undo = bool(error) and own["can_undo"]
    return Decision(undo=undo, unchecked=own["can_undo"] and outcome.get("unchecked", True), error=error)
