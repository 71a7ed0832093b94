"""Turn the variables of `ofed` into a checked request."""

from __future__ import annotations

import re
from typing import NamedTuple

from .. import values
from ..build import recipe, source
from ..build.model import GivenSource
from ..provision import addresses

SOURCES = ("auto", "rdma_core", "doca_ofed", "mlnx_ofed")
ARCHIVE = re.compile(
    r"MLNX_OFED_LINUX-(\d[\d.]*-[\d.]+)-([a-z]+)([\d.]+)[\w.]*-(\w+)(?:-ext)?\.(?:tgz|tar\.gz|iso)", re.I
)
# The role's own variables control these options of the installer.
RESERVED = re.compile(r"--(force-fw-update|fw-update-only|with-mlnx-fw-updater|user-space-only)\b")


class Installer(NamedTuple):
    source: GivenSource
    file: str
    version: str
    system: str
    release: str
    architecture: str
    options: list[str]

    @property
    def is_iso(self) -> bool:
        return self.file.lower().endswith(".iso")


class Request(NamedTuple):
    source: str
    doca_version: str | None
    repository: dict[str, str]
    installer: Installer | None
    user_space_only: bool | None
    update_firmware: bool
    allow_removals: bool
    allow_restart: bool
    subnet_manager: bool

    def is_user_space_only(self, in_container: bool) -> bool:
        return in_container if self.user_space_only is None else self.user_space_only

    def doca_package(self, in_container: bool) -> str:
        return "doca-ofed-userspace" if self.is_user_space_only(in_container) else "doca-ofed"


def installer(given: object, options: object) -> Installer | None:
    entry = source.given("ofed_installer", given, ("url", "sha256"))
    words = recipe.words("ofed_installer_options", options)
    for word in filter(RESERVED.match, words):
        raise values.refuse("ofed_installer_options", word, "use ofed_update_firmware or ofed_user_space_only instead.")
    if not entry:
        return None
    file = source.normalise("ofed_installer", entry)["file"]
    named = ARCHIVE.fullmatch(file)
    if not named:
        fix = "keep NVIDIA's name for the file, such as MLNX_OFED_LINUX-24.10-1.1.4.0-ubuntu22.04-x86_64.tgz."
        raise values.refuse("ofed_installer.url", file, fix)
    return Installer(entry, file, named[1], named[2].lower(), named[3], named[4].lower(), words)


def read(given: values.Variables) -> Request:
    def flag(key: str) -> bool:
        return values.flag(f"ofed_{key}", given.get(key))

    for shared in ("allow_reboot", "force_proof"):
        values.flag(f"gpunode_{shared}", given.get(shared))
    chosen = values.choice("ofed_source", given.get("source") or "auto", SOURCES)
    archive, version = installer(given.get("installer"), given.get("installer_options")), given.get("doca_version")
    if not (values.unset(version) or re.fullmatch(r"\d+\.\d+\.\d+", values.trimmed(version))):
        raise values.refuse("ofed_doca_version", version, "give all three numbers of a release, such as 3.2.3.")
    if (chosen == "mlnx_ofed") != bool(archive):
        fix = "ofed_source=mlnx_ofed and ofed_installer, with url and sha256, go together. Give both or neither."
        raise values.refuse("ofed_source", chosen, fix)
    if flag("update_firmware") and chosen not in ("doca_ofed", "mlnx_ofed"):
        raise values.refuse(
            "ofed_update_firmware", True, "only NVIDIA's stacks bring firmware. Set ofed_source to one."
        )
    return Request(
        source=chosen,
        doca_version=None if values.unset(version) else values.trimmed(version),
        repository=addresses.read("ofed_repository", given.get("repository")),
        installer=archive,
        user_space_only=values.optional_flag("ofed_user_space_only", given.get("user_space_only")),
        update_firmware=flag("update_firmware"),
        allow_removals=flag("allow_removals"),
        allow_restart=flag("allow_restart"),
        subnet_manager=flag("subnet_manager"),
    )
