"""Plan one host's part of the role lab_users."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TypedDict

from ...module_utils import values
from ...module_utils.errors import Refusal
from ...module_utils.lab.model import Account, User, UsersFacts
from ...module_utils.lab.users import LOCK_DAY
from ...module_utils.summary import Summary
from .ids import Ids
from .user_list import FIRST_ID, VARIABLE

JOBS_SHOWN = 5


class Group(TypedDict):
    name: str
    gid: int


class AccountChange(TypedDict):
    """Options of the module ansible.builtin.user."""

    name: str
    uid: int
    group: str
    groups: list[str]
    comment: str
    shell: str
    expires: int | None  # None leaves the expiry date unchanged
    create_home: bool


class UsersPlan(TypedDict):
    groups: list[Group]
    accounts: list[AccountChange]
    ssh_keys: dict[str, list[str]]
    record: dict[str, list[str]]
    new_homes: list[str]
    close: list[str]  # the users whose homes become private
    problems: list[str]  # why users cannot log in
    changes: list[str]
    summary: Summary


def guard(user: User, account: Account | None, facts: UsersFacts, uid: int | None) -> None:
    """Refuse an entry that is unsafe, or that conflicts with the host's accounts."""
    name = user["name"]
    entry = f"The entry {name} of {VARIABLE}"
    if name in facts["admins"] and not user["is_present"]:
        raise Refusal(
            f"{entry} has state: absent, which would lock out the account that runs Ansible. "
            "Run Ansible as another user."
        )
    if account and account["uid"] < FIRST_ID:
        raise Refusal(f"{entry} names a system account, with the id {account['uid']}. Choose another name.")
    if user["shell"] and user["shell"] not in facts["shells"]:
        fix = f"the host has no such login shell. Install it, or use one of {', '.join(facts['shells'])}."
        raise values.refuse(f"The shell of {name} in {VARIABLE}", user["shell"], fix)
    if account and uid and account["uid"] != uid:
        raise Refusal(
            f"{entry} needs the user id {uid} (from its uid or another host), but here it has {account['uid']}. "
            f"Correct the entry, or run here: usermod --uid {uid} {name}"
        )
    if account or not user["is_present"]:
        return
    if facts["home_owners"].get(name, uid) != uid:
        owner = facts["home_owners"][name]
        raise Refusal(
            f"{entry} gets the user id {uid}, but /home/{name} exists and belongs to the id {owner}, so the user could "
            f"not log in. Give the entry uid: {owner}, or move that folder away, or run: chown -R {uid} /home/{name}"
        )
    other = next((other for other, each in facts["user_ids"].items() if each == uid), None)
    if other:
        raise Refusal(f"{entry} needs the user id {uid}, which {other} has on this host. Give one of them another.")
    if "@" in name or len(name) > 32:
        raise Refusal(
            f"{entry} is unknown here, and is not a valid name for a local account. Check the directory service."
        )
    # The new user would get that group's rights, such as those of sudo or docker.
    if facts["group_ids"].get(name, FIRST_ID) < FIRST_ID:
        raise Refusal(f"{entry} has the name of one of the system's groups. Choose another name.")


def new_groups(facts: UsersFacts, ids: Ids, accounts: Sequence[AccountChange]) -> Iterator[Group]:
    needed = {name for each in accounts for name in (each["group"], *each["groups"]) if not name.isdigit()}
    for name in sorted(needed - set(facts["group_ids"])):
        other = next((other for other, gid in facts["group_ids"].items() if gid == ids["groups"][name]), None)
        if other:
            raise Refusal(
                f"The group {name} in {VARIABLE} needs the id {ids['groups'][name]}, which {other} has on this host. "
                f"Give {other} another id with groupmod --gid."
            )
        yield Group(name=name, gid=ids["groups"][name])


def wanted_groups(user: User, account: Account | None, facts: UsersFacts) -> list[str]:
    """Return the user's groups. Only groups that the role added are removed, and never from Ansible's own account."""
    present = account["groups"] if account else []
    given = () if user["name"] in facts["admins"] else facts["record"].get(user["name"], ())
    return sorted(
        {*(name for name in present if name not in given), *user["groups"]} if user["is_present"] else present
    )


def differences(user: User, account: Account, groups: Sequence[str]) -> Iterator[str]:
    if account["is_locked"] == user["is_present"]:
        yield "unlock the account" if account["is_locked"] else "lock the account"
    if set(groups) != set(account["groups"]):
        yield f"groups {', '.join(account['groups']) or 'none'} -> {', '.join(groups) or 'none'}"
    if user["shell"] not in (None, account["shell"]):
        yield f"shell {account['shell']} -> {user['shell']}"
    if user["comment"] not in (None, account["comment"]):
        yield f"comment -> {user['comment']}"


def plan_account(user: User, facts: UsersFacts, ids: Ids, creates_homes: bool) -> tuple[AccountChange, str] | None:
    """Return the change to an account and its description, or None if the account needs no change."""
    name, account = user["name"], facts["accounts"].get(user["name"])
    guard(user, account, facts, ids["users"].get(name))
    groups = wanted_groups(user, account, facts)
    changes = "; ".join(differences(user, account, groups)) if account else ""
    if not (changes if account else user["is_present"]):
        return None
    if account and not account["is_local"]:
        raise Refusal(f"{name} in {VARIABLE} comes from a directory service. Make this change there: {changes}.")
    change = AccountChange(
        name=name,
        uid=account["uid"] if account else ids["users"][name],
        group=account["group"] if account else ids["primary_groups"][name],
        groups=groups,
        comment=user["comment"] or (account["comment"] if account else ""),
        shell=user["shell"] or (account["shell"] if account else "/bin/bash"),
        expires=LOCK_DAY * 86400 if not user["is_present"] else -1 if account and account["is_locked"] else None,
        create_home=creates_homes and not account,
    )
    return change, f"Change {name}: {changes}" if account else f"Add the user {name} with the id {change['uid']}"


