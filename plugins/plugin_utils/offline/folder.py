"""Fill a folder of downloads. The folder also holds the list of wanted files, so another machine can finish it."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from ...module_utils.build import fetch, source
from ...module_utils.errors import Refusal
from ...module_utils.system import files
from . import bazel, wheels

LIST, FORMAT = "gpunode-wanted.json", 1
AT_ONCE = 4


class Folder:
    def __init__(self, path: Path, mirror: str | None) -> None:
        self.path, self.mirror = path, mirror
        try:
            kept = json.loads(files.read(path / LIST) or json.dumps({"format": FORMAT, "files": {}, "tensorflow": []}))
            if kept["format"] != FORMAT:
                raise Refusal(f"{path / LIST} has format {kept['format']!r}, of a later release. Upgrade gpunode.hpc.")
            self.files: dict[str, dict[str, str]] = kept["files"]
            self.builds: list[dict[str, Any]] = kept["tensorflow"]
        except (ValueError, KeyError, TypeError) as error:
            raise Refusal(f"{path / LIST} is damaged ({error}). Delete it, and gather again.") from error
        self.notes: list[str] = []
        self.fetched: list[str] = []
        self.failures: dict[str, str] = {}

    def want(self, records: Iterable[Mapping[str, Any]], subfolder: str = "") -> list[str]:
        """Add sources to the list, and return their file names. Local paths and folders need no download."""
        names = []
        for record in records:
            if record.get("git"):
                self.notes.append(
                    f"{source.without_password(record['git'])} is not gathered. Clone it, and give its folder."
                )
            elif "://" in str(record.get("url")):
                entry = source.normalise("A download", record)
                names.append(subfolder + entry["file"])
                self.files[names[-1]] = {"url": entry["url"], "sha256": entry["digest"]}
        return names

    def want_build(self, build: Mapping[str, Any]) -> None:
        self.builds = [*(each for each in self.builds if each != build), dict(build)]

    def save(self) -> None:
        public = {name: {**each, "url": source.without_password(each["url"])} for name, each in self.files.items()}
        text = json.dumps({"format": FORMAT, "files": public, "tensorflow": self.builds}, indent=1, sort_keys=True)
        self.path.mkdir(parents=True, exist_ok=True)
        files.write(str(self.path / LIST), f"{text}\n".encode(), 0o644)

    def fetch_one(self, name: str) -> None:
        entry, path = source.normalise(name, self.files[name]), self.path / name
        try:
            if ".." in Path(name).parts or Path(name).is_absolute():
                raise Refusal(f"{name} lies outside the folder. Delete {LIST}, and gather again.")
            if path.exists() and not fetch.holds(str(path), entry):
                raise Refusal(f"{path} exists, but does not have the expected checksum. Move it away.")
            if not path.exists():
                fetch.obtain(entry, str(path), self.mirror)
                self.fetched.append(name)
        except Refusal as refusal:
            self.failures[name] = str(refusal).splitlines()[-1]

    def fetch(self, names: Iterable[str]) -> None:
        with ThreadPoolExecutor(AT_ONCE) as pool:
            list(pool.map(self.fetch_one, sorted(set(names))))

    def fill(self) -> None:
        self.save()
        self.fetch(self.files)
        listed = set(self.files)
        for build in self.builds:
            self.want(bazel.archives(self.path / build["source"]) if build["source"] else [], "bazel/")
            try:
                self.want([] if build["has_wheelhouse"] else wheels.dependencies(build), "wheels/")
            except Refusal as refusal:
                self.failures[build["requirement"]] = str(refusal)
        self.save()
        self.fetch(set(self.files) - listed)
        # The tree also names archives that no Linux build asks for.
        for name in [name for name in self.failures if name.startswith("bazel/")]:
            self.notes.append(f"Bazel may need {name}, which could not be fetched: {self.failures.pop(name)}")
