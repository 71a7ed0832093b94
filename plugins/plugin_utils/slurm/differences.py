"""Describe the changes to Slurm's files key by key."""

from __future__ import annotations

import posixpath
import re

from ...module_utils.slurm import paths, syntax
from ...module_utils.slurm.model import SlurmFacts
from ...module_utils.slurm.syntax import Keys
from ...module_utils.system import managed
from ...module_utils.system.model import SystemChanges

SECRET_KEY = re.compile(r"\w*(?:pass|password|secret|token)", re.IGNORECASE)
HIDDEN = "(hidden)"
KINDS = {"nodename": "node", "partitionname": "partition", "name": "device"}
SHOWN = 40


def sections(text: str) -> dict[tuple[str, str], Keys]:
    """Group a file's keys by (kind, name), such as ("partition", "gpu"). Global keys are under ("", "")."""
    found: dict[tuple[str, str], Keys] = {("", ""): Keys()}
    defaults: dict[str, list[tuple[str, str]]] = {}
    for line in syntax.pairs_by_line(text):
        kind, name = KINDS.get(line[0][0].lower(), ""), line[0][1]
        if not kind:
            found["", ""].entries.update(Keys.of(line).entries)
        elif name.upper() == "DEFAULT":
            defaults.setdefault(kind, []).extend(line[1:])
        else:
            keys = Keys.of([*defaults.get(kind, []), *line[1:]])
            device = f"{name} {keys.get('File') or keys.get('MultipleFiles').rpartition(',')[2]}"
            found[kind, device if kind == "device" else name] = keys
    return found


def shown(key: str, value: str) -> str:
    return "(unset)" if not value else HIDDEN if SECRET_KEY.fullmatch(key) else value


def without_secrets(text: str) -> str:
    return re.sub(rf'(?im)\b({SECRET_KEY.pattern})\s*=\s*("[^"]*"|\S+)', rf"\1={HIDDEN}", text)


def describe(before: str, after: str) -> list[str]:
    old, new, lines = sections(before), sections(after), []
    for kind, name in dict.fromkeys([*old, *new]):
        if (kind, name) not in new or (kind, name) not in old:
            keys = old.get((kind, name)) or new[kind, name]
            verb = "Add" if (kind, name) in new else "Remove"
            lines.append(f"{verb} the {kind} {name} ({list(keys.entity())[-1]})")
            continue
        one, other = old[kind, name], new[kind, name]
        for key, _value, _why in {**one.entries, **other.entries}.values():
            if one.get(key) != other.get(key):
                lines.append(
                    f"{key}{name and f' of {name}'}: {shown(key, one.get(key))} -> {shown(key, other.get(key))}"
                )
    return lines[:SHOWN] + [f"{len(lines) - SHOWN} more differences, which --diff shows"] * (len(lines) > SHOWN)


def announce(host: SlurmFacts, pending: SystemChanges, is_controller: bool) -> list[str]:
    """List the pending changes, key by key for Slurm's own files. Only the controller does so for slurm.conf."""
    lines, whole = [], []
    for file in pending["files"]:
        name, found = posixpath.basename(file["path"]), host["files"].get(file["path"])
        before = host["current"]["foreign_text"].get(name) or (found["content"] if found else "")
        by_key = before and name in paths.KEY_VALUE_FILES and (is_controller or name != "slurm.conf")
        keys = describe(before, file["content"]) if by_key else []
        lines += [f"{name}: {line}" for line in keys]
        whole += [file] if file["backup"] or not keys else []
    return [*managed.announce({**pending, "files": whole}), *lines]
