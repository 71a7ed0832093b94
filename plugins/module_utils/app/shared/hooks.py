"""What the prolog and the epilog have in common."""

from __future__ import annotations

import os

from ...hardware import readings
from ..monitor import blocking, refusals, state
from ..monitor.node import Node

# A job does not wait longer than this for the driver.
DRIVER_SECONDS = 5


def devices_of_job(node: Node) -> list[int]:
    """Return the indexes of the devices that the job holds, or on which it has shards."""
    given = (int(each) for each in os.environ.get("SLURM_JOB_GPUS", "").split(",") if each.isdigit())
    return [at for at in given if at < len(node.devices)]


def look_again(node: Node, driver_answers: bool = True, suspect: int | None = None) -> None:
    """Read all GPUs and act on that. A slow driver is not a fault here: the sampler gives it more time.

    `suspect` is a job that must not start if one of its GPUs turns out to be blocked.
    """
    # A suspect has just been seen on an unusable GPU, so a slow driver must not let it start.
    seen = readings.take(node.uuids, readings.SECONDS if suspect else DRIVER_SECONDS) if driver_answers else None
    with state.locked():
        if suspect:
            refusals.mark(suspect)
        blocking.enforce(node, state.health(), None if not seen or seen.problem == readings.HANGS else seen)
