"""Plan a signed repository, and Debian's own components for software that is not free."""

from __future__ import annotations

import re
from collections.abc import Mapping

from .. import managed, values
from ..build import source
from . import steps
from .steps import Host, Step

PACKAGES = ("gpg", "gnupg2", "ca-certificates")
NON_FREE = "/etc/apt/sources.list.d/gpunode-non-free.list"
COMPONENTS = ("contrib", "non-free", "non-free-firmware")


def paths(name: str) -> dict[str, str]:
    return {"apt": f"/etc/apt/sources.list.d/gpunode-{name}.list", "dnf": f"/etc/yum.repos.d/gpunode-{name}.repo"}


def address(name: str, value: object) -> str:
    text = values.trimmed(value)
    if not re.fullmatch(r"(?i:https?://|file:///|/)[\w.:~%+=/-]+", text):
        cure = "give a URL or an absolute path on the host, without spaces or a password."
        raise values.refuse(name, source.without_password(text), cure)
    return f"file://{text}" if text.startswith("/") else text


def read(variable: str, given: object) -> dict[str, str]:
    """The entries that the user gave."""
    entry = values.record(variable, given, ("url", "key", "fingerprint"))
    found = {
        key: address(f"{variable}.{key}", entry[key]) for key in ("url", "key") if not values.unset(entry.get(key))
    }
    if not values.unset(entry.get("fingerprint")):
        found["fingerprint"] = "".join(values.trimmed(entry["fingerprint"]).upper().split())
        if not re.fullmatch(r"[0-9A-F]{40}", found["fingerprint"]):
            cure = "give the 40 digits that gpg --show-keys prints."
            raise values.refuse(f"{variable}.fingerprint", entry["fingerprint"], cure)
    return found


def same(one: str, other: str) -> bool:
    return one.partition(":")[2].strip("/") == other.partition(":")[2].strip("/")


def add(name: str, variable: str, wanted: Mapping[str, str], host: Host) -> list[Step]:
    """One that the host knows already stays as it is: apt rejects a repository that is named with two keys."""
    lacking = [key for key in ("url", "key", "fingerprint") if not wanted.get(key)]
    if lacking:
        system = f"{host['system']['id']} {host['system']['version']} on {host['architecture']}"
        raise values.refuse(variable, dict(wanted), f"none is on record for {system}. Give {', '.join(lacking)}.")
    url, path = wanted["url"].rstrip("/"), paths(name)[host["manager"]]
    if any(same(known["url"], url) and known["file"] != path for known in host["sources"]):
        return []
    if host["manager"] == "apt":
        keyring = f"/usr/share/keyrings/gpunode-{name}.gpg"
        lines = [f"deb [signed-by={keyring}] {url}/ /"]
    else:
        keyring = f"/etc/pki/rpm-gpg/gpunode-{name}.asc"
        lines = [f"[gpunode-{name}]", f"name={name}", f"baseurl={url}", "gpgcheck=1", f"gpgkey=file://{keyring}"]
    content = managed.with_header([f"# Key {wanted['fingerprint']}", *lines])
    if host["files"].get(path, {}).get("content") == content:
        return []
    key = wanted["key"] if "://" in wanted["key"] else f"{url}/{wanted['key']}"
    options = {"path": path, "content": content, "keyring": keyring, "key": key, "variable": variable}
    return [
        *steps.packages(["gpg" if host["manager"] == "apt" else "gnupg2", "ca-certificates"], host),
        {
            "kind": "repository",
            "says": f"Add the repository {url}, signed by {wanted['fingerprint']}",
            "options": {**options, "fingerprint": wanted["fingerprint"]},
        },
    ]


def non_free(host: Host) -> list[Step]:
    """From the mirrors that the host uses, with their keys."""
    theirs = [known for known in host["sources"] if known["file"] != NON_FREE]
    lines = []
    for known in theirs:
        debians = "signed-by" not in known["options"] or "debian-archive" in known["options"]
        suite = re.fullmatch(rf"({host['system']['codename']}|(old)*stable)(-updates|-security)?", known["suite"])
        if debians and suite and "main" in known["components"]:
            twins = [other for other in theirs if same(other["url"], known["url"]) and other["suite"] == known["suite"]]
            lacking = [name for name in COMPONENTS if not any(name in other["components"] for other in twins)]
            options = [f"[{known['options']}]"] if known["options"] else []
            lines += [" ".join(["deb", *options, known["url"], known["suite"], *lacking])] if lacking else []
    return steps.files({NON_FREE: managed.with_header(dict.fromkeys(lines))}, host) if lines else []
