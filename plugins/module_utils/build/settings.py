"""The variables that all builds share, and the folders that follow from them."""

from __future__ import annotations

import hashlib
import os
import re
from typing import NamedTuple

from .. import values
from . import source

VARIABLES = (
    *("gpunode_prefix", "gpunode_mirror"),
    *("gpunode_build_cache", "gpunode_build_dir", "gpunode_build_jobs", "gpunode_build_ccache"),
)


class Settings(NamedTuple):
    prefix: str
    cache: str
    scratch: str
    mirror: str | None
    jobs: int | None
    ccache: bool

    @property
    def state(self) -> str:
        return f"{self.prefix}/var"

    def work_folder(self, name: str) -> str:
        """All builds of a package in one prefix use the same folder, so that ccache can reuse their objects."""
        return f"{self.scratch}/{name}-{hashlib.sha256(self.prefix.encode()).hexdigest()[:8]}"

    def download(self, digest: str) -> str:
        return f"{self.cache}/sources/{digest}"

    def artifact(self, label: str) -> str:
        return f"{self.cache}/artifacts/{label}.tar.gz"


def folder(name: str, value: object, default: str, home: str) -> str:
    text = default if values.unset(value) else values.trimmed(value)
    return values.path(name, re.sub(r"^~(?=/|$)", lambda _match: home, text))


def optional_folder(name: str, value: object, home: str) -> str | None:
    return None if values.unset(value) else folder(name, value, "", home)


def prefix_of(value: object, root: bool, home: str) -> str:
    return folder("gpunode_prefix", value, "/opt/gpunode" if root else "~/.local/gpunode", home)


def normalise(variables: values.Variables, root: bool, home: str) -> Settings:
    given = {name: value for name, value in variables.items() if not values.unset(value)}
    prefix = prefix_of(given.get("gpunode_prefix"), root, home)
    mirror, jobs = given.get("gpunode_mirror"), given.get("gpunode_build_jobs")
    return Settings(
        prefix=prefix,
        cache=folder("gpunode_build_cache", given.get("gpunode_build_cache"), f"{prefix}/var/cache", home),
        scratch=folder("gpunode_build_dir", given.get("gpunode_build_dir"), f"{prefix}/var/work", home),
        mirror=None if mirror is None else source.location("gpunode_mirror", mirror),
        jobs=None if jobs is None else values.count("gpunode_build_jobs", jobs, 1),
        ccache=values.flag("gpunode_build_ccache", given.get("gpunode_build_ccache", True)),
    )


def for_current_user(variables: values.Variables) -> Settings:
    return normalise(variables, os.geteuid() == 0, os.path.expanduser("~"))
