"""Fetch sources. A file is used only after its checksum has been verified."""

from __future__ import annotations

import hashlib
import os
import shutil
import socket
from pathlib import Path
from typing import IO

from .. import values
from ..errors import Refusal
from ..system import files, process, proxy
from . import download, source
from .model import Source


def network_environment() -> dict[str, str]:
    return {**proxy.inherited(), "PATH": process.search_path(), "GIT_TERMINAL_PROMPT": "0"}


def sha256(stream: IO[bytes], copy: IO[bytes] | None = None) -> str:
    digest = hashlib.sha256()
    for block in iter(lambda: stream.read(1 << 20), b""):
        digest.update(block)
        if copy:
            copy.write(block)
    return digest.hexdigest()


def holds(path: str, entry: Source) -> bool:
    try:
        with open(path, "rb") as stream:
            return bool(sha256(stream) == entry["digest"])
    except OSError:
        return False


def wrong_checksum(entry: Source, origin: str, found: str) -> Refusal:
    fix = f"{origin} has the checksum {found}. Replace that file, or correct the checksum if you trust it."
    return values.refuse(f"{entry['variable']}.sha256", entry["digest"], fix)


def save_verified(entry: Source, stream: IO[bytes], origin: str, path: str) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with files.replacing(path, 0o644) as copy:
        found = sha256(stream, copy)
        if found != entry["digest"]:
            raise wrong_checksum(entry, origin, found)


def fetch_from(origin: str, entry: Source, unfinished: Path) -> None:
    is_resumed = unfinished.exists()
    download.save(origin, unfinished)
    with unfinished.open("rb") as stream:
        is_page = stream.read(512).lstrip().lower().startswith((b"<!doctype html", b"<html"))
        stream.seek(0)
        found = sha256(stream)
    if found == entry["digest"]:
        return
    unfinished.unlink()
    if is_resumed:
        # The partial file may have come from another server, so try once more from the start.
        fetch_from(origin, entry, unfinished)
    elif is_page:
        raise OSError("the server sent a web page instead of the file")
    else:
        raise wrong_checksum(entry, source.without_password(origin), found)


def obtain(entry: Source, path: str, mirror: str | None) -> None:
    """Download from the first origin that has the right file. A partial download is kept for the next run."""
    if holds(path, entry):
        return
    # The name includes the host's, because several hosts may share the cache folder.
    unfinished = Path(path).with_name(f".{os.path.basename(path)}.{socket.gethostname()}.part")
    unfinished.parent.mkdir(parents=True, exist_ok=True)
    failures = []
    for origin in source.origins(entry, mirror):
        try:
            fetch_from(origin, entry, unfinished)
        except Refusal as refusal:
            failures.append(str(refusal))
        except download.ERRORS as error:
            failures.append(f"{source.without_password(origin)}: {error}")
        else:
            unfinished.chmod(0o644)
            unfinished.replace(path)
            return
    raise Refusal(
        f"{entry['file']} could not be fetched. Put it into the controller's folder that gpunode_downloads names, "
        "or at gpunode_mirror. Behind a proxy, set gpunode_proxy.\n" + "\n".join(failures)
    )


def resolve_ref(entry: Source) -> str:
    """The commit that a branch or tag names now."""
    name, ref = entry["variable"], entry["ref"]
    if not shutil.which("git", path=process.search_path()):
        raise values.refuse(f"{name}.git", source.without_password(entry["url"]), "the host has no git. Install it.")
    said = process.run(["git", "ls-remote", entry["url"], ref, f"{ref}^{{}}"], env=network_environment())
    if not said.ok:
        fix = f"it cannot be read. Correct it, or give a full commit as ref to work offline.\n{said.text}"
        raise values.refuse(f"{name}.git", source.without_password(entry["url"]), fix)
    commits = {line.split()[1]: line.split()[0] for line in said.stdout.splitlines()}
    for candidate in (f"{ref}^{{}}", ref, f"refs/tags/{ref}^{{}}", f"refs/tags/{ref}", f"refs/heads/{ref}"):
        if candidate in commits:
            return commits[candidate]
    raise values.refuse(f"{name}.ref", ref, "the repository has no such ref. Give a branch, a tag or a full commit.")


def checkout_commands(entry: Source, folder: str) -> list[list[str]]:
    git = ["git", "-C", folder]
    # Not every git server allows fetching a single commit.
    shallow_or_all = 'git -C "$1" fetch --depth 1 origin "$2" || git -C "$1" fetch --tags origin'
    return [
        ["git", "init", "--quiet", folder],
        [*git, "remote", "add", "origin", entry["url"]],
        ["sh", "-c", shallow_or_all, "fetch", folder, entry["digest"]],
        [*git, "checkout", "--quiet", "--detach", entry["digest"]],
        [*git, "submodule", "update", "--init", "--recursive"],
    ]
