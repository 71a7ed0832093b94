"""The messages that wait to be sent, and the problems that the admin has been told about.

Both are one record, so that a restart neither repeats a message nor loses it.
"""

from __future__ import annotations

import contextlib
import os
import sys
import time
from collections import Counter
from typing import TypedDict

from ...system import records
from . import settings

KEEP_SECONDS = 3 * 86400
MAX_PER_USER = 200


class Message(TypedDict):
    id: str
    time: float
    uid: int | None  # the job's owner, or None for the admin
    address: str  # the job's --mail-user
    job: str  # a job whose explanation has yet to be added
    title: str
    body: str
    kind: str  # Apprise's info, success or failure
    sent: list[str]  # hashes of the URLs that have taken it


def log(line: str) -> None:
    with contextlib.suppress(OSError):
        sys.stderr.write(f"{line}\n")


def store(subfolder: str, name: str, **content: object) -> None:
    """Save a record on the disk, or else in memory."""
    on_disk, in_memory = (os.path.join(folder, subfolder) for folder in settings.FOLDERS)
    try:
        records.save(name, on_disk, **content)
    except OSError:
        records.save(name, in_memory, **content)
    else:
        records.forget(name, in_memory)


class Outbox:
    def __init__(self) -> None:
        stored = records.load("outbox", settings.FOLDERS[1]) or records.load("outbox", settings.FOLDERS[0])
        self.messages: list[Message] = stored.get("messages", [])
        # The title of each problem that is not over yet.
        self.told: dict[str, str] = stored.get("told", {})

    def save(self) -> None:
        store("", "outbox", messages=self.messages, told=self.told)

    def tell_admin(self, title: str, body: str, kind: str) -> None:
        self.messages.append(
            Message(id="", time=time.time(), uid=None, address="", job="", title=title, body=body, kind=kind, sent=[])
        )

    def expire(self) -> None:
        """Drop the messages that are too old, and the oldest ones of a user who has too many."""
        later, kept = Counter(message["uid"] for message in self.messages), []
        for message in self.messages:
            later[message["uid"]] -= 1
            if later[message["uid"]] < MAX_PER_USER and time.time() - message["time"] < KEEP_SECONDS:
                kept.append(message)
        if len(kept) < len(self.messages):
            log(f"Dropped messages that could not be delivered: {len(self.messages) - len(kept)}")
            self.messages = kept
            self.save()
