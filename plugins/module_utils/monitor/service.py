"""The sampler as a service, for the role gpu_monitor."""

from __future__ import annotations

import os
import time

from .. import checks, values
from ..app import interface as app
from ..app.interface import settings
from ..errors import Refusal
from ..hardware import readings
from ..slurm.paths import COMMAND
from ..system import process, records, services

# The command is not in `watch`, because the sampler restarts itself when the command is updated.
SAMPLER = services.Service(
    name=settings.SERVICE,
    command=["setsid", "--fork", COMMAND, "sampler"],
    pid_files=[settings.PID_FILE],
    watch=[settings.FILE, settings.UNIT],
)


def start() -> dict[str, object]:
    """Start the sampler, and wait for its first sample."""
    if not os.path.exists(COMMAND):
        raise Refusal(
            f"The sampler is part of {COMMAND}, which is missing. Run site.yml, or the role slurm_single_node."
        )
    began, started = time.time(), services.start([SAMPLER])

    def has_sampled() -> bool:
        sample = app.latest_sample()
        return bool(sample and (sample["time"] > began or not started["changed"]))

    sample = app.latest_sample() if process.wait_until(has_sampled, 3 * readings.SECONDS) else None
    if not sample:
        raise Refusal(f"The sampler has taken no sample. See: journalctl --unit {settings.SERVICE}")
    results = [checks.passed(f"the sampler has taken a sample of {values.plural(len(sample['gpus']), 'GPU')}")]
    return {"changed": started["changed"], "checks": results, "notes": sample["problems"]}


def stop() -> dict[str, object]:
    stopped = services.disable(SAMPLER)
    app.forget_samples()
    records.forget(f"daemon-{settings.SERVICE}")
    return {"changed": stopped, "checks": []}
