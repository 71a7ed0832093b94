"""Observe the lab's accounts, and maintain the role's block in each user's authorized_keys.

A user could replace that file with a symlink to any other file, so it is only opened with that user's permissions.
"""

from __future__ import annotations

import contextlib
import grp
import os
import pwd
import re
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from ..system import accounts, disks, files, host, isolated, records
from . import jobs, privacy
from .model import Account, User, UsersFacts

RECORD = "lab-users"
# An account that expired on this day, 1 January 1971, was locked by the role and not by an admin.
LOCK_DAY = 365
BEGIN, END = "# BEGIN lab_users: gpunode.hpc replaces these lines", "# END lab_users"
BLOCK = re.compile(rf"^{BEGIN}\s(.*?)^{END}\r?\n?", re.MULTILINE | re.DOTALL)
SECONDS, LARGEST_FILE = 20, 1 << 20


def keys_file(home: str) -> Path:
    return Path(home, ".ssh/authorized_keys")


def content(path: Path) -> str:
    if not path.exists():
        return ""
    if not path.is_file() or path.stat().st_size > LARGEST_FILE:
        raise OSError(f"{path} is not a file of at most 1 MiB")
    return path.read_bytes().decode(errors="surrogateescape")


def read_keys(home: str) -> dict[str, list[str]]:
    """Also list the paths for which sshd would ignore the keys, because anyone may write there."""
    path = keys_file(home)
    found = BLOCK.search(content(path))
    unsafe = [str(each) for each in (Path(home), path.parent, path) if each.exists() and each.stat().st_mode & 0o002]
    return {"keys": found[1].strip().splitlines() if found else [], "unsafe": unsafe}


def replace_keys(home: str, keys: Sequence[str]) -> dict[str, bool]:
    """Replace the role's block of keys, and keep the user's own lines."""
    path = keys_file(home)
    path.parent.mkdir(0o700, exist_ok=True)
    own = BLOCK.sub("", content(path))
    lines = [*([own.rstrip("\n")] if own else []), *([BEGIN, *keys, END] if keys else [])]
    files.write(str(path), "".join(f"{line}\n" for line in lines).encode(errors="surrogateescape"), 0o600)
    return {}


def describe(name: str, groups: Sequence[grp.struct_group], expiry: Mapping[str, int | None]) -> Account:
    user = pwd.getpwnam(name)
    read = isolated.call(partial(read_keys, user.pw_dir), name, SECONDS)
    return Account(
        uid=user.pw_uid,
        group=next((group.gr_name for group in groups if group.gr_gid == user.pw_gid), str(user.pw_gid)),
        comment=user.pw_gecos,
        shell=user.pw_shell,
        groups=[group.gr_name for group in groups if name in group.gr_mem],
        is_local=name in expiry,
        is_locked=expiry.get(name) == LOCK_DAY,
        ssh_keys=read.get("keys"),
        unsafe_paths=read.get("unsafe", []),
    )


def gather(wanted: list[User]) -> dict[str, UsersFacts]:
    host.require_root()
    record, groups, expiry = records.load(RECORD).get("groups", {}), grp.getgrall(), accounts.expiry_days()
    # A directory service does not list its users and groups, but answers for each of them.
    for name in {name for user in wanted for name in user["groups"]} - {group.gr_name for group in groups}:
        with contextlib.suppress(KeyError):
            groups.append(grp.getgrnam(name))
    names = filter(host.has_account, {*record, *(user["name"] for user in wanted)})
    found = {name: describe(name, groups, expiry) for name in names}
    shells = re.findall(r"^/\S+", files.read_stripped("/etc/shells"), re.MULTILINE)
    shadow, closed = files.read_stripped("/etc/shadow"), records.load(RECORD).get("closed", [])
    to_close = [
        user
        for user in map(pwd.getpwnam, sorted(found))
        if user.pw_name not in closed and privacy.is_open(user, shadow)
    ]
    homes = {
        user["name"]: pwd.getpwnam(user["name"]).pw_dir if user["name"] in found else f"/home/{user['name']}"
        for user in wanted
    }
    facts = UsersFacts(
        wanted=wanted,
        accounts=found,
        group_ids={group.gr_name: group.gr_gid for group in groups},
        user_ids={user.pw_name: user.pw_uid for user in (*pwd.getpwall(), *map(pwd.getpwnam, found))},
        shells=list(filter(os.path.exists, shells)),
        admins=sorted(accounts.admins()),
        has_network_homes=disks.is_on_network("/home"),
        home_owners={name: os.stat(home).st_uid for name, home in homes.items() if os.path.exists(home)},
        open_homes={**{user.pw_name: "" for user in to_close}, **privacy.in_use(to_close)},
        record=record,
        jobs=jobs.gather(found) if found else {},
    )
    return {"users": facts}


def finish(
    keys: Mapping[str, Sequence[str]], close: Sequence[str], record: Mapping[str, Sequence[str]]
) -> dict[str, object]:
    """Hold or release jobs, close homes, write keys and save the record. One broken home does not stop the rest."""
    problems = jobs.apply(record, {name for name, day in accounts.expiry_days().items() if day == LOCK_DAY})
    closed = set(records.load(RECORD).get("closed", []))
    for name in close:
        done = isolated.call(partial(privacy.close, pwd.getpwnam(name).pw_dir), name, SECONDS)
        closed.update([] if "error" in done else [name])
    for name, listed in keys.items():
        done = isolated.call(partial(replace_keys, pwd.getpwnam(name).pw_dir, listed), name, SECONDS)
        problems += [f"The SSH keys of {name} were not written: {done['error']}"] if "error" in done else []
    records.save(RECORD, groups=record, closed=sorted(closed))
    return {"changed": True, "problems": problems}
