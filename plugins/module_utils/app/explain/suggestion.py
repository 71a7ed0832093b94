"""Find the smallest change with which a waiting job would start now. If in doubt, there is none."""

from __future__ import annotations

from ... import text
from ...slurm import syntax
from ...slurm.answers import Job, NodeState
from .queue import YEAR, Queue, is_competing

GIB = 1024
# The suggestion must still hold when the user has read it.
MARGIN_SECONDS = 60


def latest_end(queue: Queue, job: Job, node: NodeState) -> int | None:
    """Return when a job that starts now must have ended. None means that no new job may start."""
    others = [each for each in queue.rivals(job) if each.id != job.id]
    # If the job keeps others waiting, they take what is free as soon as it is cancelled.
    if others and not queue.may_be_passed(job):
        return None
    soon = queue.passing_seconds - min(MARGIN_SECONDS, queue.passing_seconds // 10)
    ends = [queue.slurms_start(each) or 0 for each in others if queue.now - each.eligible >= soon]
    reserved = queue.reservation_on(node)
    return min([*ends, reserved["start"] if reserved else queue.now + 2 * YEAR]) or None


def time_option(queue: Queue, job: Job, node: NodeState) -> list[str] | None:
    left = ((latest_end(queue, job, node) or 0) - queue.now - MARGIN_SECONDS) // 60
    if (job.request.minutes or YEAR // 60) < left:
        return []
    fitting = left - min(15, -(-left // 10))
    return [f"--time={text.clock(fitting)}"] if fitting > 0 else None


def size_options(queue: Queue, job: Job, node: NodeState, allowed_gpus: int) -> tuple[int, list[str]] | None:
    """Return the number of GPUs that the job could have on the node, and the options that make it fit there."""
    asked, free, options = job.request, queue.free_for(job, node), []
    kind = max((name for name, _count in asked.gres), key=len, default="gpu")
    usable = kind if free[kind] else "gpu"
    gpus = min(job.gpus, free[usable], allowed_gpus)
    if job.gpus and (gpus, usable) != (job.gpus, kind):
        if gpus < 1 or asked.tasks > 1:
            return None
        options.append(f"--gpus={usable[4:]}{':' * (usable != 'gpu')}{gpus}")
    cpus = min(asked.cpus, free["cpu"]) // asked.tasks
    memory = asked.mib_per_gpu * gpus or asked.memory_mib
    # With --mem-per-cpu, Slurm gives memory for each thread of the job's cores.
    cores = -(-cpus // node.threads) * asked.tasks
    lacks_memory = (memory if asked.mib_per_gpu else memory * max(1, cores * node.threads / asked.cpus)) > free[
        "memory"
    ]
    if not cpus or cores * node.threads > free["cpu"] or (lacks_memory and free["memory"] < GIB):
        return None
    # A job that gave --mem-per-cpu would get the default CPUs of its GPUs once it gives --mem instead.
    default_cpus = gpus * node.cpus // max(1, syntax.gres_counts(node.gres)["gpu"])
    if asked.cpus > free["cpu"] or (lacks_memory and not asked.mib_per_gpu and default_cpus > free["cpu"]):
        if "maxmempercpu" in queue.keys_of(job.partition):
            return None
        options.append(f"--cpus-per-task={cpus}")
    if lacks_memory:
        options.append(f"--mem={max(GIB, min(memory, free['memory'])) // GIB}G")
    return gpus, options


def find(queue: Queue, job: Job, allowed_gpus: int) -> list[str]:
    """Return the options that replace the job's own. `allowed_gpus` is what the owner's GPU limit leaves."""
    asked = job.request
    is_plain = asked.node_count == 1 and not (asked.is_exclusive or asked.features or job.shards or "+" in job.label)
    if not is_plain or not (is_competing(job) or job.reason == "QOSMaxGRESPerUser"):
        return []
    found = []
    for node in queue.nodes_of(job.partition):
        if node.takes_jobs and node.name in (job.nodes or [node.name]):
            size, time = size_options(queue, job, node, allowed_gpus), time_option(queue, job, node)
            if size and time is not None:
                found.append((size[0], size[1] + time))
    return min(found, key=lambda each: (-each[0], len(each[1])), default=(0, []))[1]
