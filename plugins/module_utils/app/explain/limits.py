"""Find the GPU limit that applies to a user in a queue."""

from __future__ import annotations

from collections.abc import Mapping

from ...slurm import paths, user_limits
from ...slurm.client import Slurm, unless_down
from ...slurm.model import Line
from ..monitor import boosts


def by_qos(slurm: Slurm) -> dict[str, int] | None:
    """Return the limit of each QOS, or None if slurmdbd does not answer."""
    return unless_down(slurm.gpus_by_qos) if "accountingstorageenforce" in slurm.first_settings else {}


def own_qos(partition: Line) -> str:
    """Return the queue's QOS if it has a limit of its own. All other queues share one limit."""
    qos = partition.get("qos", "")
    return qos if qos.startswith(paths.QUEUE_QOS) else ""


def of_user(user: str, partition: Line, known: Mapping[str, int]) -> int | None:
    boosted = (f"{paths.BOOST_QOS}{each['gpus']}" for each in boosts.stored() if each["user"] == user and each["gpus"])
    personal = next(boosted, user_limits.usual_qos(user, known))
    return user_limits.ordinary_limit(own_qos(partition) or personal or partition.get("qos", ""), known)
