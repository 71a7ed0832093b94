"""Plan munge: which key the host ends up with, and what the daemon needs around it."""

from __future__ import annotations

import posixpath
from collections.abc import Mapping, Sequence
from typing import TypedDict

from ...module_utils import managed, values
from ...module_utils.errors import Refusal
from ...module_utils.munge import key as keys
from ...module_utils.munge.facts import UNIT
from ...module_utils.munge.model import KeyFile, MungeFacts
from ...module_utils.system.model import SystemChanges
from .. import templates


class KeyPlan(TypedDict):
    path: str
    digest: str  # of the key that the host ends up with; "new" if that is yet to be generated
    backup: bool  # False if the only key that can be there is one that a package makes during this run
    from_host: bool  # the key is copied from munge_key_host
    changes: list[str]


class MungePlan(SystemChanges):
    key: KeyPlan
    socket: str
    changes: list[str]


def key_action(path: str, current: KeyFile | None, wanted: str | None, replace: bool) -> str:
    """One of keep, generate and install. `wanted` is the digest of the key that the host is to have, if any."""
    if current and (current["digest"] == wanted if wanted else current["size"] >= keys.MINIMUM_BYTES):
        return "keep"
    if current and wanted and not replace:
        raise Refusal(
            f"{path} holds another key than the cluster's, or the one in munge_key or munge_key_file. Replacing it "
            "cuts this host off from all that share it: set munge_replace_key=true to do so, "
            "or unset the variable to keep it."
        )
    if current and not replace:
        raise Refusal(
            f"{path} holds only {current['size']} bytes, and munge needs {keys.MINIMUM_BYTES} or more. "
            "Restore it, or set munge_replace_key=true for a new one."
        )
    return "install" if wanted else "generate"


def plan_key(munge: MungeFacts, given: bytes | None, shared_digest: str | None, replace: bool) -> KeyPlan:
    path, current = munge["paths"]["key-file"], munge["key"]
    wanted = keys.digest(given) if given else shared_digest
    action = key_action(path, current, wanted, replace)
    if current and action == "keep":
        changes = [] if current["private"] else [f"Let only munge read {path}"]
        return KeyPlan(path=path, digest=current["digest"], backup=True, from_host=False, changes=changes)
    which = "the given" if given else "the cluster's" if wanted else "a new"
    changes = [f"Put {which} key into {path}{', and back up the old one' if current else ''}"]
    return KeyPlan(
        path=path, digest=wanted or "new", backup=bool(current), from_host=bool(wanted and not given), changes=changes
    )


def wanted_files(munge: MungeFacts) -> dict[str, str]:
    """Packages bring their own unit. So may a prefix, and then it stays."""
    if not (munge["prefix"] and munge["systemd"]):
        return {}
    present = munge["files"].get(UNIT)
    if present is None or managed.is_ours(present["content"]):
        return {UNIT: templates.render("munge", "munge.service", munge=munge)}
    if munge["munged"] not in present["content"]:
        raise values.refuse("munge_prefix", munge["prefix"], f"{UNIT} starts another munged. Correct or remove it.")
    return {}


def wanted_folders(munge: MungeFacts) -> list[tuple[str, str, str]]:
    """munged's own folders. One that it shares with other programs keeps its owner."""
    modes = {"key-file": "0700", "log-file": "0700", "seed-file": "0711", "socket": "0755"}
    folders = {posixpath.dirname(munge["paths"][option]): mode for option, mode in modes.items()}
    return [(path, keys.ACCOUNT, mode) for path, mode in folders.items() if posixpath.basename(path) == "munge"]


def plan(
    variables: Mapping[str, object],
    munge: MungeFacts,
    key_from_file: Sequence[str] = (),
    shared_digest: str | None = None,
    earlier_key: KeyPlan | None = None,
) -> MungePlan:
    """`earlier_key` was planned before the install, when the package had not yet made a key of its own."""
    given = keys.given_key(variables.get("key"), key_from_file)
    replace = values.flag("munge_replace_key", variables.get("replace_key"))
    key, wanted = earlier_key or plan_key(munge, given, shared_digest, replace), wanted_files(munge)
    installing = bool(munge["missing_packages"])
    pending = SystemChanges(
        packages=munge["missing_packages"],
        accounts=[] if munge["has_account"] or installing else [keys.ACCOUNT],
        folders=[] if installing else managed.pending_folders(wanted_folders(munge), munge["folders"]),
        files=managed.pending_files(wanted, munge["files"]),
        obsolete=managed.obsolete_files(wanted, munge["files"]),
    )
    changes = managed.announce(pending) + key["changes"]
    if changes or not munge["works"]:
        changes.append("Start or restart munged")
    return {**pending, "key": key, "socket": munge["paths"]["socket"], "changes": changes}
