"""A site's own acceptance rules: JMESPath expressions over one host of report.json."""

from __future__ import annotations

import contextlib
import importlib
import json
from collections.abc import Mapping, Sequence
from types import ModuleType
from typing import TypedDict

from ...module_utils import values
from ...module_utils.errors import Refusal
from ...module_utils.report import findings
from ...module_utils.report.findings import Finding

VARIABLE = "host_report_rules"
LONGEST_TEST = 2000


class Rule(TypedDict):
    name: str
    test: str


def library() -> ModuleType:
    """Import jmespath on demand, because only sites that define rules need it."""
    try:
        return importlib.import_module("jmespath")
    except ImportError as error:
        raise Refusal(
            f"{VARIABLE} needs the Python package jmespath on the controller. Install it with pip."
        ) from error


def read_rule(variable: str, given: object) -> Rule:
    entry, jmespath = values.record(variable, given, ("name", "test")), library()
    for key in (key for key in ("name", "test") if values.unset(entry.get(key))):
        raise values.refuse(f"{variable}.{key}", entry.get(key), "every rule needs a name and a test.")
    test, errors = values.trimmed(entry["test"]), jmespath.exceptions
    if len(test) > LONGEST_TEST or not isinstance(entry["test"], str):
        raise values.refuse(f"{variable}.test", test[:60], f"give text of at most {LONGEST_TEST} characters.")
    try:
        # Evaluate the expression, because compiling it does not detect an unknown function.
        with contextlib.suppress(errors.JMESPathTypeError):
            jmespath.search(test, {})
    except (errors.JMESPathError, RecursionError) as error:
        fix = "that is not a JMESPath expression. Put numbers in backticks and text in single quotes, as in "
        raise values.refuse(f"{variable}.test", test, f"{fix}length(hardware.gpus) == `8`. {error}") from error
    return Rule(name=values.trimmed(entry["name"]), test=test)


def read(given: object) -> list[Rule]:
    return [read_rule(f"{VARIABLE}[{at}]", each) for at, each in enumerate(values.sequence(VARIABLE, given))]


def judge(rule: Rule, host: Mapping[str, object]) -> Finding:
    """As in JMESPath itself, false, null and anything empty count as false, and 0 does not."""
    jmespath, fix = library(), f"Correct the host, or the rule in {VARIABLE}."
    try:
        result = jmespath.search(rule["test"], host)
        holds, outcome = not (result is False or result in (None, "", [], {})), f"is {json.dumps(result)[:200]}"
    except (jmespath.exceptions.JMESPathError, TypeError) as error:
        holds, outcome = False, f"cannot be evaluated: {str(error)[:300]}"
    evidence = [f"{rule['name']}: {rule['test']} {outcome}"]
    found = findings.finding("site.rule", findings.PASSED if holds else findings.FAILED, evidence, "" if holds else fix)
    return {**found, "title": rule["name"]}


def apply(rules: Sequence[Rule], host: Mapping[str, object]) -> list[Finding]:
    return [judge(rule, host) for rule in rules]
