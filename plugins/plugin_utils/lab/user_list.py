"""Check the variable lab_users."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping

from ...module_utils import values
from ...module_utils.lab.model import User
from . import ssh_keys

VARIABLE = "lab_users"
MAX_USERS = 2000
FIRST_ID, LAST_ID = 1000, 2**31 - 1
FIELDS = ("name", "uid", "comment", "shell", "groups", "ssh_keys", "state")


def read_name(variable: str, given: object) -> str:
    name = values.trimmed(given)
    if given is None or isinstance(given, bool) or not re.fullmatch(r"[A-Za-z_][\w.@-]{0,63}", name, re.ASCII):
        raise values.refuse(variable, given, "give a name that begins with a letter, such as ann or ann.lee.")
    return name


def read_user(variable: str, given: object) -> User:
    entry = values.record(variable, {"name": given} if isinstance(given, str) else given, FIELDS)
    uid = None if values.unset(entry.get("uid")) else values.count(f"{variable}.uid", entry["uid"], FIRST_ID)
    if uid and (uid > LAST_ID or uid in (65534, 65535)):
        raise values.refuse(f"{variable}.uid", uid, f"give a number up to {LAST_ID}, other than 65534 and 65535.")
    comment = None if values.unset(entry.get("comment")) else values.trimmed(entry["comment"])
    if comment and (":" in comment or not comment.isprintable() or len(comment) > 200):
        raise values.refuse(
            f"{variable}.comment", comment[:60], "give one line of up to 200 characters, with no colon."
        )
    state = "present" if values.unset(entry.get("state")) else entry["state"]
    groups = values.word_list(f"{variable}.groups", entry.get("groups"))
    return User(
        name=read_name(f"{variable}.name", entry.get("name")),
        uid=uid,
        comment=comment,
        shell=values.optional_path(f"{variable}.shell", entry.get("shell")),
        groups=[read_name(f"An entry of {variable}.groups", name) for name in groups],
        ssh_keys=ssh_keys.lines_of(f"{variable}.ssh_keys", entry.get("ssh_keys")),
        is_present=values.choice(f"{variable}.state", state, ("present", "absent")) == "present",
    )


def read(variables: Mapping[str, object]) -> dict[str, list[User]]:
    listed = values.word_list(VARIABLE, variables[VARIABLE])
    if len(listed) > MAX_USERS:
        raise values.refuse(VARIABLE, f"{len(listed)} users", f"give at most {MAX_USERS}. Use LDAP for more.")
    users = [read_user(f"{VARIABLE}[{at}]", each) for at, each in enumerate(listed)]
    # Slurm's accounting does not tell names apart by their case.
    names, ids = Counter(user["name"].lower() for user in users), Counter(str(user["uid"] or "") for user in users)
    for field, counts in (("name", names), ("uid", ids)):
        for value, times in counts.items():
            if value and times > 1:
                raise values.refuse(f"A {field} in {VARIABLE}", value, "two entries have it. Give each user their own.")
    ssh_keys.check({f"{VARIABLE}[{at}].ssh_keys": user["ssh_keys"] for at, user in enumerate(users)})
    return {"users": users}
