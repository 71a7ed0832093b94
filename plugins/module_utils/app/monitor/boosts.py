"""Priority and a higher GPU limit for some users, until a deadline.

Slurm's accounting holds both. The record here holds the deadlines, which the sampler and the health check watch.
"""

from __future__ import annotations

import time
from collections.abc import Collection
from typing import TypedDict

from ... import text, values
from ...slurm import paths, user_limits
from ...slurm.answers import Job
from ...slurm.client import Slurm
from ...system import records
from . import state

RECORD, LOCK = "boosts", "boosts.lock"


class Boost(TypedDict):
    user: str
    until: int
    gpus: int | None  # None if the user's limit is unchanged


def stored() -> list[Boost]:
    return list(records.load(RECORD).get("boosts", []))


def current() -> list[Boost]:
    return [each for each in stored() if each["until"] > time.time()]


def save(boosts: list[Boost]) -> None:
    """Every user may read the record, because it explains the order of the queue."""
    records.save(RECORD, records.FOLDER, 0o644, boosts=sorted(boosts, key=lambda each: (each["until"], each["user"])))


def describe(boost: Boost) -> str:
    gpus = "any number of GPUs" if boost["gpus"] == paths.UNLIMITED else values.plural(boost["gpus"] or 0, "GPU")
    limit = f", and may hold {gpus}," if boost["gpus"] else ""
    return f"{boost['user']} has priority{limit} until {text.moment(boost['until'])}."


def set_limit(slurm: Slurm, user: str, gpus: int | None) -> None:
    """Give the user this GPU limit, or for None the one from the settings."""
    before, limits = slurm.default_qos().get(user, ""), slurm.gpus_by_qos()
    qos = user_limits.usual_qos(user, limits) if gpus is None else f"{paths.BOOST_QOS}{gpus}"
    if qos and qos not in limits:
        slurm.accounting("add", "qos", qos, "Flags=OverPartQOS,DenyOnLimit", f"MaxTRESPerUser=gres/gpu={gpus}")
    if gpus is not None or before.startswith(paths.BOOST_QOS):
        user_limits.assign(slurm, user, before, qos)


def begin(slurm: Slurm, boost: Boost) -> None:
    with state.locked(LOCK):
        # The deadline is saved first, so that a boost ends even if this is interrupted.
        save([*(each for each in stored() if each["user"] != boost["user"]), boost])
        slurm.update_user(boost["user"], "Priority=1")
        set_limit(slurm, boost["user"], boost["gpus"])


def end(slurm: Slurm, users: Collection[str] = ()) -> None:
    """End the boosts of these users, and those whose deadline has passed."""

    def due() -> list[Boost]:
        return [each for each in stored() if each["user"] in users or each["until"] <= time.time()]

    if not due():
        return
    with state.locked(LOCK):
        for boost in due():
            set_limit(slurm, boost["user"], None)
            slurm.update_user(boost["user"], "Priority=-1")
            save([each for each in stored() if each != boost])


def watch(slurm: Slurm, listed: list[Job]) -> None:
    """End what is due. This asks Slurm nothing unless something is."""
    if (stored() or user_limits.needs_counting(listed)) and "slurmdbd" in slurm.daemons():
        end(slurm)
        if user_limits.needs_counting(listed):
            with state.locked(LOCK):
                user_limits.count_running_jobs(slurm)
