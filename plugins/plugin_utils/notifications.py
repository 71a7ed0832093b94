"""Plan the role notifications. Only `secret_file` returns the URLs, and no error shows one."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import TypedDict

from ..module_utils import values
from ..module_utils.app.interface import notify_settings, sending
from ..module_utils.errors import Refusal
from ..module_utils.monitor.notifier import NotifierFacts
from ..module_utils.slurm.paths import COMMAND
from ..module_utils.summary import Summary
from ..module_utils.system import managed, records
from ..module_utils.system.model import SystemChanges
from . import templates

ROLE = "notifications"
MAX_URLS = 20


class NotificationsPlan(TypedDict):
    is_on: bool
    contribution: dict[str, object]
    summary: Summary


def url_list(name: str, given: object) -> list[str]:
    """Read a list of URLs, or a text in which commas or spaces separate them."""
    entries = (values.trimmed(each) for each in (given if isinstance(given, list) else [given]) if each is not None)
    urls = [url for entry in entries for url in re.split(r"[\s,]+(?=\w+://)", entry, maxsplit=MAX_URLS) if url]
    if len(urls) > MAX_URLS:
        raise Refusal(f"{name} has too many URLs. Give at most {MAX_URLS}.")
    for at, url in enumerate(urls, 1):
        if not sending.URL.fullmatch(url):
            fix = "Give an Apprise URL, such as ntfys://ntfy.sh/TOPIC. The value is not shown, because it is a secret."
            raise Refusal(f"Entry {at} of {name} is not a URL. {fix}")
    return list(dict.fromkeys(urls))


def read(variables: Mapping[str, object], proxy: Mapping[str, str]) -> notify_settings.Settings:
    mail = url_list(f"{ROLE}_mail_url", variables["mail_url"])
    if len(mail) > 1 or (mail and not re.match(r"(?i)mailtos?://", mail[0])):
        raise Refusal(f"{ROLE}_mail_url is not a mail server. Give one URL that begins with mailtos:// or mailto://.")
    return notify_settings.Settings(
        urls=url_list(f"{ROLE}_urls", variables["urls"]),
        mail_url="".join(mail),
        delay=values.count(f"{ROLE}_delay", variables["delay"], 1),
        proxy=dict(proxy),
    )


def plan(variables: Mapping[str, object]) -> NotificationsPlan:
    chosen, is_on = read(variables, {}), values.optional_flag(f"{ROLE}_enabled", variables["enabled"]) is not False
    urls, mail = values.plural(len(chosen["urls"]), "URL"), " and to --mail-user" if chosen["mail_url"] else ""
    found = [f"Problems are reported to {urls}" if chosen["urls"] else f"Problems are not reported: set {ROLE}_urls"]
    found.append(f"Messages about jobs go to the users' own URLs{mail}")
    return NotificationsPlan(
        is_on=is_on,
        contribution={"config": {"MailProg": notify_settings.MAIL_PROG}} if is_on else {},
        summary=Summary(found=found, notes=[], next=["Next: sudo gpunode notify test"] if chosen["urls"] else []),
    )


def files(host: NotifierFacts, is_on: bool) -> SystemChanges:
    names = {notify_settings.MAIL_PROG: "gpunode-job-mail"}
    names.update({notify_settings.UNIT: "gpunode-notify.service"} if host["systemd"] else {})
    wanted = {path: templates.render(ROLE, name, command=COMMAND) for path, name in names.items() if is_on}
    pending = managed.plan_files(wanted, host["files"], host["folders"])
    if is_on:
        pending["folders"] += managed.pending_folders(
            [(notify_settings.CONFIG_FOLDER, "root", "0755")], host["folders"]
        )
    return {**pending, "packages": host["missing_packages"] if is_on else []}


def secret_file(variables: Mapping[str, object], proxy: Mapping[str, str]) -> dict[str, str]:
    content = json.dumps({"format": records.FORMAT, "settings": read(variables, proxy)})
    return {"path": notify_settings.FILE, "content": content}
