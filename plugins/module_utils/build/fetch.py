"""Fetch sources. No file is kept that has not matched its checksum."""

from __future__ import annotations

import hashlib
import http.client
import os
import re
import shutil
import urllib.parse
import urllib.request
from collections.abc import Mapping
from typing import IO, Any

from .. import values
from ..errors import Refusal
from ..system import files, process
from . import machine, source

ATTEMPTS = 3
SILENCE_SECONDS = 60
NETWORK_SETTINGS = re.compile(r"(?i:\w+_proxy)|SSL_CERT_\w+|\w+_CA_BUNDLE|GIT_SSL_\w+|GIT_SSH\w*|SSH_AUTH_SOCK|HOME")


def network_environment() -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if NETWORK_SETTINGS.fullmatch(name)}
    return {**inherited, "PATH": machine.search_path(), "GIT_TERMINAL_PROMPT": "0"}


def sha256(stream: IO[bytes], copy: IO[bytes] | None = None) -> str:
    digest = hashlib.sha256()
    for block in iter(lambda: stream.read(1 << 20), b""):
        digest.update(block)
        if copy:
            copy.write(block)
    return digest.hexdigest()


def holds(path: str, entry: Mapping[str, Any]) -> bool:
    try:
        with open(path, "rb") as stream:
            return bool(sha256(stream) == entry["digest"])
    except OSError:
        return False


def open_origin(origin: str) -> IO[bytes]:
    if origin.startswith("/"):
        return open(origin, "rb")
    login = re.match(r"(?i:https?)://([^/@:]*):([^/@]*)@", origin)
    address = source.without_password(origin) if login else origin
    passwords = urllib.request.HTTPPasswordMgrWithDefaultRealm()
    if login:
        passwords.add_password(None, address, *map(urllib.parse.unquote, (login[1], login[2])))
    opener = urllib.request.build_opener(urllib.request.HTTPBasicAuthHandler(passwords))
    stream: IO[bytes] = opener.open(address, timeout=SILENCE_SECONDS)
    return stream


def admit(entry: Mapping[str, Any], stream: IO[bytes], origin: str, path: str) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with files.replacing(path, 0o644) as copy:
        found = sha256(stream, copy)
        if getattr(stream, "length", 0):
            raise ConnectionError("the download broke off")
        if found != entry["digest"]:
            cure = f"{origin} has the checksum {found}. Replace that file, or correct the checksum if you trust it."
            raise values.refuse(f"{entry['variable']}.sha256", entry["digest"], cure)


def download(entry: Mapping[str, Any], path: str, mirror: str | None) -> None:
    if holds(path, entry):
        return None
    failures = {}
    for origin in source.origins(entry, mirror):
        shown = source.without_password(origin)
        for _attempt in range(ATTEMPTS):
            try:
                with open_origin(origin) as stream:
                    return admit(entry, stream, shown, path)
            except (OSError, http.client.HTTPException) as error:
                failures[shown] = f"{shown}: {error}"
    raise Refusal(
        f"{entry['file']} could not be fetched. Put it into the controller's folder that gpunode_downloads names, "
        "or at gpunode_mirror.\n" + "\n".join(failures.values())
    )


def resolve_ref(entry: Mapping[str, Any]) -> str:
    """The commit that a branch or tag names now."""
    name, ref = entry["variable"], entry["ref"]
    if not shutil.which("git", path=machine.search_path()):
        raise values.refuse(f"{name}.git", source.without_password(entry["url"]), "the host has no git. Install it.")
    said = process.run(["git", "ls-remote", entry["url"], ref, f"{ref}^{{}}"], env=network_environment())
    if not said.ok:
        cure = f"it cannot be read. Correct it, or give a full commit as ref to work offline.\n{said.text}"
        raise values.refuse(f"{name}.git", source.without_password(entry["url"]), cure)
    commits = {line.split()[1]: line.split()[0] for line in said.stdout.splitlines()}
    for candidate in (f"{ref}^{{}}", ref, f"refs/tags/{ref}^{{}}", f"refs/tags/{ref}", f"refs/heads/{ref}"):
        if candidate in commits:
            return commits[candidate]
    raise values.refuse(f"{name}.ref", ref, "the repository has no such ref. Give a branch, a tag or a full commit.")


def checkout_commands(entry: Mapping[str, Any], folder: str) -> list[list[str]]:
    git = ["git", "-C", folder]
    # Not every server hands out a single commit.
    shallow_or_all = 'git -C "$1" fetch --depth 1 origin "$2" || git -C "$1" fetch --tags origin'
    return [
        ["git", "init", "--quiet", folder],
        [*git, "remote", "add", "origin", entry["url"]],
        ["sh", "-c", shallow_or_all, "fetch", folder, entry["digest"]],
        [*git, "checkout", "--quiet", "--detach", entry["digest"]],
        [*git, "submodule", "update", "--init", "--recursive"],
    ]
