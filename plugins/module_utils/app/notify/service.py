"""The service gpunode-notify: look for problems, collect the messages about jobs, and deliver both.

It is separate from the sampler, so that it can report a dead sampler. No job and no daemon waits for it.
"""

from __future__ import annotations

import contextlib
import os
import signal
import time
import traceback
from collections.abc import Iterator
from pathlib import Path

from ... import text
from ...slurm.client import Slurm
from ...system import process
from ..monitor import lifetime, state
from . import jobs, outbox, problems, settings
from .delivery import Courier
from .problems import Problem
from .settings import Settings

INTERVAL = 10


class Notifier:
    def __init__(self, chosen: Settings) -> None:
        self.settings, self.box, self.is_stopping = chosen, outbox.Outbox(), False
        self.courier = Courier(chosen, self.box, lambda: self.is_stopping)
        # Since when each thing has differed from what the admin was last told.
        self.changed: dict[str, float] = {}
        self.logged: set[str] = set()

    @contextlib.contextmanager
    def surviving(self) -> Iterator[None]:
        """One part that fails must not silence the others. Each error is logged once."""
        try:
            yield
        except Exception:  # pylint: disable=broad-exception-caught
            if traceback.format_exc() not in self.logged:
                self.logged.add(traceback.format_exc())
                outbox.log(traceback.format_exc())

    def report(self, found: dict[str, Problem | None]) -> None:
        """Queue a message for each problem that has begun or ended, once that has lasted for the delay."""
        now, told = time.monotonic(), self.box.told
        self.changed = {key: self.changed.get(key, now) for key in found if bool(found[key]) != (key in told)}
        for key in [key for key, since in self.changed.items() if now - since >= self.settings["delay"]]:
            problem = found[key]
            del self.changed[key]
            if problem:
                told[key] = problem.title
                self.box.tell_admin(problem.title, text.printable(problem.body), "failure")
            else:
                self.box.tell_admin(f"Resolved: {told.pop(key)}", "This problem is over.", "success")
            self.box.save()

    def mark_routes(self) -> None:
        """Let job_submit.lua see who can be reached."""
        os.makedirs(settings.USER_MARKS, exist_ok=True)
        os.chmod(settings.USER_MARKS, 0o1733)
        if not self.settings["mail_url"]:
            Path(settings.MAIL_MARK).unlink(missing_ok=True)
        elif not os.path.exists(settings.MAIL_MARK):
            Path(settings.MAIL_MARK).touch()

    def step(self) -> None:
        slurm = Slurm.find()
        found: dict[str, Problem | None] = {}
        with self.surviving():
            jobs.prepare(slurm.config().settings.get("slurmuser", "root"))
            self.mark_routes()
        for check in problems.CHECKS if self.settings["urls"] else ():
            with self.surviving():
                found.update(check(slurm))
        with self.surviving():
            self.report(found)
            jobs.collect(self.box)
        self.box.expire()
        self.courier.deliver()

    def stop(self, *_signal: object) -> None:
        """A message that is being sent is recorded first. Otherwise it would be sent again after a restart."""
        self.is_stopping = True


def run() -> None:
    chosen = settings.load()
    if not chosen:
        return
    notifier = Notifier(chosen)
    signal.signal(signal.SIGTERM, notifier.stop)
    state.make_folder()
    Path("/proc/self/comm").write_text(settings.SERVICE, encoding="ascii")
    Path(settings.PID_FILE).write_text(f"{os.getpid()}\n", encoding="ascii")
    for _round in lifetime.rounds("notifier"):
        with notifier.surviving():
            notifier.step()
        if process.wait_until(lambda: notifier.is_stopping, min(INTERVAL, chosen["delay"])):
            return
