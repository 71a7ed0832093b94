"""Read the repositories that are configured for apt and dnf."""

from __future__ import annotations

import glob
import re

from . import files
from .model import PackageSource

ONE_LINE = re.compile(r"^[ \t]*deb[ \t]+(?:\[([^\]]*)\][ \t]*)?(\S+)[ \t]+(\S+)([^#\n]*)", re.MULTILINE)


def entry(path: str, url: str, suite: str = "", components: str = "", options: str = "") -> PackageSource:
    return {"file": path, "url": url, "suite": suite, "components": components.split(), "options": options.strip()}


def stanzas(path: str, text: str) -> list[PackageSource]:
    found = []
    for stanza in re.split(r"\n[ \t]*\n", text):
        fields = {key.lower(): value.strip() for key, value in re.findall(r"^([\w-]+):(.*)", stanza, re.MULTILINE)}
        if "deb" in fields.get("types", "").split() and fields.get("enabled", "").lower() != "no":
            options = " ".join(
                f"{key}={','.join(fields[key].split())}" for key in ("signed-by", "trusted") if key in fields
            )
            found += [
                entry(path, url, suite, fields.get("components", ""), options)
                for url in fields.get("uris", "").split()
                for suite in fields.get("suites", "").split()
            ]
    return found


def parse(path: str, text: str) -> list[PackageSource]:
    if path.endswith(".sources"):
        return stanzas(path, text)
    if path.endswith(".repo"):
        sections = (part for part in text.split("\n[") if not re.search(r"^enabled *= *0", part, re.MULTILINE))
        return [entry(path, url) for part in sections for url in re.findall(r"^baseurl *= *(\S+)", part, re.MULTILINE)]
    return [entry(path, url, suite, rest, options) for options, url, suite, rest in ONE_LINE.findall(text)]


def observe() -> list[PackageSource]:
    patterns = ("apt/sources.list", "apt/sources.list.d/*.list", "apt/sources.list.d/*.sources", "yum.repos.d/*.repo")
    paths = (path for pattern in patterns for path in sorted(glob.glob(f"/etc/{pattern}")))
    return [found for path in paths for found in parse(path, files.read(path) or "")]