def login_problems(facts: UsersFacts) -> Iterator[str]:
    for name in (user["name"] for user in facts["wanted"] if user["is_present"] and user["ssh_keys"]):
        account = facts["accounts"].get(name)
        if account and facts["home_owners"].get(name, 0) not in (0, account["uid"]):
            yield f"{name} cannot log in, because the home belongs to another user. Run: chown -R {name}: ~{name}"
        for path in account["unsafe_paths"] if account else ():
            yield f"{name} cannot log in, because anyone may write to {path}. Run: chmod go-w {path}"


def locked_users(facts: UsersFacts) -> list[str]:
    """Return the users who are locked after this run. Those who were taken off the list stay as they are."""
    is_locked = {name: account["is_locked"] for name, account in facts["accounts"].items()}
    is_locked.update({user["name"]: not user["is_present"] for user in facts["wanted"] if user["name"] in is_locked})
    return sorted(name for name in is_locked if is_locked[name])


def job_changes(facts: UsersFacts) -> Iterator[str]:
    locked = locked_users(facts)
    for name, jobs in (facts["jobs"] or {}).items():
        verb, labels = ("Hold", jobs["waiting"]) if name in locked else ("Release", jobs["held"])
        if labels:
            yield f"{verb} the waiting jobs of {name}: {values.first_few(labels, JOBS_SHOWN)}"


def job_notes(facts: UsersFacts) -> Iterator[str]:
    locked = locked_users(facts)
    if facts["jobs"] is None and (locked or any(account["is_locked"] for account in facts["accounts"].values())):
        yield "Slurm did not answer, so no jobs of locked or unlocked users were held or released. A later run does it."
    for name, jobs in (facts["jobs"] or {}).items():
        lists = {"still running": jobs["running"], "held": jobs["held"] + jobs["waiting"]}
        parts = [f"{state}: {values.first_few(labels, JOBS_SHOWN)}" for state, labels in lists.items() if labels]
        if name in locked and parts:
            yield f"{name} is locked, and has jobs ({'; '.join(parts)}). To end them, run: sudo scancel --user={name}"


def describe(facts: UsersFacts) -> Summary:
    accounts, present = facts["accounts"], [user for user in facts["wanted"] if user["is_present"]]
    absent = [user["name"] for user in facts["wanted"] if not user["is_present"] and user["name"] in accounts]
    dropped = set(facts["record"]) - {user["name"] for user in facts["wanted"]}
    still_open = ", ".join(sorted(name for name in dropped if name in accounts and not accounts[name]["is_locked"]))
    keyless = ", ".join(user["name"] for user in present if not user["ssh_keys"] and user["name"] not in accounts)
    notes = [
        still_open and f"No longer in {VARIABLE}, and not locked: {still_open}. To lock one, give it state: absent.",
        keyless and f"These users cannot log in until they have ssh_keys or a password: {keyless}.",
        *(
            f"Everyone can still read the home of {name}, because {why}. A later run closes it."
            for name, why in facts["open_homes"].items()
            if why
        ),
        *job_notes(facts),
    ]
    found = values.plural(len(present), "lab user") + (f"; locked: {', '.join(absent)}" if absent else "")
    return Summary(found=[found], notes=list(filter(None, notes)), next=[])


def plan(facts: UsersFacts, ids: Ids, inventory_name: str) -> UsersPlan:
    creates_homes = not facts["has_network_homes"] or ids["network_homes_by"] == inventory_name
    planned = list(filter(None, (plan_account(user, facts, ids, creates_homes) for user in facts["wanted"])))
    accounts, keys, record = [change for change, _text in planned], {}, dict(facts["record"])
    for user in (user for user in facts["wanted"] if user["is_present"] or user["name"] in facts["accounts"]):
        name, account = user["name"], facts["accounts"].get(user["name"])
        wanted = user["ssh_keys"] if user["is_present"] else []
        if wanted != (account["ssh_keys"] if account else []):
            keys[name] = wanted
        # Do not record groups that the user already had, so that the role never removes them.
        own = set(account["groups"] if account else ()) - set(record.get(name, ()))
        record[name] = sorted(set(user["groups"]) - own) if user["is_present"] else record.get(name, [])
    groups, primary = list(new_groups(facts, ids, accounts)), {change["group"] for change in accounts}
    earlier = [name for name, obstacle in facts["open_homes"].items() if creates_homes and not obstacle]
    changes = [
        *(f"Add the group {group['name']}" for group in groups if group["name"] not in primary),
        *(text for _change, text in planned),
        *job_changes(facts),
        *(f"Close the home of {name}, which every user can read now" for name in earlier),
        *(f"Give {name} {values.plural(len(listed), 'SSH key')}" for name, listed in keys.items()),
    ]
    if not changes and record != facts["record"]:
        changes.append("Record the lab's users")
    return UsersPlan(
        groups=groups,
        accounts=accounts,
        ssh_keys=keys,
        record=record,
        new_homes=[f"/home/{change['name']}" for change in accounts if change["name"] not in facts["accounts"]],
        close=[*earlier, *(change["name"] for change in accounts if change["create_home"])],
        problems=list(login_problems(facts)),
        changes=changes,
        summary=describe(facts),
    )
