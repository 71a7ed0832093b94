"""Let root act as a user for a moment, on paths that this user controls."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator, Sequence


@contextlib.contextmanager
def borrowed(uid: int, gid: int, groups: Sequence[int] = ()) -> Iterator[None]:
    own_group, own_groups = os.getegid(), os.getgroups()
    try:
        os.setgroups(groups)
        os.setegid(gid)
        os.seteuid(uid)
        yield
    finally:
        os.seteuid(0)
        os.setegid(own_group)
        os.setgroups(own_groups)
