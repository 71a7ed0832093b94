"""The settings of the service gpunode-notify, and the paths of its files."""

from __future__ import annotations

from typing import TypedDict

from ...system import records

SERVICE = "gpunode-notify"
UNIT = f"/etc/systemd/system/{SERVICE}.service"
PID_FILE = f"{records.MONITOR_FOLDER}/notify.pid"
# Only root can read this record, because it holds the URLs.
CONFIG_FOLDER, NAME = "/etc/gpunode", "notifications"
FILE = f"{CONFIG_FOLDER}/{NAME}.json"
MAIL_PROG = "/usr/local/sbin/gpunode-job-mail"
# The second folder is in memory, and takes what the first cannot while the disk is full.
FOLDERS = (f"{records.FOLDER}/notify", f"{records.MONITOR_FOLDER}/notify")
# job_submit.lua cannot read any URL, so it looks for these marks: the server has a URL for mail, or a user has one.
MAIL_MARK, USER_MARKS = f"{FOLDERS[0]}/sends-mail", f"{FOLDERS[0]}/users"


class Settings(TypedDict):
    urls: list[str]
    mail_url: str
    delay: int  # the seconds for which a problem must last, or be over, before the admin is told
    proxy: dict[str, str]  # environment variables


def load() -> Settings | None:
    return records.load(NAME, CONFIG_FOLDER).get("settings")
