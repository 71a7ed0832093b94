"""Add a package repository that is trusted with exactly one signing key.

The repository is added to the host's sources only after the package manager has read it with that key.
"""

from __future__ import annotations

import os
import re
import tempfile
from pathlib import Path

from .. import values
from ..build import download
from ..system import files, packages, process, proxy
from .model import Repository


def pinned_key(repository: Repository, folder: str) -> bytes:
    """Download the signing key, and export only the key with the expected fingerprint. The file may hold others."""
    variable, fingerprint = repository["variable"], repository["fingerprint"]
    try:
        download.save(repository["key"], Path(folder, "offered"))
    except download.ERRORS as error:
        fix = f"it cannot be fetched ({error}). Without the internet, name a mirror in {variable}.url."
        raise values.refuse(f"{variable}.key", repository["key"], fix) from error
    gpg = ["gpg", "--batch", "--no-autostart", "--homedir", folder]
    process.run([*gpg, "--import", f"{folder}/offered"])
    listed = process.run([*gpg, "--with-colons", "--list-keys"]).stdout
    found = re.findall(r"^pub:.*\nfpr:+(\w+):", listed, re.MULTILINE)
    if fingerprint not in found:
        fix = f"{repository['key']} holds {', '.join(found) or 'no key'}. Use it only if the publisher confirms it."
        raise values.refuse(f"{variable}.fingerprint", fingerprint, fix)
    armour = ["--armor"] if repository["keyring"].endswith(".asc") else []
    process.run([*gpg, *armour, "--output", f"{folder}/pinned", "--export", fingerprint])
    return Path(folder, "pinned").read_bytes()


def try_reading(repository: Repository, folder: str) -> process.Outcome:
    candidate = Path(folder, os.path.basename(repository["path"]))
    candidate.write_text(repository["content"], encoding="utf-8")
    if packages.manager() == "apt":
        only = (f"Dir::Etc::SourceList={candidate}", "Dir::Etc::SourceParts=-", "APT::Get::List-Cleanup=false")
        command = ["apt-get", "update", *(f"--option={setting}" for setting in (*only, "APT::Update::Error-Mode=any"))]
    else:
        command = ["dnf", "makecache", f"--setopt=reposdir={folder}", "--setopt=*.skip_if_unavailable=false"]
    return process.run(command, packages.SECONDS, env=proxy.inherited())


def add(repository: Repository) -> dict[str, bool]:
    keyring = Path(repository["keyring"])
    previous = keyring.read_bytes() if keyring.exists() else None
    with tempfile.TemporaryDirectory() as folder:
        files.write(str(keyring), pinned_key(repository, folder), 0o644)
        answer = try_reading(repository, folder)
    if not answer.ok:
        if previous is None:
            keyring.unlink()
        else:
            files.write(str(keyring), previous, 0o644)
        fix = f"it cannot be read with that key, so it was not added. Correct its url.\n{answer.text}"
        raise values.refuse(repository["variable"], repository["url"], fix)
    files.write(repository["path"], repository["content"].encode(), 0o644)
    return {"changed": True}
