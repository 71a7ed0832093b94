"""Tell users why a process of their login was killed."""

from __future__ import annotations

import contextlib
import os
import pwd
import re
import time
from typing import TypedDict

from ... import text
from ...system import records
from . import oom_scores, terminals

RECORD, KEPT, SHOWN_SECONDS = "killed", 200, 86400
# A priority below 8 marks the kernel's own messages. The process's name may hold any character.
KILLED = re.compile(
    r"[0-7],[^;]*;(?:Out|Memory cgroup out) of memory[^:]*: Killed process (\d+) \((.*)\) "
    r"total-vm:\d+kB, anon-rss:(\d+)kB, [^()]*"
    r"UID:(\d+) [^()]*oom_score_adj:(\d+)$"
)


class Kill(TypedDict):
    time: float
    user_id: int
    pid: int
    name: str
    memory_mib: int


def parse(message: str, now: float) -> Kill | None:
    found = KILLED.match(message.partition("\n")[0])
    if not found or int(found[5]) < oom_scores.LOGIN:
        return None
    return Kill(time=now, user_id=int(found[4]), pid=int(found[1]), name=found[2], memory_mib=int(found[3]) >> 10)


def describe(kill: Kill) -> str:
    clock = time.strftime("%H:%M", time.localtime(kill["time"]))
    return (
        f"Your process {kill['pid']} ({kill['name']}) was killed at {clock}, "
        f"when it had {text.gib(kill['memory_mib'])} GiB. The server had run out of memory, and logins give way to "
        "jobs. To reserve memory, run it as a job: srun --mem=SIZE --pty COMMAND"
    )


def stored() -> list[Kill]:
    return list(records.load(RECORD, records.MONITOR_FOLDER).get("kills", []))


def of_caller() -> list[Kill]:
    """The last three of the past day."""
    return [each for each in stored() if each["user_id"] == os.getuid() and time.time() - each["time"] < SHOWN_SECONDS][
        -3:
    ]


def report(message: str) -> None:
    """If this message of the kernel is about a login's process, tell its owner and keep it for `gpunode status`."""
    kill = parse(message, time.time())
    if kill:
        with contextlib.suppress(KeyError):
            terminals.write(pwd.getpwuid(kill["user_id"]).pw_name, f"gpunode: {describe(kill)}")
        with contextlib.suppress(OSError):
            records.save(RECORD, records.MONITOR_FOLDER, 0o644, kills=[*stored(), kill][-KEPT:])
