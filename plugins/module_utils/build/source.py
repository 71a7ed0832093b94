"""Validate the sources and patches of a recipe, and list the places to download a source from."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from typing import cast
from urllib.parse import unquote, urlsplit

from .. import values
from ..errors import Refusal
from .model import GivenPatch, GivenSource, Source

KEYS = ("url", "sha256", "git", "ref", "folder", "into", "unpack", "variable")
SLURM_COPY = "https://deb.debian.org/debian/pool/main/s/slurm-wlm/slurm-wlm_"
# Fallback URL prefixes for servers that sometimes refuse downloads.
OTHER_PLACES = {
    "https://ftp.gnu.org/gnu/": "https://ftpmirror.gnu.org/gnu/",
    "https://zlib.net/fossils/zlib-1.3.1.": "https://github.com/madler/zlib/releases/download/v1.3.1/zlib-1.3.1.",
    **{
        f"https://github.com/SchedMD/slurm/archive/slurm-{version.replace('.', '-')}-1.": f"{SLURM_COPY}{version}.orig."
        for version in ("26.05.5", "24.11.5")
    },
}
COMMIT = re.compile(r"[0-9a-f]{40}([0-9a-f]{24})?")


def without_password(url: str) -> str:
    return re.sub(r"(?<=://)[^/@]*@", "", url)


def location(name: str, value: object) -> str:
    """A URL, or a path on the host."""
    text = values.trimmed(value)
    if not re.fullmatch(r"(?i:https?|ftp|file)://\S+|/[^\n]*", text):
        raise values.refuse(name, without_password(text), "give a URL, or an absolute path on the host.")
    return text


def file_name(url: str) -> str:
    return posixpath.basename(url if url.startswith("/") else unquote(urlsplit(url).path))


def checksum(name: str, value: object) -> str:
    word = re.sub(r"^sha256:", "", values.trimmed(value).lower())
    if not re.fullmatch(r"[0-9a-f]{64}", word):
        raise values.refuse(name, value, "give the file's SHA-256: the 64 digits that sha256sum prints.")
    return word


def subfolder(name: str, value: object) -> str:
    folder = posixpath.normpath("." if values.unset(value) else values.trimmed(value))
    if folder.startswith("/") or folder.split("/")[0] == "..":
        raise values.refuse(name, value, "give a path inside the package, such as third_party/zlib.")
    return folder


def normalise(name: str, given: object) -> Source:
    """Validate one source. Its key `variable` names the user's variable that error messages should refer to."""
    entry = values.record(name, given, KEYS)
    name = entry.get("variable", name)
    kinds = [kind for kind in ("url", "git", "folder") if not values.unset(entry.get(kind))]
    if len(kinds) != 1:
        raise Refusal(f"{name} has {' and '.join(kinds) or 'no origin'}: give one of url, git and folder.")
    into = subfolder(f"{name}.into", entry.get("into"))
    if kinds == ["git"]:
        ref = "HEAD" if values.unset(entry.get("ref")) else values.trimmed(entry["ref"])
        repository = values.trimmed(entry["git"])
        for key, text in (("git", repository), ("ref", ref)):
            if text.startswith("-") or "\n" in text:
                raise values.refuse(f"{name}.{key}", text, "it must be one line, and not begin with '-'.")
        pinned = ref.lower() if COMMIT.fullmatch(ref.lower()) else ""
        return Source(
            kind="git", variable=name, into=into, url=repository, ref=ref, file="", digest=pinned, unpack=False
        )
    # The controller has already packed a folder into an archive and set its checksum.
    url = "" if kinds == ["folder"] else location(f"{name}.url", entry["url"])
    file = file_name(url) or "folder.tar"
    digest = checksum(f"{name}.sha256", entry.get("sha256"))
    unpack = values.flag(f"{name}.unpack", entry.get("unpack", True))
    return Source(kind=kinds[0], variable=name, into=into, url=url, ref="", file=file, digest=digest, unpack=unpack)


def given(name: str, value: object, keys: Sequence[str] = ("url", "sha256", "git", "ref", "folder")) -> GivenSource:
    """Read a role variable that holds a source. The result is empty if the variable is unset."""
    entry = values.record(name, value, keys)
    if entry and "folder" not in entry:
        normalise(name, entry)
    return cast(GivenSource, {**entry, "variable": name}) if entry else {}


def given_patches(name: str, value: object) -> list[GivenPatch]:
    """Read a role variable that lists patch files. Each keeps the variable's name, for error messages."""
    return [{"path": path, "variable": name} for path in values.sequence(name, value)]


def origins(source: Source, mirror: str | None) -> list[str]:
    """Where to look for a download, in order."""
    if not source["url"]:
        return []
    url = source["url"]
    others = [url.replace(own, other, 1) for own, other in OTHER_PLACES.items() if url.startswith(own)]
    name = source["file"] if mirror and mirror.startswith("/") else posixpath.basename(urlsplit(url).path)
    return [*([f"{mirror.rstrip('/')}/{name}"] if mirror else []), url, *others]
