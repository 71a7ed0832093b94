"""A user's own URLs, which are in a file in their home."""

from __future__ import annotations

import contextlib
import os
import pwd
from pathlib import Path

from ...errors import Refusal
from ...system import files, process
from . import sending, settings

MAX_URLS, MAX_LENGTH = 5, 2000


def path(account: pwd.struct_passwd) -> str:
    return f"{account.pw_dir}/.config/gpunode/notifications"


def read(account: pwd.struct_passwd) -> list[str]:
    """Read the file in a process of its owner, which also cannot block the caller if the home does not respond."""
    user = account.pw_name if account.pw_uid != os.geteuid() else None
    done = process.run(["head", f"--bytes={2 * MAX_URLS * MAX_LENGTH}", "--", path(account)], 10, user=user)
    if done.status is None:
        raise Refusal(f"Reading {path(account)} takes too long.")
    return list(dict.fromkeys(filter(sending.URL.fullmatch, map(str.strip, done.stdout.splitlines()))))[:MAX_URLS]


def write(account: pwd.struct_passwd, urls: list[str]) -> None:
    """Replace the caller's own URLs."""
    os.makedirs(os.path.dirname(path(account)), exist_ok=True)
    files.write(path(account), "".join(f"{url}\n" for url in urls).encode(), 0o600)
    mark = Path(settings.USER_MARKS, str(account.pw_uid))
    # The mark only silences a hint at submission.
    with contextlib.suppress(OSError):
        mark.unlink(missing_ok=True)
        if urls:
            mark.touch(0o600, exist_ok=False)
