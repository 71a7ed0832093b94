"""Installed builds. Each has its own folder, with a manifest once its test has passed; `current` links to one."""

from __future__ import annotations

import json
import os
from pathlib import Path

from ..errors import Refusal
from ..system import files
from . import activation
from .plan import Build

FORMAT = 1
MANIFEST = "gpunode-manifest.json"


def manifest_of(build: Build) -> dict[str, object]:
    return {"format": FORMAT, "identity": build.identity, "inputs": build.inputs}


def recipe_inputs(path: str) -> dict[str, object]:
    """The `inputs` of the recipe that was installed in this folder."""
    return dict(json.loads(Path(path, MANIFEST).read_bytes())["inputs"]["inputs"])


def missing_files(build: Build) -> list[str]:
    return [path for path in build.recipe["creates"] if not os.path.exists(f"{build.path}/{path}")]


def is_installed(build: Build) -> bool:
    try:
        manifest = json.loads(files.read(f"{build.path}/{MANIFEST}") or "")
        version, identity = manifest["format"], manifest.get("identity")
    except (ValueError, KeyError, TypeError):
        return False
    if version != FORMAT:
        raise Refusal(f"{build.path}/{MANIFEST} has format {version!r}, from a later release. Upgrade gpunode.hpc.")
    return identity == build.identity and not missing_files(build)


def write_manifest(build: Build) -> None:
    """Flush the installed files to disk first, so that a power cut cannot leave a manifest beside incomplete files."""
    for folder, _folders, names in os.walk(build.path):
        for path in (Path(folder, name) for name in names):
            if path.is_file() and not path.is_symlink():
                with path.open("rb") as stream:
                    os.fsync(stream.fileno())
    files.write(f"{build.path}/{MANIFEST}", json.dumps(manifest_of(build), indent=2).encode(), 0o644)


def link_target(path: str) -> str | None:
    return os.readlink(path) if os.path.islink(path) else None


def outdated_files(build: Build, prefix: str) -> dict[str, str]:
    wanted = activation.published_files(build, prefix)
    return {path: text for path, text in wanted.items() if files.read(path) != files.decode(text.encode())}


def is_published(build: Build, prefix: str) -> bool:
    return link_target(f"{build.home}/current") == build.folder_name and not outdated_files(build, prefix)


def publish(build: Build, prefix: str) -> None:
    for path, text in outdated_files(build, prefix).items():
        os.makedirs(os.path.dirname(path), exist_ok=True)
        files.write(path, text.encode(), 0o644)
    before = link_target(f"{build.home}/current")
    if before != build.folder_name:
        if before:
            files.link(f"{build.home}/previous", before)
        files.link(f"{build.home}/current", build.folder_name)
