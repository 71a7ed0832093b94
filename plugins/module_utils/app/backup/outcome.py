"""Record how a backup went, even if it is killed or the disk is full.

The outcome is first written as the record NEXT, which says at the start that the backup was killed. Another process
renames that record when the backup has ended, in whatever way. A backup that is still running therefore shows no error.
"""

from __future__ import annotations

import contextlib
import subprocess
import time
from collections.abc import Iterator

from ...errors import Refusal
from ...system import files, process, records

RECORD, NEXT = "backup", "backup-next"
WATCH = 'trap "" HUP INT TERM; read -r line; mv -f "$0" "$1"'


def prepare(error: str | None) -> None:
    """On a full disk, the record is kept in memory, with a link to it. A link needs no room."""
    content = {"time": int(time.time()), "error": error}
    try:
        records.save(NEXT, records.FOLDER, 0o644, **content)
    except OSError:
        records.save(RECORD, records.MONITOR_FOLDER, 0o644, **content)
        records.forget(NEXT, records.FOLDER)
        files.link(f"{records.FOLDER}/{NEXT}.json", f"{records.MONITOR_FOLDER}/{RECORD}.json")


@contextlib.contextmanager
def recorded(lock: int) -> Iterator[None]:
    """The other process inherits the file descriptor `lock`, so that the next backup waits for it."""
    prepare("The backup was killed before it had finished.")
    with subprocess.Popen(  # pylint: disable=ansible-bad-function
        ["/bin/sh", "-c", WATCH, *(f"{records.FOLDER}/{name}.json" for name in (NEXT, RECORD))],
        stdin=subprocess.PIPE,
        env={"PATH": process.SYSTEM_PATH},
        pass_fds=[lock],
        start_new_session=True,
    ):
        try:
            yield
        except Exception as error:
            cause = " ".join(str(error).split()).rstrip(".")
            prepare(f"The backup failed: {cause}.")
            raise Refusal(f"The backup failed: {cause}.") from error
        prepare(None)
