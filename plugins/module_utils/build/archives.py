"""Pack and unpack sources and artifacts with the standard library, so that the host needs no bzip2 or xz program."""

from __future__ import annotations

import gzip
import json
import lzma
import os
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..errors import Refusal
from ..system import files

ARCHIVE_ERRORS = (tarfile.TarError, zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, lzma.LZMAError, EOFError)
ARTIFACT_HEADER = "gpunode.manifest"


def remove(path: str | Path) -> None:
    """Remove a folder tree if it exists, even if a build made some of its folders read-only."""
    if not os.path.lexists(path):
        return
    for folder, inner, _names in os.walk(path):
        for name in inner:
            if not os.path.islink(f"{folder}/{name}"):
                os.chmod(f"{folder}/{name}", 0o700)
    shutil.rmtree(path)


def safe_members(archive: tarfile.TarFile, folder: Path) -> Iterator[tarfile.TarInfo]:
    """Yield the members, owned by the current user and not writable by others. Refuse a path outside `folder`."""
    root = os.path.realpath(folder)
    for member in archive:
        for name in (member.name, member.linkname) if member.islnk() else (member.name,):
            if os.path.commonpath([root, os.path.realpath(os.path.join(root, name))]) != root:
                raise tarfile.TarError(f"{name} lies outside its folder")
        member.uid, member.gid, member.uname, member.gname = os.geteuid(), os.getegid(), "", ""
        member.mode = member.mode & 0o755 | (0o700 if member.isdir() else 0o400)
        if not member.isdev():
            yield member


def extract(archive: tarfile.TarFile, folder: Path) -> None:
    # Older Pythons lack tarfile's extraction filters, so safe_members does the filtering on every version.
    archive.extraction_filter = lambda member, _folder: member
    archive.extractall(folder, safe_members(archive, folder))


def unpack_source(path: str, name: str, target: Path) -> None:
    """Unpack an archive into `target`, stripping a single top-level folder. A file that is not an archive is copied."""
    staging = target.with_name(f"{target.name}.unpacking")
    staging.mkdir(parents=True)
    try:
        # An ISO image begins with zeros, as an empty tar archive does.
        if tarfile.is_tarfile(path) and not name.lower().endswith(".iso"):
            with tarfile.open(path) as archive:
                extract(archive, staging)
        elif name.lower().endswith((".zip", ".whl")):
            with zipfile.ZipFile(path) as zipped:
                for member in zipped.infolist():
                    written = zipped.extract(member, staging)
                    if member.external_attr >> 16 & 0o100:
                        os.chmod(written, 0o755)
        else:
            shutil.copyfile(path, staging / name)
    except ARCHIVE_ERRORS as error:
        raise Refusal(f"{name} cannot be unpacked: {error}") from error
    entries = list(staging.iterdir())
    top = entries[0] if len(entries) == 1 and entries[0].is_dir() and not entries[0].is_symlink() else staging
    if target.exists():
        shutil.copytree(top, target, symlinks=True, dirs_exist_ok=True)
    else:
        top.rename(target)
    remove(staging)


def pack_artifact(folder: str, manifest: dict[str, Any], path: str) -> None:
    """Pack an installed package, with its manifest in the archive's header.

    A manifest among the files would mark the package as installed as soon as it is unpacked, before its test has run.
    """
    os.makedirs(os.path.dirname(path), exist_ok=True)
    header = json.dumps(manifest, sort_keys=True)
    with files.replacing(path, 0o644) as stream, tarfile.open(
        "", "w:gz", stream, compresslevel=3, pax_headers={ARTIFACT_HEADER: header}
    ) as archive:
        archive.add(folder, ".")


def unpack_artifact(path: str, manifest: dict[str, Any], folder: str) -> None:
    try:
        with gzip.open(path) as zipped, tarfile.open(fileobj=zipped, mode="r|") as archive:
            if archive.pax_headers.get(ARTIFACT_HEADER) != json.dumps(manifest, sort_keys=True):
                raise tarfile.TarError("it was built from different inputs")
            os.makedirs(folder)
            extract(archive, Path(folder))
            # gzip verifies its checksum only when the end of the stream is read.
            zipped.read()
    except ARCHIVE_ERRORS as error:
        raise Refusal(str(error)) from error
