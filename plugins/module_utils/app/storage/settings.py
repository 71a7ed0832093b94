"""The settings that the role storage has written, and the layout of the storage folder."""

from __future__ import annotations

import configparser
from typing import NamedTuple

from ...system import files

FILE = "/etc/gpunode/storage.ini"
# These folders are in the storage folder. Only root can change them, so no user can redirect what root does there.
SCRATCH, JOB_TMP, SHARED = "scratch", "job-tmp", "shared"
TRASH, EXPIRING = f"{JOB_TMP}/.trash", f"{SCRATCH}/.expiring"
# This one is in each user's scratch folder.
CACHES = ".cache"
# Accounts with lower ids belong to the system, and get no scratch folder.
FIRST_UID = 1000


class Settings(NamedTuple):
    folder: str
    expire_days: int  # 0 turns the expiry off
    quota_mib: int | None  # 0 means unlimited, and None leaves the limits to the admin
    user_quotas_mib: dict[str, int]

    def quota_of(self, user: str) -> int | None:
        return self.user_quotas_mib.get(user, self.quota_mib)


def parse(text: str) -> Settings | None:
    parser = configparser.ConfigParser(interpolation=None)
    parser.read_string(text)
    if not parser.has_section("storage"):
        return None
    given = parser["storage"]
    pairs = (word.split(":") for word in given["user_quotas_mib"].split())
    return Settings(
        folder=given["folder"],
        expire_days=int(given["expire_days"]),
        quota_mib=int(given["quota_mib"]) if given["quota_mib"] else None,
        user_quotas_mib={user: int(mib) for user, mib in pairs},
    )


def load() -> Settings | None:
    """Return the settings, or None if the host has no storage folder."""
    return parse(files.read(FILE) or "")
