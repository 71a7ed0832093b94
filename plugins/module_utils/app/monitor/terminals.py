"""Tell a user something on each of their terminals."""

from __future__ import annotations

import contextlib
import glob
import os

from ... import text
from ...system import files


def write(user: str, message: str) -> bool:
    """Return whether a terminal has taken the message. One that is busy with other output is not waited for."""
    is_told = False
    for path in glob.glob("/dev/pts/[0-9]*"):
        with contextlib.suppress(OSError):
            if files.owner(path) == user:
                with open(os.open(path, os.O_WRONLY | os.O_NOCTTY | os.O_NONBLOCK), "wb", 0) as terminal:
                    line = f"\r\n{text.printable(message)}\r\n".encode()
                    is_told |= terminal.write(line) == len(line)
    return is_told
