"""Let one run at a time change a host.

No process of a run stays on the host between tasks, so the lock is a file that names its holder. The lock is valid only
while the holder is alive. The machine that runs the holder's ansible-playbook can check that process directly. Other
machines check whether the holder's SSH connection is still open.
"""

from __future__ import annotations

import contextlib
import fcntl
import getpass
import os
import socket
import time
from collections.abc import Iterator, Mapping
from typing import Any, TypedDict

from ..errors import Refusal
from ..system import files, kernel, managed, process, records

FOLDER = "/run/gpunode"
NAME = "lock"
# Without SSH connection sharing, each task opens a new connection. So a lock this recent counts as held even if its
# connection has closed.
GRACE_SECONDS = 120


class Run(TypedDict):
    machine: str  # the boot id and the PID namespace in which `process` is valid
    process: str
    description: str


class Holder(TypedDict):
    run: Run
    since: float
    connection: str


def identify(pid: object) -> str:
    """Return the process id with its start time, which is unique even if the id is reused. Empty if it has ended."""
    found = process.stat(pid)
    return f"{pid} {found.start_time}" if found and found.state != "Z" else ""


def is_running(identity: str) -> bool:
    return bool(identity) and identify(identity.split()[0]) == identity


def this_machine() -> str:
    boot = kernel.boot_id()
    return boot and f"{boot} {os.readlink('/proc/self/ns/pid')}"


def describe_run(pid: int) -> Run:
    description = f"{getpass.getuser()} on {socket.gethostname()}, process {pid}"
    return Run(machine=this_machine(), process=identify(pid), description=description)


def has_ended(run: Run) -> bool | None:
    """Whether the run has ended. Return None if it was started on another machine."""
    return not is_running(run["process"]) if run["machine"] and run["machine"] == this_machine() else None


def ssh_connection() -> str:
    """Identify the sshd process that this module runs under. Empty for a local connection."""
    pid = os.getppid()
    while (found := process.stat(pid)) and not found.name.startswith("sshd"):
        pid = found.parent
    return identify(pid)


def is_held_against(run: Run, holder: Holder) -> bool:
    if holder["run"] == run or has_ended(holder["run"]):
        return False
    # On the holder's machine the process itself can be checked, which is more reliable than its connection.
    if has_ended(holder["run"]) is False or (run["machine"] and run["machine"] == holder["run"]["machine"]):
        return True
    return is_running(holder["connection"]) or time.time() - holder["since"] < GRACE_SECONDS


@contextlib.contextmanager
def exclusive() -> Iterator[None]:
    """Run one module step at a time. A step continues after its run is killed, and the next run must wait for it."""
    os.makedirs(FOLDER, mode=0o700, exist_ok=True)
    folder = os.open(FOLDER, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        yield
    finally:
        os.close(folder)


def wait_for_steps() -> None:
    if os.path.isdir(FOLDER):
        with exclusive():
            return


def acquire(run: Run, ended: Run | None = None) -> Holder | None:
    """Take the lock, or return its holder. `ended` is a holder that the caller has found to be dead."""
    with exclusive():
        holder: Holder | None = records.load(NAME, FOLDER).get("holder")
        if holder and holder["run"] != ended and is_held_against(run, holder):
            return holder
        records.save(NAME, FOLDER, holder=Holder(run=run, since=time.time(), connection=ssh_connection()))
        return None


def take(run: Run, unchanged: Mapping[str, Any] | None = None, ended: Run | None = None) -> dict[str, object]:
    """`unchanged` has the `paths` that a plan was made from, and the `digest` that they must still have."""
    holder = acquire(run, ended)
    if not holder and unchanged and managed.digest(files.observe_files(unchanged["paths"])) != unchanged["digest"]:
        release(run)
        raise Refusal("Another run or an editor changed Slurm's files after this run had read them. Run again.")
    return {"holder": holder}


def release(run: Run) -> dict[str, object]:
    if records.load(NAME, FOLDER).get("holder", {}).get("run") == run:
        records.forget(NAME, FOLDER)
    return {}
