"""Plan the role storage."""

from __future__ import annotations

import stat
from collections.abc import Mapping, Sequence
from typing import TypedDict

from ..module_utils import values
from ..module_utils.app.interface import storage_settings as layout
from ..module_utils.slurm.paths import COMMAND
from ..module_utils.storage import host
from ..module_utils.storage.host import StorageFacts
from ..module_utils.summary import Summary
from ..module_utils.system import disks, managed
from ..module_utils.system.model import Folder, SystemChanges
from . import templates

ROLE = "storage"
UNLIMITED = "unlimited"
QUOTA_OPTIONS = ("usrquota", "uquota", "quota", "usrjquota")
SCRIPTS = {"Prolog": "prolog.sh", "TaskProlog": "task-prolog.sh", "Epilog": "epilog.sh"}


class Request(TypedDict):
    folder: str  # empty if the role is to be turned off
    groups: list[str]
    expire_days: int
    quota_mib: int | None
    user_quotas_mib: dict[str, int]
    packages: list[str]


class StoragePlan(SystemChanges):
    folder: str
    mount: str
    contribution: dict[str, dict[str, str]]
    users: list[str]  # who gets a scratch folder
    limits_mib: dict[str, int]
    shared: dict[str, str]  # the folders to set up, by group
    apptainer: list[str]  # the files in which the bound folder changes
    needs_command: bool
    reloads_systemd: bool
    changes: list[str]
    summary: Summary


def quota(name: str, value: object) -> int:
    return 0 if values.trimmed(value).lower() == UNLIMITED else values.mebibytes(name, value, 1)


def read(variables: Mapping[str, object], remove: bool = False) -> Request:
    if remove or values.trimmed(variables["dir"]).lower() in values.NO:
        return Request(folder="", groups=[], expire_days=0, quota_mib=None, user_quotas_mib={}, packages=[])
    if values.unset(variables["dir"]) or not values.path(f"{ROLE}_dir", variables["dir"]).strip("/"):
        fix = "name a folder on the large disk, such as /data. To turn the role off, give false."
        raise values.refuse(f"{ROLE}_dir", variables["dir"], fix)
    days, default, own = variables["expire_days"], variables["quota"], f"{ROLE}_user_quotas"
    groups = values.word_list(f"{ROLE}_shared_groups", variables["shared_groups"])
    by_user = values.mapping(own, variables["user_quotas"])
    return Request(
        folder="/" + values.path(f"{ROLE}_dir", variables["dir"]).lstrip("/"),
        groups=[values.identifier(f"An entry of {ROLE}_shared_groups", group) for group in groups],
        expire_days=0 if values.unset(days) else values.count(f"{ROLE}_expire_days", days),
        quota_mib=None if values.unset(default) else quota(f"{ROLE}_quota", default),
        user_quotas_mib={values.user_name(own, user): quota(f"{own}.{user}", size) for user, size in by_user.items()},
        packages=["acl"] * bool(groups) + ["quota"] * bool(by_user or not values.unset(default)),
    )


def own_folders(asked: Request) -> dict[str, str]:
    """Return the mode of each folder that the role needs in the storage folder."""
    modes = {layout.SCRATCH: "0755", layout.EXPIRING: "0755", layout.JOB_TMP: "0755", layout.TRASH: "0700"}
    modes.update({layout.SHARED: "0755"} if asked["groups"] else {})
    return {f"{asked['folder']}/{name}": mode for name, mode in modes.items()}


def check_folders(asked: Request, facts: StorageFacts) -> None:
    """Root creates and deletes in these folders, so no user may be able to replace one of them."""
    folder, own = asked["folder"], own_folders(asked)
    for path, found in facts["paths"].items():
        mode, fix = found["mode"], ""
        if path not in own and path.startswith(f"{folder}/"):
            continue
        if not stat.S_ISDIR(mode):
            fix = f"{path} is a link or a file. Name the folder by its real path."
        elif found["uid"] or (mode & 0o022 and (path in own or not mode & stat.S_ISVTX)):
            fix = (
                f"others than root can change {path}. Name another folder, or run: chown root {path}; chmod go-w {path}"
            )
        elif not mode & 0o001 and own.get(path) != "0700":
            fix = f"users cannot enter {path}. Name another folder, or run: chmod o+x {path}"
        if fix:
            raise values.refuse(f"{ROLE}_dir", folder, fix)


def check_disk(asked: Request, facts: StorageFacts) -> None:
    mount, options = facts["mount"], {option.partition("=")[0] for option in facts["mount_options"]}
    if disks.NETWORK.fullmatch(facts["kind"]):
        fix = f"that is on the network ({facts['kind']}), and every job would wait for its server. Name a local disk."
        raise values.refuse(f"{ROLE}_dir", asked["folder"], fix)
    if asked["expire_days"] and "noatime" in options:
        fix = f"{mount} is mounted with noatime, so files that are read daily would expire. Mount it with relatime."
        raise values.refuse(f"{ROLE}_expire_days", asked["expire_days"], fix)
    if "quota" in asked["packages"] and options.isdisjoint(QUOTA_OPTIONS):
        is_default = asked["quota_mib"] is not None
        name, given = ("quota", f"{asked['quota_mib']}M") if is_default else ("user_quotas", asked["user_quotas_mib"])
        fix = f"{mount} has no user quotas. Turn them on as docs/storage.md describes, or unset this variable."
        raise values.refuse(f"{ROLE}_{name}", given, fix)


