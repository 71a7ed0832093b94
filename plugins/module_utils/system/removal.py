"""Remove the files that the collection wrote, and put back the files that they replaced."""

from __future__ import annotations

import glob
import os
import shutil
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from . import files, managed


class Action(NamedTuple):
    text: str
    do: Callable[[], object]


def original_backup(path: str) -> str | None:
    """Return the newest backup of this file that the collection did not generate."""
    backups = sorted(glob.glob(f"{glob.escape(path)}.[0-9]*~"), key=lambda name: name.rpartition(".")[2])
    return next((name for name in reversed(backups) if not managed.HEADER.search(files.read(name) or "")), None)


def file_actions(paths: Iterable[str], site_files: Mapping[str, str]) -> Iterator[Action]:
    """`site_files` has the digests of the files that were written without a checksum header."""
    for path in paths:
        content, backup = files.read(path), original_backup(path)
        if content is None or not (managed.HEADER.search(content) or path in site_files):
            continue
        if not (managed.is_ours(content) or site_files.get(path) == managed.digest(content)):
            aside = f"{path}.edited.{time.strftime('%Y-%m-%d@%H:%M:%S')}~"
            yield Action(f"Keep the edited {path} as {aside}", partial(os.rename, path, aside))
        elif not backup:
            yield Action(f"Remove {path}", partial(os.unlink, path))
        if backup:
            yield Action(f"Restore {path} from {backup}", partial(os.replace, backup, path))


def delete(path: str) -> None:
    (shutil.rmtree if os.path.isdir(path) and not os.path.islink(path) else os.unlink)(path)
