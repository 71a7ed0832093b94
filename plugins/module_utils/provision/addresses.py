"""Read the address and the key of a package repository from a role's variable."""

from __future__ import annotations

import re

from .. import values
from ..build import source


def paths(name: str) -> dict[str, str]:
    return {"apt": f"/etc/apt/sources.list.d/gpunode-{name}.list", "dnf": f"/etc/yum.repos.d/gpunode-{name}.repo"}


def address(name: str, value: object) -> str:
    text = values.trimmed(value)
    if not re.fullmatch(r"(?i:https?://|file:///|/)[\w.:~%+=/-]+", text):
        fix = "give a URL or an absolute path on the host, without spaces or a password."
        raise values.refuse(name, source.without_password(text), fix)
    return f"file://{text}" if text.startswith("/") else text


def read(variable: str, given: object) -> dict[str, str]:
    """Validate a repository variable, and return only the keys that the user has set."""
    entry = values.record(variable, given, ("url", "key", "fingerprint"))
    found = {
        key: address(f"{variable}.{key}", entry[key]) for key in ("url", "key") if not values.unset(entry.get(key))
    }
    if not values.unset(entry.get("fingerprint")):
        found["fingerprint"] = "".join(values.trimmed(entry["fingerprint"]).upper().split())
        if not re.fullmatch(r"[0-9A-F]{40}", found["fingerprint"]):
            fix = "give the 40 digits that gpg --show-keys prints."
            raise values.refuse(f"{variable}.fingerprint", entry["fingerprint"], fix)
    return found
