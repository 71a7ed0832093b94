"""Read and write files on the managed host."""

from __future__ import annotations

import codecs
import contextlib
import os
import pwd
import stat
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from .model import FileState


def decode(data: bytes) -> str:
    """Decode UTF-8 or UTF-16 text, drop a byte order mark, and convert the line endings to LF."""
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return data.decode("utf-16" if wide else "utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")


def read(path: str | Path) -> str | None:
    try:
        return decode(Path(path).read_bytes())
    except OSError:
        return None


def read_stripped(path: str | Path) -> str:
    """Return a file's content without surrounding whitespace, or an empty string if it cannot be read."""
    return (read(path) or "").strip()


def nearest_existing(path: str) -> str:
    """Return the path itself if it exists, or else its closest parent that does."""
    return str(next(folder for folder in (Path(path), *Path(path).parents) if os.path.exists(folder)))


def owner(path: str) -> str:
    uid = os.stat(path).st_uid
    try:
        return pwd.getpwuid(uid).pw_name
    except KeyError:
        return str(uid)


def observe_files(paths: Iterable[str]) -> dict[str, FileState]:
    return {
        path: {"content": content, "owner": owner(path), "mode": f"{stat.S_IMODE(os.stat(path).st_mode):04o}"}
        for path, content in ((path, read(path)) for path in paths)
        if content is not None
    }


def observe_folders(paths: Iterable[str]) -> dict[str, str]:
    return {path: owner(path) for path in paths if os.path.isdir(path)}


@contextlib.contextmanager
def replacing(path: str, mode: int, uid: int = -1, gid: int = -1, follow: bool = True) -> Iterator[IO[bytes]]:
    """Replace a file atomically: readers see either the old content or the new, with its final permissions."""
    target = os.path.realpath(path) if follow else path
    handle, temporary = tempfile.mkstemp(dir=os.path.dirname(target), prefix=".gpunode-")
    try:
        with os.fdopen(handle, "wb") as stream:
            yield stream
            stream.flush()
            os.fchown(handle, uid, gid)
            os.fchmod(handle, mode)
            os.fsync(handle)
        os.replace(temporary, target)
    except BaseException:
        os.unlink(temporary)
        raise


def write(path: str, data: bytes, mode: int, uid: int = -1, gid: int = -1, follow: bool = True) -> None:
    try:
        with replacing(path, mode, uid, gid, follow) as stream:
            stream.write(data)
    except OSError as error:
        # The original error names the temporary file or no file, so raise it again with the target's path.
        raise OSError(error.errno, error.strerror, path) from error


def link(path: str, target: str) -> None:
    """Create or replace a symbolic link in one step."""
    with contextlib.suppress(FileNotFoundError):
        os.unlink(f"{path}.new")
    os.symlink(target, f"{path}.new")
    os.replace(f"{path}.new", path)
