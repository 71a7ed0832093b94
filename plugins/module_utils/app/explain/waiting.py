"""Say why a job waits. Slurm's reason is often just "Priority", so the cause is worked out from the queue."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from ... import text
from ...slurm import paths
from ...slurm.answers import Job, NodeState
from ...values import plural
from .queue import COMPETING, YEAR, Queue, needs

JOBS_NAMED = 5
# For Slurm's reasons that say it all: the cause, a few words for a table, and the explanation.
REASONS = {
    "JobHeldUser": ("held", "held by its owner", "The job is held. Release it with: scontrol release {id}"),
    "JobHeldAdmin": ("held_by_admin", "held by an admin", "An admin holds the job, and only an admin can release it."),
    "JobArrayTaskLimit": (
        "array_limit",
        "the array's own limit",
        "As many elements run as the limit after the % in --array allows. "
        "Raise it with: scontrol update JobId={id} ArrayTaskThrottle=N",
    ),
    "PartitionDown": ("queue_closed", "its queue is closed", "An admin has closed the queue {queue}."),
    "PartitionInactive": ("queue_closed", "its queue is closed", "An admin has closed the queue {queue}."),
    "PartitionTimeLimit": (
        "queue_limit",
        "too long for its queue",
        "The job's time limit is longer than the queue {queue} allows. "
        "Lower it with: scontrol update JobId={id} TimeLimit=TIME",
    ),
    "Licenses": ("licenses", "no license is free", "The licenses that the job asks for are in use."),
    "Reservation": ("reservation", "a reservation", "The job waits for a reservation. See: scontrol show reservations"),
    "InvalidAccount": ("account", "its account is invalid", "Slurm does not accept the job's account. Ask the admin."),
}


class Wait(NamedTuple):
    cause: str
    brief: str  # for a table
    explanation: str
    blocked_by: Sequence[int] = ()
    start: int | None = None  # if the cause itself tells when the job will start


class Limit(NamedTuple):
    """A user's GPU limit in a queue, and the running jobs that count towards it."""

    gpus: int
    jobs: list[Job]

    @property
    def left(self) -> int:
        return self.gpus - sum(job.gpus for job in self.jobs)


def named(jobs: Sequence[Job], verb: str = "") -> str:
    """Return a phrase such as "jobs 12 and 14 hold"."""
    *others, last = [job.label for job in jobs[:JOBS_NAMED]] + [f"{len(jobs) - JOBS_NAMED} more"] * (
        len(jobs) > JOBS_NAMED
    )
    return (f"jobs {', '.join(others)} and {last} {verb}" if others else f"job {last} {verb}{verb and 's'}").strip()


def by_dependency(job: Job) -> Wait:
    ids = list(dict.fromkeys(map(int, re.findall(r":(\d+)", job.dependency))))
    others = f"job{'s' * (len(ids) > 1)} {', '.join(map(str, ids))}" if ids else "an earlier job of the same name"
    if job.reason == "DependencyNeverSatisfied":
        said = f"The job can never start, because its dependency has failed: {job.dependency}."
        return Wait("failed_dependency", "its dependency failed", f"{said} Cancel it with: scancel {job.id}", ids)
    return Wait("dependency", f"after {others}", f"The job depends on {others}: {job.dependency}.", ids)


def by_reason(job: Job) -> Wait | None:
    """Return the cause if it is not a lack of resources."""
    if job.reason in REASONS:
        cause, brief, sentence = REASONS[job.reason]
        return Wait(cause, brief, sentence.format(id=job.label.partition("_[")[0], queue=job.partition))
    if job.dependency:
        return by_dependency(job)
    if job.reason == "BeginTime":
        said = f"The job may not start before {text.moment(job.start)}, because of --begin or because it was requeued."
        return Wait("begin_time", "its begin time", said, (), job.start or None)
    if not job.priority:
        said = f'Slurm holds the job, with the reason "{job.reason}". Release it with: scontrol release {job.label}'
        return Wait("held_by_slurm", "held by Slurm", said)
    if job.reason.startswith(COMPETING) or job.reason == "QOSMaxGRESPerUser":
        return None
    if job.reason.startswith(("QOS", "Assoc", "Max")):
        said = f"A limit that the admin has set in Slurm's accounting keeps the job waiting: {job.reason}."
        return Wait("other_limit", f"the limit {job.reason}", said)
    return Wait("unknown", job.reason, f'Slurm gives the reason "{job.reason}", which "man squeue" describes.')


