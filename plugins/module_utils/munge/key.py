"""Read, install and rotate the munge key. Every step can be repeated after an interruption."""

from __future__ import annotations

import base64
import hashlib
import os
import pwd
import stat
import time
from collections.abc import Sequence
from pathlib import Path

from .. import values
from ..errors import Refusal
from ..system import files, host
from .model import KeyFile

ACCOUNT = "munge"
MINIMUM_BYTES = 32


def given_key(text: object, from_file: Sequence[str]) -> bytes | None:
    """Return the key from munge_key or munge_key_file, or None if neither is set.

    `from_file` is empty, or holds the key file's content in base64. Error messages never quote the key.
    """
    if from_file and not values.unset(text):
        raise Refusal("munge_key and munge_key_file are both set. Keep one.")
    if from_file:
        name, key = "munge_key_file", base64.b64decode(from_file[0])
    elif values.unset(text):
        return None
    else:
        name, encoded = "munge_key", "".join(values.trimmed(text).split())
        try:
            key = base64.b64decode(encoded, validate=True)
        except ValueError:
            fix = "Set it to the output of: base64 -w0 munge.key"
            raise Refusal(f"munge_key is not base64 ({len(encoded)} characters, not shown). {fix}") from None
    if len(key) < MINIMUM_BYTES:
        raise Refusal(
            f"{name} holds a key of {len(key)} bytes (not shown), and munge needs {MINIMUM_BYTES} or more. "
            "Make one with: head -c 128 /dev/urandom >munge.key"
        )
    return key


def digest(key: bytes) -> str:
    return hashlib.sha256(b"gpunode.hpc munge key" + key).hexdigest()


def read(path: str) -> bytes:
    return Path(path).read_bytes() if os.path.exists(path) else b""


def owner() -> tuple[int, int]:
    account = pwd.getpwnam(ACCOUNT)
    return account.pw_uid, account.pw_gid


def describe(path: str) -> KeyFile | None:
    key = read(path)
    if not key:
        return None
    info = os.stat(path)
    private = host.has_account(ACCOUNT) and (info.st_uid, info.st_gid, stat.S_IMODE(info.st_mode)) == (*owner(), 0o400)
    return KeyFile(size=len(key), digest=digest(key), private=private)


def install(path: str, given: bytes | None, backup: bool) -> dict[str, bool]:
    """Install the given key. Without one, keep the current key if it is long enough, and otherwise generate one."""
    current = read(path)
    wanted = given or (current if len(current) >= MINIMUM_BYTES else os.urandom(128))
    if wanted != current:
        if current and backup:
            files.write(f"{path}.{os.getpid()}.{time.strftime('%Y-%m-%d@%H:%M:%S')}~", current, 0o400, *owner())
        files.write(path, wanted, 0o400, *owner())
    os.chown(path, *owner())
    os.chmod(path, 0o400)
    return {"changed": True}


def stage(path: str, given: bytes | None) -> dict[str, bool]:
    """Write the next key to PATH.next. A key that an interrupted rotation has staged is reused."""
    staged = read(f"{path}.next")
    if staged and given in (None, staged):
        return {"changed": False}
    files.write(f"{path}.next", given or os.urandom(128), 0o400)
    return {"changed": True}
