"""Plan the files, folders and accounts that a role manages: find what differs, and which files others have written."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Container, Iterable, Mapping

from .model import FileState, Folder, PendingFile, SystemChanges

NOTICE = "Written by gpunode.hpc: change its variables, not this file. Checksum"
HEADER = re.compile(rf"^(?:#|--) {re.escape(NOTICE)} ([0-9a-f]+)\n", re.MULTILINE)


def sha256(data: bytes) -> str:
    # Importing this loads OpenSSL, which a job's prolog does not need.
    import hashlib

    return hashlib.sha256(data).hexdigest()


def digest(value: object) -> str:
    return sha256(json.dumps(value, sort_keys=True).encode())


def with_header(lines: Iterable[str], comment: str = "#") -> str:
    """Join lines under a checksum header, which lets a later run recognise the file as generated and unedited."""
    body = "".join(f"{line}\n" for line in lines)
    at = body.index("\n") + 1 if body.startswith("#!") else 0
    return f"{body[:at]}{comment} {NOTICE} {digest(body)[:12]}\n{body[at:]}"


def is_ours(content: str) -> bool:
    match = HEADER.search(content)
    return match is not None and digest(HEADER.sub("", content, count=1))[:12] == match[1]


def foreign_files(found: Mapping[str, FileState]) -> list[str]:
    return [path for path, file in found.items() if not is_ours(file["content"])]


def pending_files(
    wanted: Mapping[str, str], found: Mapping[str, FileState], foreign: Container[str] | None = None
) -> list[PendingFile]:
    """Return the files to write. All are owned by root and world-readable, and scripts are executable."""
    foreign = foreign_files(found) if foreign is None else foreign
    pending = []
    for path, content in wanted.items():
        mode = "0755" if content.startswith("#!") else "0644"
        if found.get(path) != FileState(content=content, owner="root", mode=mode):
            pending.append(PendingFile(path=path, content=content, mode=mode, backup=path in foreign))
    return pending


def obsolete_files(wanted: Container[str], found: Mapping[str, FileState]) -> list[str]:
    return [path for path, file in found.items() if path not in wanted and is_ours(file["content"])]


def pending_folders(wanted: Iterable[tuple[str, str, str]], owners: Mapping[str, str]) -> list[Folder]:
    """Return the wanted (path, owner, mode) folders that are missing or have another owner."""
    return [Folder(path=path, owner=owner, mode=mode) for path, owner, mode in wanted if owners.get(path) != owner]


def plan_files(wanted: Mapping[str, str], found: Mapping[str, FileState], folders: Container[str]) -> SystemChanges:
    """Plan the changes of a role whose files and folders all belong to root. `folders` lists the existing ones."""
    missing = (folder for folder in dict.fromkeys(map(posixpath.dirname, wanted)) if folder not in folders)
    return SystemChanges(
        packages=[],
        accounts=[],
        folders=[Folder(path=folder, owner="root", mode="0755") for folder in missing],
        files=pending_files(wanted, found),
        obsolete=[path for path, file in found.items() if path not in wanted and HEADER.search(file["content"])],
    )


def announce(changes: SystemChanges) -> list[str]:
    """Describe the planned changes, one line each."""
    lines = [f"Install {', '.join(changes['packages'])}"] if changes["packages"] else []
    lines += [f"Add the system account {name}" for name in changes["accounts"]]
    lines += [f"Set up the folder {folder['path']}, owned by {folder['owner']}" for folder in changes["folders"]]
    lines += [f"{'Back up and replace' if file['backup'] else 'Write'} {file['path']}" for file in changes["files"]]
    return lines + [f"Remove {path}" for path in changes["obsolete"]]
