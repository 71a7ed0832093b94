"""The service gpunode-notify, for the role notifications."""

from __future__ import annotations

import os
from collections.abc import Mapping

from .. import checks, values
from ..app.interface import notify_settings, sending
from ..errors import Refusal
from ..slurm.paths import COMMAND
from ..system import files, host, packages, process, records, removal, services
from ..system.model import ServiceFacts, System

SERVICE = services.Service(
    name=notify_settings.SERVICE,
    command=["setsid", "--fork", COMMAND, "notifier"],
    pid_files=[notify_settings.PID_FILE],
    watch=[notify_settings.FILE, notify_settings.UNIT],
    pid_seconds=30,
)


class NotifierFacts(ServiceFacts):
    missing_packages: list[str]


def gather(systems: Mapping[str, System]) -> dict[str, NotifierFacts]:
    """`services.gather` would return the text of the settings, with the URLs."""
    own = [notify_settings.UNIT, notify_settings.MAIL_PROG]
    is_current, needed = services.is_current(SERVICE), host.for_this_system(systems).get("packages", ["apprise"])
    facts = NotifierFacts(
        systemd=host.has_systemd(),
        files=files.observe_files(own),
        folders=files.observe_folders(map(os.path.dirname, [*own, notify_settings.FILE])),
        is_current=is_current,
        is_active=is_current or services.is_active(SERVICE),
        missing_packages=packages.missing(needed) if packages.missing(["apprise"]) else [],
    )
    return {"notifier": facts}


def start() -> dict[str, object]:
    """Let Apprise check the URLs, and start the service. One that is running keeps its URLs if a new one is wrong."""
    chosen = notify_settings.load()
    receivers = sending.numbered("notifications_urls", chosen["urls"] if chosen else [])
    receivers += (
        [sending.Receiver("notifications_mail_url", chosen["mail_url"])] if chosen and chosen["mail_url"] else []
    )
    for receiver in receivers:
        failure = sending.check(receiver)
        if failure:
            raise Refusal(f"{receiver.name}: {failure}. Correct it. `apprise --details` lists the forms of all URLs.")
    started = services.start([SERVICE])
    if not process.wait_until(lambda: os.path.isdir(notify_settings.USER_MARKS), 60):
        raise Refusal(f"{SERVICE.name} has not made its folders. See: journalctl --unit {SERVICE.name}")
    accepted = checks.passed(f"Apprise accepts {values.plural(len(receivers), 'URL')}, and {SERVICE.name} runs")
    return {"changed": started["changed"], "checks": [accepted]}


def remove(check_mode: bool) -> dict[str, bool]:
    """Stop the service, and delete the admin's URLs and the messages that wait."""
    present = [path for path in (notify_settings.FILE, *notify_settings.FOLDERS) if os.path.exists(path)]
    is_active = services.is_active(SERVICE)
    if not check_mode:
        services.disable(SERVICE)
        records.forget(f"daemon-{SERVICE.name}")
        for path in present:
            removal.delete(path)
    return {"changed": is_active or bool(present)}
