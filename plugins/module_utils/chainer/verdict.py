"""Evaluate the output of the two ranks of the training example."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence

from .. import checks
from ..checks import CheckResult
from ..errors import Fault, Refusal


def judge(what: str, ok: bool, output: str, library: str, sites: Sequence[str]) -> list[CheckResult]:
    reports = [json.loads(found) for found in re.findall(r"result (\{.*\})", output)]
    if not ok or sorted((each["rank"], each["size"]) for each in reports) != [(0, 2), (1, 2)]:
        raise Fault(
            f"Training with {what} failed.", "Fix the error in the output below, and run again.", output[-4000:]
        )
    for report in reports:
        foreign = [path for path in report["modules"] if not path.startswith(tuple(sites))]
        if foreign or report["library"] != library:
            loaded = ", ".join(foreign) or report["library"]
            raise Fault(
                f"Training with {what} loaded {loaded}, which this collection did not install.",
                "Remove it from the environment.",
            )
        if not report["last_loss"] < 0.8 * report["first_loss"]:
            raise Refusal(
                f"Training with {what} ran, but its loss went from {report['first_loss']} to {report['last_loss']}."
            )
    first = reports[0]
    if first["weights"] != reports[1]["weights"]:
        raise Refusal(f"Training with {what} left the ranks with different weights: gradients are not being averaged.")
    line = (
        f"{what} trained on {first['device']}: the loss fell from {first['first_loss']:.2f} to "
        f"{first['last_loss']:.2f}, the weights are equal, and known gradients were averaged correctly by "
        + " and ".join(first["checked"])
    )
    reason = first["no_gpu"]
    on_cpu = [checks.not_provable(f"training on a GPU, because {reason}", retry="taken" in reason)] if reason else []
    return [checks.passed(line), *on_cpu]
