"""The archive of a backup: a compressed tar file whose first member, the manifest, has the checksums of the others."""

from __future__ import annotations

import contextlib
import gzip
import hashlib
import io
import json
import os
import re
import tarfile
import time
import zlib
from pathlib import Path
from typing import IO, TypedDict

from ..errors import Refusal
from ..system import files, network

FORMAT = 1
MANIFEST, DUMP, KEY, SETTINGS = "manifest.json", "accounting.sql.gz", "munge.key", "settings.json"
STATE, RECORDS, CONFIG = "state", "records", "config"
# No part of a name begins with a dot, so no member can lead out of its folder.
MEMBER = re.compile(r"\w[\w.+-]*(/\w[\w.+-]*)*", re.ASCII)
NAME = re.compile(r"gpunode-(?P<host>.+)-(?P<time>\d{8}T\d{6}Z)\.tar\.gz")
# The prefix of a backup's working folder. It has the host's name, because several hosts may share a folder.
UNFINISHED = f".unfinished@{network.short_hostname()}@"
LARGEST_MANIFEST, CHUNK = 256 << 20, 1 << 20
# The records in /var/lib/gpunode that belong to the lab. The others describe one installation, and are made again.
LAB_RECORDS = ("usage.sqlite", "boosts.json", "limit-changes.json", "gpu-offline.json", "lab-users.json", "jobs/*")
# This record exists from the moment that a restore begins to replace Slurm's data until it has finished.
RESTORE_RECORD = "restore"
# The variables of the last run, which become the member SETTINGS.
SETTINGS_RECORD = "backup-settings"
# Slurm's file job_state begins with a text of 21 bytes, its protocol version, the time, and the next job id.
JOB_ID_OFFSET = 21 + 2 + 8


class Account(TypedDict):
    name: str
    uid: int
    gid: int
    comment: str
    home: str
    shell: str
    groups: list[str]
    expiry_day: int | None


class Server(TypedDict):
    """What a restore must know about the server before it changes anything."""

    host: str
    time: int
    slurm_version: str
    cluster_name: str
    memory_policy: str
    retention_days: int | None
    waiting_in: list[str]  # the partitions of the waiting jobs
    accounts: list[Account]
    group_ids: dict[str, int]


class Manifest(Server):
    format: int
    files: dict[str, str]  # the SHA-256 of each other member


def lab_records(folder: Path) -> dict[str, Path]:
    return {str(path.relative_to(folder)): path for pattern in LAB_RECORDS for path in folder.glob(pattern)}


def next_job_id(state_folder: str) -> int:
    with open(f"{state_folder}/job_state", "rb") as saved:
        return int.from_bytes(saved.read(JOB_ID_OFFSET + 4)[JOB_ID_OFFSET:], "big")


def name_for(server: Server) -> str:
    return f"gpunode-{server['host']}-{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime(server['time']))}.tar.gz"


def by_host(folder: str | Path) -> dict[str, list[Path]]:
    """Return the archives in a folder by the name of their host, oldest first."""
    found: dict[str, list[Path]] = {}
    for path in sorted(Path(folder).glob("gpunode-*.tar.gz")):
        match = NAME.fullmatch(path.name)
        if match:
            found.setdefault(match["host"], []).append(path)
    return found


def unfinished(folder: str) -> list[str]:
    """Return the working folders that this host's killed backups left behind."""
    return [str(path) for path in Path(folder).glob(f"{UNFINISHED}*")]


def checksum(stream: IO[bytes], copy: IO[bytes] | None = None) -> str:
    summed = hashlib.sha256()
    for chunk in iter(lambda: stream.read(CHUNK), b""):
        summed.update(chunk)
        if copy:
            copy.write(chunk)
    return summed.hexdigest()


def write(path: str, server: Server, content: Path) -> None:
    """Pack the files in the folder `content`. The archive gets its name only when it is complete."""
    sums = {}
    for each in sorted(each for each in content.rglob("*") if each.is_file()):
        with each.open("rb") as source:
            sums[str(each.relative_to(content))] = checksum(source)
    manifest, header = json.dumps({"format": FORMAT, **server, "files": sums}).encode(), tarfile.TarInfo(MANIFEST)
    header.size, header.mode, header.mtime = len(manifest), 0o600, server["time"]
    with files.replacing(path, 0o600, follow=False) as stream, tarfile.open(fileobj=stream, mode="w:gz") as tar:
        tar.addfile(header, io.BytesIO(manifest))
        for name in sums:
            tar.add(content / name, name)


def read_manifest(tar: tarfile.TarFile, path: str | Path) -> Manifest:
    first = tar.next()
    stream = first and first.name == MANIFEST and first.isreg() and tar.extractfile(first)
    if not stream:
        raise ValueError(f"it does not begin with {MANIFEST}")
    manifest: Manifest = json.loads(stream.read(LARGEST_MANIFEST))
    if manifest["format"] > FORMAT:
        raise Refusal(
            f"{path} has format {manifest['format']}, from a later release of gpunode.hpc. "
            "Update this collection, and run again."
        )
    missing = {*Manifest.__annotations__} - set(manifest)
    if missing or f"{STATE}/job_state" not in manifest["files"]:
        raise ValueError(f"its manifest lacks {min(missing, default='the queue')}")
    return manifest


def read(path: str | Path, into: Path | None = None, prefixes: tuple[str, ...] = ("",)) -> Manifest:
    """Check the whole archive, and return its manifest. The members with one of `prefixes` are unpacked `into`."""
    try:
        with gzip.open(path) as packed, tarfile.open(fileobj=packed, mode="r|") as tar:
            manifest = read_manifest(tar, path)
            unseen = dict(manifest["files"])
            for member in iter(tar.next, None):
                stream = member.isreg() and MEMBER.fullmatch(member.name) and tar.extractfile(member)
                if not stream or member.name not in unseen:
                    raise ValueError(f"{member.name!r} does not belong in it")
                with contextlib.ExitStack() as stack:
                    copy = None
                    if into and member.name.startswith(prefixes):
                        (into / member.name).parent.mkdir(0o700, parents=True, exist_ok=True)
                        copy = stack.enter_context((into / member.name).open("xb"))
                        os.fchmod(copy.fileno(), member.mode & 0o755)
                    if checksum(stream, copy) != unseen.pop(member.name):
                        raise ValueError(f"{member.name} has the wrong checksum")
            if unseen:
                raise ValueError(f"it lacks {min(unseen)}")
            # gzip compares its own checksum, which covers the manifest too, only at the end of the file.
            while packed.read(CHUNK):
                pass
    except (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError, ValueError, KeyError, TypeError) as error:
        raise Refusal(f"{path} is damaged ({error}). Name an earlier archive in gpunode_backup_dir.") from error
    return manifest
