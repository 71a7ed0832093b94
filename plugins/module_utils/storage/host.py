"""The facts and the steps of the role storage."""

from __future__ import annotations

import contextlib
import grp
import os
import pwd
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypedDict

from ..app.interface import disk_care, quotas, settings
from ..app.interface import storage_folders as folders
from ..app.interface import storage_settings as layout
from ..errors import Refusal
from ..slurm.paths import COMMAND
from ..system import accounts, disks, files, host, packages
from ..system.model import FileState

PROFILE = "/etc/profile.d/gpunode-storage.sh"
# systemd starts this unit as root at a user's first login, and the login waits for it.
AT_LOGIN = "/etc/systemd/system/user-runtime-dir@.service.d/gpunode-storage.conf"
FILES = (layout.FILE, PROFILE, AT_LOGIN)
BOUND = re.compile(r"^# BEGIN gpunode storage\nbind path = (.*)", re.MULTILINE)
OWN_FOLDERS = (layout.SCRATCH, layout.EXPIRING, layout.JOB_TMP, layout.TRASH, layout.SHARED)


class FolderState(TypedDict):
    uid: int
    mode: int  # with the file's type


class StorageFacts(TypedDict):
    files: dict[str, FileState]
    folders: dict[str, str]
    paths: dict[str, FolderState]  # of the storage folder, the folders above it, and the role's folders in it
    mount: str
    kind: str
    mount_options: list[str]
    users: dict[str, int]  # the ids of the users who can log in, and of those who have a scratch folder
    scratch: dict[str, int]  # the owner of each scratch folder
    limits_mib: dict[str, int]  # by user
    groups: dict[str, bool]  # for each of the wanted groups that exists, whether its folder is set up
    apptainer: dict[str, str]  # the folder that the role has bound in each apptainer.conf, or an empty string
    missing_packages: list[str]
    has_systemd: bool
    has_command: bool
    has_sampler: bool


def known_users(scratch: Mapping[str, int]) -> dict[str, int]:
    found = {name: uid for name, uid in host.people().items() if accounts.has_login_shell(pwd.getpwnam(name))}
    for name in scratch:
        with contextlib.suppress(KeyError):
            found[name] = pwd.getpwnam(name).pw_uid
    return found


def shared_folders(folder: str, groups: Sequence[str]) -> dict[str, bool]:
    found = {}
    for group in groups:
        with contextlib.suppress(KeyError, OSError):
            grp.getgrnam(group)
            found[group] = False
            found[group] = "system.posix_acl_default" in os.listxattr(f"{folder}/{layout.SHARED}/{group}")
    return found


def gather(folder: str, groups: Sequence[str], needed: Sequence[str], prefix: str) -> dict[str, StorageFacts]:
    """Without a folder, describe the one that the role has set up."""
    host.require_root()
    present = layout.load()
    folder = folder or (present.folder if present else "/")
    paths = [*map(str, Path(folder).parents), folder, *(f"{folder}/{name}" for name in OWN_FOLDERS)]
    states = {path: os.lstat(path) for path in paths if os.path.lexists(path)}
    has_scratch = os.path.isdir(f"{folder}/{layout.SCRATCH}")
    scratch, mount = folders.scratch_owners(folder) if has_scratch else {}, disks.mount_point(folder)
    kind, options = disks.mount_of(mount, files.read_stripped("/proc/self/mounts"))
    users, limits = known_users(scratch), quotas.report(mount)
    roots = ("", "/usr/local", f"{prefix}/pkg/apptainer/current/env")
    configs = files.observe_files(f"{root}/etc/apptainer/apptainer.conf" for root in roots)
    facts = StorageFacts(
        files=files.observe_files(FILES),
        folders=files.observe_folders(map(os.path.dirname, FILES)),
        paths={path: FolderState(uid=found.st_uid, mode=found.st_mode) for path, found in states.items()},
        mount=mount,
        kind=kind,
        mount_options=options.split(","),
        users=users,
        scratch=scratch,
        limits_mib={name: limits[uid].limit_mib for name, uid in users.items() if uid in limits},
        groups=shared_folders(folder, groups),
        apptainer={path: "".join(BOUND.findall(file["content"])) for path, file in configs.items()},
        missing_packages=packages.missing(needed) if needed else [],
        has_systemd=host.has_systemd(),
        has_command=os.path.exists(COMMAND),
        has_sampler=bool(settings.load()),
    )
    return {"storage": facts}


def set_quotas(mount: str, limits_mib: Mapping[str, int]) -> dict[str, bool]:
    if any(limits_mib.values()) and not quotas.are_enforced(mount):
        raise Refusal(f"{mount} is mounted for quotas, but they are off. Turn them on with: quotaon --user {mount}")
    for user, mib in limits_mib.items():
        quotas.set_limit(mount, pwd.getpwnam(user).pw_uid, mib)
    return {"changed": True}


def add_scratch_folders(users: Sequence[str]) -> dict[str, bool]:
    """Also have the sampler scan and clean with the new settings now, instead of tomorrow."""
    chosen = layout.load()
    if chosen:
        for user in users:
            folders.add_user(chosen, pwd.getpwnam(user))
    disk_care.make_due()
    return {"changed": bool(users)}
