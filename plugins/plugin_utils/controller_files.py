"""What a build takes from the controller: patches, source folders, downloads and artifacts."""

from __future__ import annotations

import codecs
import os
import tarfile
from collections.abc import Callable, Mapping
from pathlib import Path

from ..module_utils import values
from ..module_utils.build import fetch
from ..module_utils.build.model import Package, Patch, Survey


def folder_variable(name: str, value: object, must_exist: bool) -> Path | None:
    if values.unset(value):
        return None
    folder = Path(values.trimmed(value)).expanduser().absolute()
    if not folder.is_dir() and (must_exist or folder.exists()):
        raise values.refuse(name, value, "the controller has no such folder. Correct the path.")
    return folder


def patch_text(data: bytes) -> str:
    """Decode a patch, keeping its bytes. CRLF becomes LF only if every line has it, which means an editor added it."""
    data = data.removeprefix(codecs.BOM_UTF8)
    if data.count(b"\r\n") == data.count(b"\n"):
        data = data.replace(b"\r\n", b"\n")
    return (data if data.endswith(b"\n") else data + b"\n").decode("latin-1")


def pack_folder(folder: Path, archive_path: Path) -> str:
    """Archive a folder, and return a checksum that depends only on names, content and the executable bit."""

    def plain(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
        # If all files have the same timestamp, make does not try to regenerate a configure script.
        member.mtime, member.uid, member.gid, member.uname, member.gname = 1_000_000_000, 0, 0, "", ""
        member.mode = 0o755 if member.mode & 0o100 else 0o644
        return None if os.path.basename(member.name) == ".git" else member

    with tarfile.open(archive_path, "w", format=tarfile.GNU_FORMAT) as archive:
        archive.add(folder.resolve(), "source", filter=plain)
    with archive_path.open("rb") as stream:
        return fetch.sha256(stream)


class ControllerFiles:
    """`find` resolves a path from a role or playbook to a file. `scratch` is the folder for temporary archives."""

    def __init__(self, find: Callable[[str], Path], scratch: Path, variables: values.Variables) -> None:
        self.find, self.scratch = find, scratch
        self.downloads = folder_variable("gpunode_downloads", variables.get("gpunode_downloads"), True)
        self.artifacts = folder_variable("gpunode_controller_cache", variables.get("gpunode_controller_cache"), False)
        self.packed: dict[str, Path] = {}

    def patch(self, label: str, given: object) -> Patch:
        entry = dict(given) if isinstance(given, Mapping) else {"path": given}
        path = self.find(values.trimmed(entry.get("path")))
        if not path.is_file():
            fix = "the controller has no such file. Correct the path."
            raise values.refuse(str(entry.get("variable", label)), entry.get("path"), fix)
        return {"name": path.name, "text": patch_text(path.read_bytes())}

    def source(self, label: str, given: object) -> dict[str, object]:
        entry = {key.lower(): value for key, value in values.mapping(label, given).items()}
        if values.unset(entry.get("folder")):
            return entry
        folder = self.find(values.trimmed(entry["folder"]))
        if not folder.is_dir():
            fix = "the controller has no such folder. Correct the path."
            raise values.refuse(f"{entry.get('variable', label)}.folder", entry["folder"], fix)
        archive = self.scratch / f"{len(list(self.scratch.iterdir()))}.tar"
        checksum = pack_folder(folder, archive)
        self.packed[checksum] = archive
        return {**entry, "sha256": checksum}

    def resolve(self, given: object) -> dict[str, object]:
        """Return the recipe with its patches read and its source folders archived, so that the host can use it."""
        package = {key.lower(): value for key, value in values.mapping("An entry of packages", given).items()}
        for key, read in (("patches", self.patch), ("sources", self.source)):
            label = f"{package.get('name')}.{key}"
            package[key] = [read(label, item) for item in values.sequence(label, package.get(key))]
        return package

    def artifact(self, package: Package) -> Path | None:
        return (
            self.artifacts / os.path.basename(package["artifact"]) if self.artifacts and package["artifact"] else None
        )

    def offers(self, survey: Survey) -> dict[str, Path]:
        """The files that the host lacks and the controller has: sources by checksum, artifacts by package."""
        found: dict[str, Path | None] = {}
        for checksum, name in survey["wanted_sources"].items():
            download = self.downloads / os.path.basename(name) if self.downloads else None
            found[checksum] = self.packed.get(checksum, download)
        for name, package in survey["packages"].items():
            if package["state"] == "missing" and not package["cached"]:
                found[name] = self.artifact(package)
        return {key: path for key, path in found.items() if path and path.is_file()}
