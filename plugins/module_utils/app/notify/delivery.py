"""Deliver the outbox: each message once to each of its receivers, and in order."""

from __future__ import annotations

import contextlib
import pwd
import re
import time
from collections.abc import Callable
from typing import NamedTuple

from ... import text
from ...errors import Refusal
from ...system import managed, network
from . import jobs, outbox, sending, user_urls
from .outbox import Message, Outbox
from .sending import Receiver
from .settings import Settings

ADDRESS = re.compile(r"\w[\w.+-]*(@[\w.-]+)?", re.ASCII)
MAX_ADDRESSES = 5
# After this long, the users' messages wait for the next round, so that they cannot hold up the admin's.
ROUND_SECONDS = 10
MAX_PAUSE_SECONDS = 1800


class Outage(NamedTuple):
    since: float
    retry: float


def mail_receivers(chosen: Settings, given: str, user: str) -> list[Receiver]:
    """Return the receivers for a job's --mail-user. Without a URL for mail, they are those of a plain Slurm."""
    addresses = list(dict.fromkeys(filter(ADDRESS.fullmatch, re.split(r"[,\s]+", given))))[:MAX_ADDRESSES]
    if chosen["mail_url"]:
        urls = (sending.addressed(chosen["mail_url"], address) for address in addresses if "@" in address)
        return [Receiver(f"The mail for {user}", url) for url in urls]
    return [Receiver(f"The mail for {user}", address, user) for address in addresses if sending.mail_program()]


class Courier:
    def __init__(self, chosen: Settings, box: Outbox, must_stop: Callable[[], bool]) -> None:
        self.settings, self.box, self.must_stop = chosen, box, must_stop
        self.outages: dict[str, Outage] = {}
        self.last_turn: dict[int, float] = {}

    def offer(self, message: Message, receiver: Receiver, waiting: set[str]) -> bool:
        """Return whether the receiver has the message. `waiting` has the receivers that lack an earlier one."""
        key = managed.digest([receiver.url, receiver.user])
        if key in message["sent"]:
            return True
        outage = self.outages.get(key)
        if key in waiting or self.must_stop() or (outage and time.monotonic() < outage.retry):
            waiting.add(key)
            return False
        title = f"{network.short_hostname()}: {message['title']}"
        body = f"{message['body']}\nTime: {text.moment(message['time'])}"
        failure = sending.send(receiver, title, body, message["kind"], self.settings["proxy"])
        if not failure:
            self.outages.pop(key, None)
            message["sent"].append(key)
            self.box.save()
            return True
        if not outage:
            outbox.log(f"{receiver.name}: {failure}. Its messages are kept.")
        now = time.monotonic()
        since = outage.since if outage else now
        self.outages[key] = Outage(since, now + min((now - since) / 4, MAX_PAUSE_SECONDS))
        waiting.add(key)
        return False

    def hand_out(self, message: Message, receivers: list[Receiver], waiting: set[str]) -> None:
        taken = [self.offer(message, receiver, waiting) for receiver in receivers]
        if all(taken):
            self.box.messages.remove(message)
            self.box.save()

    def serve_user(self, uid: int, deadline: float) -> None:
        account = pwd.getpwuid(uid)
        waiting: set[str] = set()
        user = account.pw_name
        own = sending.numbered(user, user_urls.read(account), user)
        for message in [message for message in self.box.messages if message["uid"] == uid]:
            receivers = [*own, *mail_receivers(self.settings, message["address"], user)]
            if receivers and message["job"]:
                if not jobs.explain(message, user):
                    return
                self.box.save()
            self.hand_out(message, receivers, waiting)
            if time.monotonic() > deadline or self.must_stop():
                return

    def deliver(self) -> None:
        """Send the admin's messages, and then the users', beginning with the user who has waited longest."""
        receivers = sending.numbered("notifications_urls", self.settings["urls"])
        waiting: set[str] = set()
        for message in [message for message in self.box.messages if message["uid"] is None]:
            self.hand_out(message, receivers, waiting)
        deadline = time.monotonic() + ROUND_SECONDS
        users = {message["uid"] for message in self.box.messages if message["uid"] is not None}
        for uid in sorted(users, key=lambda uid: self.last_turn.get(uid, 0)):
            if time.monotonic() > deadline or self.must_stop():
                return
            self.last_turn[uid] = time.monotonic()
            # The messages wait while the user's account or home is unavailable.
            with contextlib.suppress(KeyError, Refusal):
                self.serve_user(uid, deadline)
