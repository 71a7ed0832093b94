"""The planners of the roles lab_users, shared_homes and containers."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from ..lab import containers, homes, ids, user_list, users

PLANNERS: dict[str, Callable[..., Mapping[str, object]]] = {
    "containers": containers.plan,
    "lab_ids": ids.allot,
    "lab_user_list": user_list.read,
    "lab_users": users.plan,
    "shared_homes": homes.plan,
    "homes_choice": homes.choose,
}