def by_limit(job: Job, limit: Limit | None) -> Wait | None:
    if limit and job.gpus > limit.left:
        held = f", and {named(limit.jobs, 'hold')} {limit.gpus - limit.left} of them" if limit.jobs else ""
        said = (
            f"The job needs {plural(job.gpus, 'GPU')}. The GPU limit of {job.user} in this queue is {limit.gpus}{held}."
        )
        return Wait("gpu_limit", "its owner's GPU limit", said, [each.id for each in limit.jobs])
    if job.reason == "QOSMaxGRESPerUser" and not limit:
        return Wait("gpu_limit", "its owner's GPU limit", f"With this job, {job.user} would be over the GPU limit.")
    return None


def by_reservation(queue: Queue, job: Job, nodes: Sequence[NodeState]) -> Wait | None:
    end = queue.now + (60 * job.request.minutes if job.request.minutes else YEAR)
    met = [each for each in map(queue.reservation_on, nodes) if each and each["start"] < end]
    if not met or len(nodes) - len(met) >= job.request.node_count:
        return None
    name, start, until = met[0]["name"], met[0]["start"], met[0]["end"]
    what = "maintenance" if name.startswith("maintenance-") else f"the reservation {name}"
    why = "would not end before" if job.request.minutes else "has no time limit, so it might not end before"
    said = f"The job {why if start > queue.now else 'waits for the end of'} {what}"
    return Wait("maintenance", what, f"{said}, from {text.moment(start)} until {text.moment(until)}.", (), until)


def amount(kind: str, count: int) -> str:
    if kind == "memory":
        return f"{text.gib(count)} GiB"
    noun, _colon, model = kind.partition(":")
    return plural(count, {"gpu": "GPU", "cpu": "CPU"}.get(noun, noun)) + (model and f" of the type {model}")


def holders(jobs: Sequence[Job], kind: str, missing: int) -> list[Job]:
    """Return the jobs with GPUs, or the fewest jobs that hold the missing CPUs or memory."""
    if kind not in ("cpu", "memory"):
        return [job for job in jobs if job.is_gpu_job]
    found = []
    for job in sorted((job for job in jobs if not job.is_placeholder), key=lambda job: -needs(job.request)[kind]):
        if missing > 0:
            found.append(job)
            missing -= needs(job.request)[kind]
    return found


def by_shortage(queue: Queue, job: Job, node: NodeState, kind: str, unusable: Mapping[str, str]) -> Wait:
    wanted, free, running = needs(job.request)[kind], queue.free_for(job, node)[kind], queue.running_on([node])
    others, place = holders(running, kind, wanted - free), f" on {node.name}" if len(queue.nodes) > 1 else ""
    counted = f"The job needs {amount(kind, wanted)}, and {text.gib(free) if kind == 'memory' else free or 'none'}"
    counted += f" {'is' if free < 2 else 'are'} free{place}."
    ids = [each.id for each in others]
    if kind in ("cpu", "memory"):
        what = "memory" if kind == "memory" else "CPUs"
        who = named(others, "hold") if others else "other jobs hold"
        opening = f"{'A GPU is' if job.gpus < 2 else 'Enough GPUs are'} free, but {who}" if job.is_gpu_job else who
        return Wait(kind, f"no free {what}", f"{opening[0].upper()}{opening[1:]} the {what}. {counted}", ids)
    said = [counted, *([f"The GPUs are held by {named(others)}."] if others else [])]
    if any(each.is_placeholder for each in running):
        said.append(f"{unusable.get(node.name) or 'Some GPUs are offline or in use outside Slurm'}.")
        if not others:
            return Wait("gpu_unusable", "a GPU is not usable", " ".join(said))
    giving_way = [each for each in others if queue.keys_of(each.partition).get("preemptmode", "OFF").upper() != "OFF"]
    if wanted <= free + sum(each.gpus for each in giving_way if queue.tier(each.partition) < queue.tier(job.partition)):
        said.append("Slurm stops preemptible jobs for it when its turn comes, and gives them time to save their work.")
    return Wait(
        "gpus",
        f"{free} of {amount(kind.partition(':')[0], wanted)} free" if free else "no free GPU",
        " ".join(said),
        ids,
    )


