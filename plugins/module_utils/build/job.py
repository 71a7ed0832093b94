"""Run builds in a background process that outlives the SSH connection, and watch it from any later run.

Each prefix has at most one such job. It is a fork of the module, with all its code in memory, so Ansible may delete the
module's files.
"""

from __future__ import annotations

import contextlib
import fcntl
import json
import os
import signal
import socket
import time
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

from ..errors import Refusal
from ..system import files, managed, process
from . import logs
from .model import JobStatus, Outcome

KEEP_SECONDS = 7 * 24 * 3600
# This environment variable marks every process that a job starts, so that leftovers can be found.
MARK = "GPUNODE_BUILD_JOB"


def take(lock: IO[str]) -> bool:
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


class Jobs:
    """The jobs of one prefix. The running job holds a file lock, which the kernel releases if the job dies."""

    def __init__(self, state: str) -> None:
        self.folder = Path(state) / "jobs"
        self.mark = managed.digest(os.path.realpath(state))

    @contextlib.contextmanager
    def gate(self) -> Iterator[IO[str]]:
        """Yield the job's lock file, to one caller at a time.

        A watcher tests the lock by taking it briefly. Without the gate, another caller could mistake that watcher for a
        running job.
        """
        with open(self.folder / "gate", "a") as gate, open(self.folder / "lock", "a") as lock:
            fcntl.flock(gate, fcntl.LOCK_EX)
            try:
                yield lock
            finally:
                lock.close()
                fcntl.flock(gate, fcntl.LOCK_UN)

    def latest(self) -> str:
        return files.read_stripped(self.folder / "latest")

    def status(self, name: str) -> JobStatus:
        status: JobStatus = json.loads(files.read(self.folder / f"{name}.json") or "{}")
        return status

    def report(self, name: str, **news: object) -> None:
        files.write(f"{self.folder}/{name}.json", json.dumps({**self.status(name), **news}).encode(), 0o644)

    def start(self, request: str, work: Callable[[Callable[..., None]], Outcome]) -> str:
        """Start `work` unless a job is already running, and return the name of the running job."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with self.gate() as lock:
            if not take(lock):
                return self.latest()
            for old in self.folder.glob("*.json"):
                if old.stat().st_mtime < time.time() - KEEP_SECONDS:
                    old.unlink()
            name = str(time.time_ns())
            self.report(name, request=request, started=time.time(), host=socket.gethostname(), phase="start")
            files.write(f"{self.folder}/latest", name.encode(), 0o644)
            child = os.fork()
            if not child:
                self.detach(name, lock, work)
            os.waitpid(child, 0)
        return name

    def detach(self, name: str, lock: IO[str], work: Callable[[Callable[..., None]], Outcome]) -> None:
        """Run `work` as a daemon. This never returns, because Ansible's clean-up must not also run in the fork."""
        try:
            os.setsid()
            if os.fork():
                return
            os.chdir("/")
            nothing = os.open(os.devnull, os.O_RDWR)
            for descriptor in (0, 1, 2):
                os.dup2(nothing, descriptor)
            os.closerange(3, lock.fileno())
            os.closerange(lock.fileno() + 1, 1024)
            try:
                self.report(name, pid=os.getpid())
                self.end_leftovers()
                outcome = work(lambda **news: self.report(name, **news))
            except (Refusal, OSError) as error:
                outcome = {"failure": str(error)}
            except Exception:  # pylint: disable=broad-except
                outcome = {"failure": traceback.format_exc()}
            self.end_leftovers()
            self.report(name, outcome=outcome)
        finally:
            os._exit(0)  # pylint: disable=ansible-bad-function

    def end_leftovers(self) -> None:
        """Kill the processes that a job of this prefix left behind, which would write into the next job's folders."""

        def none_left() -> bool:
            found = False
            for entry in Path("/proc").glob("[0-9]*"):
                with contextlib.suppress(OSError):
                    if f"{MARK}={self.mark}".encode() in (entry / "environ").read_bytes().split(b"\0"):
                        os.kill(int(entry.name), signal.SIGKILL)
                        found = True
            return not found

        process.wait_until(none_left, 30)

    def is_running(self, name: str) -> bool:
        with self.gate() as lock:
            return self.latest() == name and not take(lock)

    def watch(self, name: str, seconds: float) -> dict[str, object]:
        """Wait up to `seconds` for the job to end. After two seconds, also return as soon as its phase changes."""
        before, began = self.status(name).get("phase"), time.monotonic()

        def news() -> bool:
            moved = time.monotonic() - began > 2 and self.status(name).get("phase") != before
            return moved or not self.is_running(name)

        process.wait_until(news, seconds)
        running = self.is_running(name)
        status = self.status(name)
        if running:
            return {"progress": describe(status)}
        killed = (
            f"The build was killed during '{status.get('phase')}', or its disk filled up. What was installed "
            f"before is untouched; run again to finish. Log: {status.get('log') or 'none yet'}"
        )
        return {"request": status.get("request"), "outcome": status.get("outcome", {"failure": killed})}


def output_since(log: str, offset: int) -> str:
    with open(log, "rb") as stream:
        stream.seek(offset)
        return files.decode(stream.read())


def describe(status: JobStatus) -> str:
    steps = logs.progress(output_since(status["log"], status["offset"])) if status.get("log") else ""
    parts = (status["phase"], steps, f"{logs.duration(time.time() - status['started'])} elapsed")
    return ", ".join(part for part in parts if part)
