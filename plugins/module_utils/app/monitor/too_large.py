"""Keep a job that needs an offline GPU from stopping the queue.

Slurm takes a placeholder for a job that will end, and would keep the other GPUs idle until then.
"""

from __future__ import annotations

import re
import time
from collections import Counter
from collections.abc import Mapping

from ...slurm import syntax
from ...slurm.answers import Job
from .node import Node

# The usual interval of the health check.
SECONDS = 120


def fits(job: Job, nodes: Mapping[str, Counter[str]], node_count: int) -> bool:
    required = [nodes[name] for name in job.nodes if name in nodes]
    usable = required if len(required) >= node_count else nodes.values()
    most = {
        name: sorted((each[name] for each in usable), reverse=True)[:node_count] for name, _count in job.request.gres
    }
    return all(count <= sum(most[name]) for name, count in job.request.gres)


def find(node: Node, listed: list[Job]) -> list[Job]:
    """Return the waiting jobs that fit on no set of nodes while the placeholders run."""
    whole = {name: syntax.gres_counts(keys.get("gres", "")) for name, keys in node.config.nodes.items()}
    left = dict(whole)
    for job in (job for job in listed if job.is_placeholder and not job.is_waiting and job.nodes[0] in left):
        left[job.nodes[0]] = left[job.nodes[0]] - Counter(dict(job.request.gres))

    def is_too_large(job: Job) -> bool:
        # A job that names only its GPUs may be spread over more nodes than Slurm shows for it.
        shown = job.request.node_count
        return not fits(job, left, shown if fits(job, whole, shown) else len(whole))

    return [job for job in listed if job.is_waiting and job.gpus and not job.is_placeholder and is_too_large(job)]


def restart_waits(node: Node, listed: list[Job]) -> None:
    """Let the wait of these jobs begin again, before it is long enough for Slurm to keep GPUs for them."""
    bound = re.search(r"bf_min_age_reserve=(\d+)", node.settings.get("schedulerparameters", ""))
    if not bound:
        return
    for job in find(node, listed):
        if 0 < job.eligible <= time.time() - int(bound[1]) / 2:
            # With a short bound, the job also leaves the queue until the next health check.
            node.slurm.update_job(job.id, StartTime=f"now+{max(0, SECONDS - int(bound[1]))}")
