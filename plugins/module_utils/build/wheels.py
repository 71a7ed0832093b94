"""Find a wheel in a lock file that bin/lock-wheels wrote."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TypedDict

from ..errors import Refusal
from .model import GivenSource


class RoleFiles(TypedDict):
    """The folder of a role's files on the controller, and the content of its wheels.json."""

    folder: str
    lock: dict[str, GivenSource]


def locked(lock: Mapping[str, GivenSource], pin: str, minor: int, architecture: str) -> GivenSource:
    for key in (f"{pin} cp3{minor} {architecture}", f"{pin} {architecture}", pin):
        if key in lock:
            return lock[key].copy()
    raise Refusal(f"{pin} has no wheel for Python 3.{minor} on {architecture}. Use another Python or version.")
