"""Check the backups and the notifications, on a host that has them."""

from __future__ import annotations

import os
import time

from .. import text, values
from ..app.interface import Outbox, notify_settings
from ..monitor import notifier
from ..system import records, services
from .findings import Finding, failed, passed

OVERDUE_SECONDS = 600


def backups() -> list[Finding]:
    last = records.load("backup", records.FOLDER)
    if last.get("error"):
        return failed("host.backup", last["error"], "Remove that cause, and run: bin/setup backup")
    return passed("host.backup", f"the last backup was made at {text.moment(last['time'])}") if last else []


def notifications() -> list[Finding]:
    """Nothing else notices that this service is dead, or that the admin's receiver takes no messages."""
    check, name = "host.notifications", notify_settings.SERVICE
    if not os.path.exists(notify_settings.FILE):
        return []
    if not services.find(notifier.SERVICE).running():
        return failed(check, f"{name} does not run.", "Run site.yml.")
    late = [each for each in Outbox().messages if each["uid"] is None and time.time() - each["time"] > OVERDUE_SECONDS]
    if late:
        evidence = f"{values.plural(len(late), 'message')} for the admin could not be delivered."
        return failed(check, evidence, "To find the receiver that fails, run: sudo gpunode notify test")
    return passed(check, f"{name} runs, and no message for the admin is overdue")
