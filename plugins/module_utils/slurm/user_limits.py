"""Give a user a QOS with a GPU limit of their own, or take it away.

Waiting jobs move to the new QOS. A running job cannot move, and would not count towards the new limit. So until such
jobs have ended, the user's association has that limit too.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping

from ..system import records
from . import config
from .answers import Job
from .client import Slurm
from .paths import BOOST_QOS, NO_LIMIT, ORDINARY_QOS, QUEUE_QOS, UNLIMITED, USER_QOS

PERSONAL = (USER_QOS, BOOST_QOS)
JOBS_PER_REQUEST = 500
RECORD = "limit-changes"


def usual_qos(user: str, limits: Mapping[str, int]) -> str:
    """Return the QOS that the settings give this user, or an empty string. `limits` has the limit of each QOS."""
    own = USER_QOS + user.lower()
    return own if limits.get(own, NO_LIMIT) != NO_LIMIT else ""


def ordinary_limit(qos: str, limits: Mapping[str, int]) -> int | None:
    """Return the limit in the ordinary queues for a user with this default QOS, or None if there is none."""
    found = (limits.get(name, NO_LIMIT) for name in (qos, ORDINARY_QOS, "normal"))
    limit = next((each for each in found if each != NO_LIMIT), UNLIMITED)
    return None if limit == UNLIMITED else limit


def queues_with_limits(slurm: Slurm) -> dict[str, str]:
    """Return the QOS of each queue that has a limit of its own."""
    queues = config.entities(slurm.config().lines, "partitionname")
    return {name: keys["qos"] for name, keys in queues.items() if keys.get("qos", "").startswith(QUEUE_QOS)}


def right_qos(job: Job, default: str, queues: Collection[str]) -> str:
    if job.qos != "normal" and not job.qos.startswith(PERSONAL):
        return job.qos
    return default if default.startswith(PERSONAL) and job.partition not in queues else "normal"


def move_jobs(slurm: Slurm, defaults: Mapping[str, str]) -> bool:
    """Move the waiting jobs of these users to their default QOS."""
    queues, moves = queues_with_limits(slurm), defaultdict(list)
    for job in (job for job in slurm.users_jobs("PENDING") if job.user in defaults):
        qos = right_qos(job, defaults[job.user], queues)
        if qos != job.qos:
            moves[qos].append(str(job.id))
    for qos, ids in moves.items():
        for at in range(0, len(ids), JOBS_PER_REQUEST):
            slurm.update_job(",".join(ids[at : at + JOBS_PER_REQUEST]), QOS=qos)
    return bool(moves)


def running_on_gpus(listed: list[Job], user: str) -> list[Job]:
    return [job for job in listed if job.user == user and job.gpus and not job.is_waiting]


def running_ids(listed: list[Job], user: str) -> list[int]:
    return sorted(job.id for job in running_on_gpus(listed, user))


def count_running_jobs(slurm: Slurm, changed: Collection[str] = ()) -> None:
    """Set or clear the associations' limits, for the users whose QOS has just `changed` and for the earlier ones."""
    watched = records.load(RECORD).get("users", {})
    # A limit that an admin has set on an association stays.
    users = {*watched, *(set(changed) - slurm.users_with_gpu_total() if changed else ())}
    if not users:
        return
    listed, queues, defaults = slurm.users_jobs(), queues_with_limits(slurm), slurm.default_qos()
    limits = slurm.gpus_by_qos()
    # With this, the association's limit does not apply to a new job in these queues.
    for qos in queues.values():
        slurm.accounting("modify", "qos", qos, "set", f"GrpTRES=gres/gpu={UNLIMITED}")
    records.save(RECORD, users={user: [] for user in users})
    still = {}
    for user in users & set(defaults):
        running = running_on_gpus(listed, user)
        limit, total = ordinary_limit(defaults[user], limits), NO_LIMIT
        if limit is not None and any(right_qos(job, defaults[user], queues) != job.qos for job in running):
            total = limit + sum(job.gpus for job in running if job.partition in queues)
            still[user] = running_ids(listed, user)
        slurm.update_user(user, f"GrpTRES=gres/gpu={total}")
    move_jobs(slurm, {user: defaults[user] for user in users & set(defaults)})
    records.save(RECORD, users=still)


def needs_counting(listed: list[Job]) -> bool:
    """Whether a job of a user in the record has started or ended."""
    return any(
        not ids or running_ids(listed, user) != ids for user, ids in records.load(RECORD).get("users", {}).items()
    )


def assign(slurm: Slurm, user: str, before: str, qos: str) -> None:
    """Replace the user's default QOS, which was `before`. An empty string stands for none."""
    slurm.update_user(user, *([f"QosLevel+={qos}", f"DefaultQOS={qos}"] if qos else ["DefaultQOS=-1"]))
    count_running_jobs(slurm, [user])
    move_jobs(slurm, {user: qos})
    if before != qos and before.startswith(PERSONAL):
        slurm.update_user(user, f"QosLevel-={before}")
