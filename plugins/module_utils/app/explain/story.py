"""Put together what `gpunode job` says of one job or of an array."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import NamedTuple

from ... import text
from ...slurm import paths
from ...slurm.answers import Job
from ...slurm.details import Details
from ..monitor import boosts, state
from ..monitor.node import Node
from . import endings, limits, logs, lookup, suggestion, waiting
from .logs import Tail
from .queue import Queue, is_competing


class Story(NamedTuple):
    cause: str
    sentences: Sequence[str]
    blocked_by: Sequence[int] = ()
    expected_start: int | None = None
    suggestion: Sequence[str] = ()
    tails: Sequence[Tail] = ()


def unusable_gpus(node: Node) -> dict[str, str]:
    return {node.name: "; ".join(dict.fromkeys(node.blocked(state.health()).values()))}


def limit_of(queue: Queue, job: Job, known: dict[str, int]) -> waiting.Limit | None:
    """A QOS of the site's own may have any limit, so only Slurm's reason counts for a job that has one."""
    keys = queue.keys_of(job.partition)
    gpus = limits.of_user(job.user, keys, known)
    if gpus is None or not job.qos.startswith(("normal", paths.ORDINARY_QOS)):
        return None
    own = [each for each in queue.running if each.user == job.user and each.gpus]
    return waiting.Limit(
        gpus, [each for each in own if limits.own_qos(queue.keys_of(each.partition)) == limits.own_qos(keys)]
    )


def of_waiting(node: Node, details: Details) -> Story:
    slurm = node.slurm
    queue = Queue(node.config, slurm.jobs(), slurm.nodes(), slurm.maintenance(every_reservation=True))
    job = next((each for each in queue.waiting if each.id == details.id), None)
    if not job:
        return Story("starting", ["The job has just left the queue. Run this command again."])
    known = limits.by_qos(slurm) if job.gpus else {}
    limit = limit_of(queue, job, known or {})
    wait = waiting.explain(queue, job, limit, unusable_gpus(node))
    said, start = [wait.explanation], wait.start
    if job.reason == "BeginTime" and details.note.startswith(paths.REFUSED_MARK):
        said = [f"{details.note.partition(': ')[2]} It will try again on another GPU."]
    # Under PrivateData, other users' jobs are not listed.
    if node.is_private:
        return Story(wait.cause, said, wait.blocked_by, start or queue.slurms_start(job))
    is_sure = known is not None and (limit or wait.cause != "gpu_limit")
    options = suggestion.find(queue, job, limit.left if limit else job.gpus) if is_sure else []
    said += [f"With {' '.join(options)} this job would start now."] if options else []
    if is_competing(job) and wait.cause in ("gpus", "memory", "cpu", "exclusive", "kept"):
        start = queue.expected_start(job)
        said.append(waiting.place(queue, job, [each["user"] for each in boosts.current()]))
        unknown = "Its start cannot be predicted from the time limits of the other jobs."
        said.append(
            f"If the other jobs run to their time limits, it starts at {text.moment(start)}." if start else unknown
        )
    return Story(wait.cause, said, wait.blocked_by, start, options)


def of_running(job: Details) -> list[str]:
    if job.state in ("SUSPENDED", "STOPPED"):
        return ["The job is suspended, and keeps its GPUs. An admin can resume it."]
    ran = max(0, time.time() - job.start)
    left = f"has {text.duration(max(0, 60 * job.minutes - ran))} left" if job.minutes else "has no time limit"
    fault = [job.note.partition(": ")[2]] if job.note.startswith(paths.FAULT_MARK) and not job.restarts else []
    return [f"The job has run for {text.duration(ran)}, and {left}.", *fault]


def of_job(node: Node, job: Details, earlier_runs: Sequence[Details]) -> Story:
    before = endings.earlier_runs(job, [run for run in earlier_runs if run.id == job.id])
    tails = [logs.tail(job, path) for path in logs.paths_of(job)] if job.start else []
    if job.has_ended or job.state == "UNKNOWN":
        ending = endings.explain(job, tails, node.config)
        story = Story(ending.cause, [ending.explanation])
    else:
        story = Story("running", of_running(job)) if job.start else of_waiting(node, job)
    tails = [] if story.cause == "output_file" else tails
    return story._replace(sentences=[*story.sentences, *filter(None, [before])], tails=tails)


def of_array(node: Node, found: lookup.Found) -> Story:
    """Explain the elements that wait, and the first one that has failed."""
    counts = lookup.tally(found.jobs)
    listed = ", ".join(
        f"{counts[name]} {name}" for name in ("completed", "failed", "cancelled", "running", "waiting") if counts[name]
    )
    whole = Story(
        lookup.phase(lookup.array_state(found.jobs)), [f"This is an array with {lookup.progress(counts)}: {listed}."]
    )
    first = {lookup.phase(job.state): job for job in reversed(found.jobs)}
    if "failed" in first:
        story = of_job(node, first["failed"], found.earlier_runs)
        said = [f"The first element that failed is {first['failed'].label}.", *story.sentences]
        whole = story._replace(sentences=[*whole.sentences, *said])
    if "waiting" in first:
        story = of_job(node, first["waiting"], ())
        said = [f"The next element waits. {story.sentences[0]}", *story.sentences[1:]]
        whole = story._replace(sentences=[*whole.sentences, *said], tails=whole.tails)
    return whole