def limit_changes(chosen: layout.Settings, facts: StorageFacts) -> dict[str, int]:
    """A limit that the variables no longer ask for is lifted, unless an admin has changed it since."""
    previous = layout.parse(facts["files"][layout.FILE]["content"]) if layout.FILE in facts["files"] else None
    found = {}
    for user in facts["users"]:
        present, wanted = facts["limits_mib"].get(user, 0), chosen.quota_of(user)
        if wanted is None and previous and previous.quota_of(user) == present:
            wanted = 0
        if wanted is not None and wanted != present:
            found[user] = wanted
    return found


def summary(asked: Request, facts: StorageFacts) -> Summary:
    folder, days = asked["folder"], asked["expire_days"]
    found = [f"Scratch folders, caches and the jobs' TMPDIR are in {folder}, on the disk {facts['mount']}"]
    found += [f"The group {group} shares {folder}/{layout.SHARED}/{group}" for group in asked["groups"]]
    found += [f"Scratch files that are unused for {values.plural(days, 'day')} are deleted a week later"] * bool(days)
    notes = [
        f"{folder}/{layout.SCRATCH}/{user} belongs to the id {uid}, so {user} has no scratch folder. Move it away"
        for user, uid in facts["scratch"].items()
        if facts["users"].get(user, uid) != uid
    ]
    notes += [
        f"{ROLE}_user_quotas names {user}, who has not used this host yet"
        for user in asked["user_quotas_mib"]
        if user not in facts["users"]
    ]
    if not facts["has_sampler"]:
        notes.append("The sampler is off, so nothing scans or cleans the disk. Run gpunode disk-care daily, as root")
    return Summary(found=found, notes=notes, next=["Next: log in again, and run gpunode disk"])


def plan(asked: Request, facts: StorageFacts, new_groups: Sequence[Mapping[str, object]] = ()) -> StoragePlan:
    """`new_groups` are those that the role lab_users is going to add."""
    folder = asked["folder"]
    chosen = layout.Settings(folder, asked["expire_days"], asked["quota_mib"], asked["user_quotas_mib"])
    if folder:
        check_folders(asked, facts)
        check_disk(asked, facts)
    for group in set(asked["groups"]) - {*facts["groups"], *(each["name"] for each in new_groups)}:
        fix = "the host has no such group. Give it to its members in lab_users, or add it with groupadd."
        raise values.refuse(f"An entry of {ROLE}_shared_groups", group, fix)

    def render(name: str) -> str:
        return templates.render(ROLE, name, settings=chosen, layout=layout, command=COMMAND)

    names = {layout.FILE: "storage.ini", host.PROFILE: "profile.sh"}
    names.update({host.AT_LOGIN: "at-login.conf"} if facts["has_systemd"] else {})
    wanted = {path: render(name) for path, name in names.items() if folder}
    pending = managed.plan_files(wanted, facts["files"], facts["folders"])
    modes = {folder: "0755", **own_folders(asked)} if folder else {}
    pending["folders"] += [
        Folder(path=path, owner="root", mode=modes[path]) for path in modes if path not in facts["paths"]
    ]
    pending["packages"] = facts["missing_packages"]
    users = [user for user in facts["users"] if folder and user not in facts["scratch"]]
    limits = limit_changes(chosen, facts)
    shared = {group: f"{folder}/{layout.SHARED}/{group}" for group in asked["groups"] if not facts["groups"].get(group)}
    apptainer = [path for path, bound in facts["apptainer"].items() if bound != folder]
    needs_command = bool(folder) and not facts["has_command"]
    changes = [
        *managed.announce(pending),
        *["Install the command gpunode"] * needs_command,
        *(f"Add a scratch folder for {user}" for user in users),
        *(f"Set the quota of {user} to {f'{mib} MiB' if mib else UNLIMITED}" for user, mib in limits.items()),
        *(f"Share {path} with the group {group}" for group, path in shared.items()),
        *(f"{'Bind' if folder else 'Stop binding'} the storage folder in {path}" for path in apptainer),
    ]
    return {
        **pending,
        "folder": folder,
        "mount": facts["mount"],
        "contribution": {"scripts": {key: render(name) for key, name in SCRIPTS.items()}} if folder else {},
        "users": users,
        "limits_mib": limits,
        "shared": shared,
        "apptainer": apptainer,
        "needs_command": needs_command,
        "reloads_systemd": host.AT_LOGIN in (*(file["path"] for file in pending["files"]), *pending["obsolete"]),
        "changes": changes,
        "summary": summary(asked, facts) if folder else Summary(found=[], notes=[], next=[]),
    }
