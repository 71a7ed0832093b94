"""Warn the owner of a job that leaves its GPUs idle, and cancel it later if the settings say so."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Literal

from ...slurm.answers import Job
from ...text import duration
from . import terminals
from .model import Sample
from .node import Node
from .settings import Settings


def is_alone(job: Job) -> bool:
    return len(job.nodes) == 1 and "+" not in job.label


class IdlePolicy:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.warned: dict[tuple[int, int], float] = {}

    def due(self, sample: Sample, jobs: Mapping[int, Job]) -> Iterator[tuple[Literal["warn", "cancel"], Job, float]]:
        """Yield each action that is due, with its job and the seconds for which the job has been idle.

        One idle GPU is enough for a warning. A job is cancelled only if all of its GPUs are idle, and only once the
        full time between the two limits has passed since the warning. A job on several nodes and a heterogeneous job
        are never cancelled, because their other parts may be working.
        """
        warn, cancel, now = self.settings.idle_warn_seconds, self.settings.idle_cancel_seconds, sample["time"]
        seconds: dict[Job, list[float]] = {}
        for each in (each for card in sample["gpus"] for each in card["jobs"]):
            seconds.setdefault(jobs[each["id"]], []).append(now - (each["idle_since"] or now))
        idle = {job: each for job, each in seconds.items() if warn and max(each) >= warn}
        self.warned = {job.run: self.warned[job.run] for job in idle if job.run in self.warned}
        for job in (job for job in idle if job.user not in self.settings.idle_exempt_users):
            if job.run not in self.warned:
                self.warned[job.run] = now
                yield "warn", job, max(idle[job])
            elif 0 < cancel <= min(*idle[job], warn + now - self.warned[job.run]) and is_alone(job):
                yield "cancel", job, min(idle[job])

    def apply(self, node: Node, sample: Sample, jobs: Mapping[int, Job]) -> None:
        limit = self.settings.idle_cancel_seconds
        threat = f" It will be cancelled once all of its GPUs have been idle for {duration(limit)}."
        for action, job, seconds in self.due(sample, jobs):
            if action == "warn":
                message = f"gpunode: Job {job.id} has left a GPU idle for {duration(seconds)}."
                message += threat if limit and is_alone(job) else " Please end it if you no longer need it."
            else:
                message = f"gpunode: Job {job.id} is cancelled, because its GPUs were idle for {duration(seconds)}."
            node.slurm.notify(job, message)
            terminals.write(job.user, message)
            if action == "cancel":
                node.slurm.update_job(job.label, AdminComment=message)
                node.slurm.cancel(job.label)