def by_resources(queue: Queue, job: Job, nodes: Sequence[NodeState], unusable: Mapping[str, str]) -> Wait | None:
    """Describe the node that comes closest. For a job on several nodes, that is the last one that it needs."""
    if job.request.is_exclusive and sum(not node.held_cpus for node in nodes) < job.request.node_count:
        others = [each for each in queue.running_on(nodes) if not each.is_placeholder]
        said = (
            f"With --exclusive, the job needs an empty node{f', and {named(others)} must end first' if others else ''}."
        )
        return Wait("exclusive", "no empty node", said, [each.id for each in others])
    missing = {node: needs(job.request) - queue.free_for(job, node) for node in nodes}
    closest = sorted(nodes, key=lambda node: (missing[node]["gpu"], len(missing[node])))[job.request.node_count - 1]
    lacking = sorted(missing[closest], key=lambda kind: (kind in ("cpu", "memory"), kind == "cpu", -len(kind)))
    return by_shortage(queue, job, closest, lacking[0], unusable) if lacking else None


def by_order(queue: Queue, job: Job) -> Wait:
    first = next((each for each in queue.ahead(job) if not queue.may_be_passed(each)), None)
    if first:
        waited = text.duration(queue.now - first.eligible)
        said = f"What is free is kept for job {first.label}, which is ahead in the queue and has waited for {waited}."
        return Wait("kept", f"behind job {first.label}", said, [first.id])
    if job.reason == "None":
        return Wait("starting", "about to start", "Enough is free, and Slurm has yet to look at the job.")
    said = f'Enough seems to be free, so the cause is unknown. Slurm gives the reason "{job.reason}".'
    return Wait("unknown", job.reason, said)


def explain(queue: Queue, job: Job, limit: Limit | None, unusable: Mapping[str, str]) -> Wait:
    """`unusable` says, by node, which GPUs are offline or in use outside Slurm."""
    found = by_reason(job)
    if found:
        return found
    suitable = queue.nodes_for(job)
    nodes = [node for node in suitable if node.takes_jobs]
    if len(nodes) >= job.request.node_count:
        found = by_reservation(queue, job, nodes) or by_limit(job, limit) or by_resources(queue, job, nodes, unusable)
        return found or by_order(queue, job)
    closed = [f"The node {node.name} takes no jobs ({node.why_closed})." for node in suitable if not node.takes_jobs]
    if closed:
        return Wait("node_closed", "its node is closed", f"{' '.join(closed[:JOBS_NAMED])} Ask the admin.")
    said = f'No node that you may see suits the job. Slurm gives the reason "{job.reason}".'
    return by_limit(job, limit) or Wait("unknown", job.reason, said)


def place(queue: Queue, job: Job, boosted: Collection[str]) -> str:
    """Say how many jobs are ahead of this one, and why."""
    has_fair_share = queue.settings.get("priorityweightfairshare", "0") != "0"
    tiers = {name: queue.tier(name) for name in {each.partition for each in queue.waiting}}
    counts: Counter[str] = Counter()
    for each in queue.ahead(job):
        if tiers[each.partition] > tiers[job.partition] and each.partition != paths.CPU_PARTITION:
            why = "in a queue that starts first"
        elif each.user in boosted and job.user not in boosted:
            why = "whose owner has a boost"
        elif each.id < job.id:
            why = "submitted earlier"
        else:
            why = (
                "whose owner has recently used less"
                if has_fair_share and each.user != job.user
                else "with more priority"
            )
        counts[why] += each.elements
    if not counts:
        return "It is first in the queue."
    listed = " and ".join(f"{plural(count, 'job')} {why}" for why, count in counts.items())
    return f"It is number {sum(counts.values()) + 1} in the queue, behind {listed}."
