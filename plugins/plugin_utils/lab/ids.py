"""Choose the user and group ids that all hosts of a play share."""

from __future__ import annotations

import zlib
from collections.abc import Mapping
from typing import TypedDict

from ...module_utils.lab.model import UsersFacts
from .user_list import FIRST_ID

# New ids come from this range, far above those that an installer or useradd has given out.
NEW_IDS = range(20000, 50000)


class Ids(TypedDict):
    users: dict[str, int]
    groups: dict[str, int]
    primary_groups: dict[str, str]
    network_homes_by: str | None  # the host that creates the homes, if all hosts have them on the network


def free_id(name: str, taken: set[int]) -> int:
    """Derive an unused id from the name, so that hosts agree even if they are set up separately or in another order."""
    start = zlib.crc32(name.encode())
    candidates = (NEW_IDS[(start + step) % len(NEW_IDS)] for step in range(len(NEW_IDS)))
    found = next(each for each in candidates if each not in taken)
    taken.add(found)
    return found


def allot(hosts: Mapping[str, UsersFacts]) -> Ids:
    """Choose the ids. An existing account or group keeps its id, taken from the first host that has it."""
    ordered = list(hosts.values())[::-1]
    wanted = {user["name"]: user for facts in ordered for user in facts["wanted"] if user["is_present"]}
    accounts = {name: account for facts in ordered for name, account in facts["accounts"].items()}
    groups = {name: gid for facts in ordered for name, gid in facts["group_ids"].items() if gid >= FIRST_ID}
    taken = {each for facts in ordered for ids in (facts["user_ids"], facts["group_ids"]) for each in ids.values()}
    taken.update(user["uid"] for user in wanted.values() if user["uid"])
    users, primary = {}, {}
    for name in sorted(wanted):
        users[name] = wanted[name]["uid"] or (accounts[name]["uid"] if name in accounts else free_id(name, taken))
        primary[name] = accounts[name]["group"] if name in accounts else name
        if primary[name] not in groups:
            groups[primary[name]] = free_id(name, taken) if users[name] in groups.values() else users[name]
    for name in sorted({name for user in wanted.values() for name in user["groups"]} - set(groups)):
        groups[name] = free_id(name, taken)
    creator = next(iter(hosts)) if all(facts["has_network_homes"] for facts in ordered) else None
    return Ids(users=users, groups=groups, primary_groups=primary, network_homes_by=creator)
