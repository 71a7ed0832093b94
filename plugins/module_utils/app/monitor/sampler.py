"""Measure the GPUs at intervals, and hand each sample to the records, the metrics and the policies.

No job waits for anything that happens here.
"""

from __future__ import annotations

import contextlib
import os
import sys
import time
import traceback
from collections.abc import Iterator
from pathlib import Path

from ...hardware import readings
from ...slurm.answers import Job
from ...slurm.client import DaemonError, Slurm, SlurmError, unless_down
from ...system import files, process
from . import attribution, blocking, boosts, disk_care, disks, ended, lifetime, metrics, settings, sharing, state, store
from .allocations import Allocation, Allocations
from .idle import IdlePolicy
from .model import Sample
from .node import Node
from .settings import Settings

UNREACHABLE = "The sampler cannot reach"


def has_stuck_child() -> bool:
    """Whether an earlier nvidia-smi hangs in the driver. It cannot be killed, and a new one would hang as well."""
    children = files.read_stripped(f"/proc/self/task/{os.getpid()}/children").split()
    return any(child and child.state == "D" for child in map(process.stat, children))


def carry_idle_times(before: Sample, sample: Sample) -> None:
    since = {
        (card["index"], job["id"], job["start"]): job["idle_since"] for card in before["gpus"] for job in card["jobs"]
    }
    for card in sample["gpus"]:
        for job in (job for job in card["jobs"] if job["idle_since"]):
            job["idle_since"] = since.get((card["index"], job["id"], job["start"])) or job["idle_since"]


@contextlib.contextmanager
def noting_errors(problems: list[str]) -> Iterator[None]:
    """The GPUs are measured even while Slurm is down."""
    try:
        yield
    except SlurmError as error:
        problems.append(f"{UNREACHABLE} {error.daemon}." if isinstance(error, DaemonError) else str(error))


class Sampler:
    def __init__(self, chosen: Settings) -> None:
        self.settings = chosen
        self.last = state.latest_sample()
        self.published = 0.0
        self.allocations = Allocations()
        self.idle = IdlePolicy(chosen)
        self.recorder = ended.Recorder(chosen.retention_days)
        self.store = store.Writer(chosen.retention_days)

    def measure(self, node: Node) -> tuple[Sample, list[Job], dict[int, int]]:
        """Return the sample, all jobs, and the job id of each process."""
        listed: list[Job] = []
        held: dict[Job, Allocation] = {}
        seen = readings.failed(readings.HANGS) if has_stuck_child() else blocking.read_gpus(node)
        with state.locked():
            known, problems = state.health(), [f"The GPUs are not being measured: {seen.problem}."] * bool(seen.problem)
            with noting_errors(problems):
                listed = blocking.enforce(node, known, seen, self.allocations)
                held = self.allocations.of(node, node.running(listed))
        has_processes = held or any(reading.processes for reading in seen.by_uuid.values())
        job_of = node.slurm.job_of_each_process(node.name) if has_processes else {}
        now, cards = time.time(), node.cards()
        for card in cards:
            uuid = card["uuid"] or ""
            attribution.add_health(card, known)
            attribution.add_holdings(node, card, held)
            if uuid in seen.by_uuid and not seen.is_missing(uuid):
                attribution.add_measurements(node, card, seen.by_uuid[uuid], held, job_of, now)
        return Sample(time=now, interval=self.settings.interval, problems=problems, gpus=cards), listed, job_of

    def step(self) -> None:
        node = Node(Slurm.find())
        sample, listed, job_of = self.measure(node)
        by_id, now, seconds = {job.id: job for job in listed}, sample["time"], float(self.settings.interval)
        # After a gap in the samples, only one interval is counted, and the idle times start again.
        if self.last and not state.is_stale(self.last, now):
            seconds = max(0, now - self.last["time"])
            carry_idle_times(self.last, sample)
        before, self.last = self.last, sample
        self.store.add(sample, seconds, by_id, attribution.resident_mib(job_of))
        sample["problems"] += filter(None, [self.store.flush(now, node.is_private)])
        with noting_errors(sample["problems"]):
            self.idle.apply(node, sample, by_id)
            boosts.watch(node.slurm, listed)
            self.recorder.step(node, before, sample, listed)
        # A slurmctld that has just failed to answer is not waited for a second time.
        is_silent = any(problem.startswith(UNREACHABLE) for problem in sample["problems"])
        in_slurm = None if is_silent else unless_down(node.slurm.node, node.name)
        measured = disks.measure(node.settings)
        try:
            text = metrics.render(sample, by_id, node.is_private, in_slurm, measured)
            metrics.write(self.settings.metrics_folder, text)
        except OSError as error:
            sample["problems"].append(f"The metrics are not being written: {error}")
        if node.config.in_cluster and abs(now - self.published) >= sharing.SECONDS:
            self.published = now
            unless_down(sharing.publish, node, sample)
        state.save_sample(sample)
        disk_care.start_if_due(any(map(disks.is_filling, measured)), now)


def run() -> None:
    """Take samples, if the sampler is enabled."""
    chosen = settings.load()
    if not chosen:
        return
    state.make_folder()
    Path("/proc/self/comm").write_text(settings.SERVICE, encoding="ascii")
    Path(settings.PID_FILE).write_text(f"{os.getpid()}\n", encoding="ascii")
    sampler, last_error = Sampler(chosen), ""
    for _round in lifetime.rounds("sampler"):
        started = time.monotonic()
        try:
            sampler.step()
        except Exception:  # pylint: disable=broad-exception-caught
            # The next sample may succeed. Until then, the last one is shown as stale.
            if traceback.format_exc() != last_error:
                last_error = traceback.format_exc()
                with contextlib.suppress(OSError):
                    sys.stderr.write(last_error)
        # If the driver is slow, pause for as long as the sample took (up to 10 seconds), even beyond the interval.
        spent = time.monotonic() - started
        time.sleep(max(chosen.interval - spent, min(spent, 10)))
