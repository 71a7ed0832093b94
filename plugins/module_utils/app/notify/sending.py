"""Send one message to one receiver, with Apprise or with the system's program mail."""

from __future__ import annotations

import json
import os
import re
import urllib.parse
from collections.abc import Mapping
from typing import NamedTuple

from ...system import process

URL = re.compile(r"[A-Za-z0-9]+://[^\x00-\x1f]*")
# Slurm's own defaults for MailProg.
MAIL_PROGRAMS = ("/bin/mail", "/usr/bin/mail")
SECONDS = 60
# Apprise's own command would take the URL as an argument, and print parts of it. Apprise waits only 4 seconds for an
# answer, so a slower receiver would get the message again with each attempt.
PROGRAM = """
import json, logging, sys
import apprise
logging.disable()
given, client = json.load(sys.stdin), apprise.Apprise()
if not client.add(given["url"]):
    sys.exit(3)
client[0].socket_read_timeout = max(client[0].socket_read_timeout, 20)
sys.exit(4 if given["title"] and not client.notify(given["body"], given["title"], given["kind"], "text") else 0)
"""
FAILURES = {
    3: "Apprise does not accept the URL",
    4: "the receiver cannot be reached, or has rejected the message",
    None: "the receiver does not answer",
}


class Receiver(NamedTuple):
    name: str  # for logs and errors, which must not show the URL
    url: str  # an Apprise URL, or else an address for the program mail
    user: str | None = None  # whose rights are used, if not the caller's


def numbered(owner: str, urls: list[str], user: str | None = None) -> list[Receiver]:
    return [Receiver(f"URL {at} of {owner} ({url.partition('://')[0]})", url, user) for at, url in enumerate(urls, 1)]


def mail_program() -> str | None:
    return next(filter(os.path.exists, MAIL_PROGRAMS), None)


def addressed(mail_url: str, address: str) -> str:
    """Return the mailto URL with this address instead of its own recipients."""
    start, _mark, query = mail_url.partition("?")
    kept = [each for each in query.split("&") if each and not re.match(r"(?i)(to|cc|bcc)=", each)]
    server = "/".join(start.split("/")[:3])
    return f"{server}?{'&'.join([*kept, f'to={urllib.parse.quote(address)}'])}"


def send(receiver: Receiver, title: str, body: str, kind: str, proxy: Mapping[str, str]) -> str | None:
    """Return why the message was not delivered, or None. Without a title, the URL is only checked."""
    url, user = receiver.url, receiver.user
    if not URL.fullmatch(url):
        done = process.run([mail_program() or "mail", "-s", title, url], SECONDS, user=user, stdin=body)
        return None if done.ok else "the program mail has failed"
    if url.lower().startswith("mailto") and "format=" not in url:
        url += f"{'&' if '?' in url else '?'}format=text"
    # A user can read the environment of their own process, so they get no proxy that has a password.
    environment = {} if user and "@" in "".join(proxy.values()) else proxy
    given = json.dumps({"url": url, "title": title, "body": body, "kind": kind})
    done = process.run(["/usr/bin/python3", "-I", "-c", PROGRAM], SECONDS, user=user, env=environment, stdin=given)
    return None if done.ok else FAILURES.get(done.status, "Apprise does not run")


def check(receiver: Receiver) -> str | None:
    """Return why Apprise cannot use the URL, or None. Nothing is sent."""
    return send(receiver, "", "", "", {})
