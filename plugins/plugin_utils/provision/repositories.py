"""Plan a signed package repository."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ...module_utils import values
from ...module_utils.provision import addresses
from ...module_utils.provision.model import Repository, SystemFacts
from .. import templates
from . import changes


def same(one: str, other: str) -> bool:
    """Whether two URLs are equal apart from their scheme and a trailing slash."""
    return one.partition(":")[2].strip("/") == other.partition(":")[2].strip("/")


def plan(
    name: str, variable: str, wanted: Mapping[str, str], host: SystemFacts, dnf_settings: Sequence[str] = ()
) -> Repository | None:
    """The repository to add, or None if the host has it already.

    An existing entry is left unchanged, because apt rejects a repository that is listed with two different keys.
    """
    lacking = [key for key in ("url", "key", "fingerprint") if not wanted.get(key)]
    if lacking:
        system = f"{host['system']['id']} {host['system']['version']} on {host['architecture']}"
        unknown = "no repository is known" if "url" in lacking else "the repository's key is not known"
        raise values.refuse(variable, dict(wanted), f"{unknown} for {system}. Give {', '.join(lacking)}.")
    url, path, apt = wanted["url"].rstrip("/"), addresses.paths(name)[host["manager"]], host["manager"] == "apt"
    if any(same(known["url"], url) and known["file"] != path for known in host["sources"]):
        return None
    keyring = f"/usr/share/keyrings/gpunode-{name}.gpg" if apt else f"/etc/pki/rpm-gpg/gpunode-{name}.asc"
    entry = {"name": name, "url": url, "keyring": keyring, "fingerprint": wanted["fingerprint"]}
    content = templates.render("common", "repository.list" if apt else "repository.repo", **entry, more=dnf_settings)
    if path in host["files"] and host["files"][path]["content"] == content:
        return None
    return Repository(
        url=url,
        path=path,
        content=content,
        keyring=keyring,
        key=wanted["key"] if "://" in wanted["key"] else f"{url}/{wanted['key']}",
        fingerprint=wanted["fingerprint"],
        variable=variable,
    )


def tools(new: Repository | None, host: SystemFacts) -> list[str]:
    return changes.missing(["gpg" if host["manager"] == "apt" else "gnupg2", "ca-certificates"], host) if new else []
