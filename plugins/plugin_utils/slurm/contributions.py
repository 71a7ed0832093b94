"""Add what other roles contribute to Slurm: keys of slurm.conf, files, and scripts such as prologs.

A role sets the fact ROLE_slurm_contribution before Slurm is planned. The controller records it, so it stays in force in
runs that leave that role out. An empty value withdraws it.
"""

from __future__ import annotations

import re
import shlex
from collections.abc import Mapping, Sequence

from ...module_utils import values
from ...module_utils.errors import Refusal
from ...module_utils.slurm import paths, syntax
from ...module_utils.slurm.model import Contribution, SiteFile
from ...module_utils.slurm.syntax import Keys
from .. import templates
from . import settings, site_files

SUFFIX = "_slurm_contribution"
# These keys hold lists, to which several roles and the site can add.
LIST_KEY = re.compile(r"\w+(parameters|flags|params)", re.IGNORECASE)
SCRIPT_KEYS = {key.lower(): key for key in paths.SCRIPT_KEYS}
WILDCARD = re.compile(r"([*?]|\[[\w!^-]+\])")


def read_one(name: str, given: object, read_file: site_files.ReadFile) -> Contribution:
    parts = values.record(name, given, list(Contribution.__annotations__))
    keys = settings.config_keys(parts.get("config"), f"{name}.config")
    for key, value in keys.items():
        if not value or key.lower() in (*settings.NODE_KEYS, *SCRIPT_KEYS):
            fix = "a role can only add keys of the whole cluster, and gives its scripts under scripts."
            raise values.refuse(f"{name}.config.{key}", value, fix)
    scripts = values.record(f"{name}.scripts", parts.get("scripts"), [key for key in SCRIPT_KEYS if "log" in key])
    for key, text in scripts.items():
        if not str(text).startswith("#!"):
            raise values.refuse(f"{name}.scripts.{key}", text, "give the text of a script, which begins with #!.")
    return Contribution(
        config={key: value for key, value in keys.items() if value},
        files=site_files.read(parts.get("files"), read_file, f"{name}.files"),
        scripts={SCRIPT_KEYS[key]: str(text) for key, text in scripts.items()},
    )


def read(
    given: Mapping[str, object], recorded: Mapping[str, Contribution], read_file: site_files.ReadFile
) -> dict[str, Contribution]:
    """Return each role's contribution. `given` has those of this run, by the names of their facts."""
    new = {name.removesuffix(SUFFIX): read_one(name, each, read_file) for name, each in given.items()}
    return {role: each for role, each in sorted({**recorded, **new}.items()) if any(each.values())}


def all_files(of_site: Sequence[SiteFile], by_role: Mapping[str, Contribution]) -> list[SiteFile]:
    """Return copies of the site's files and the roles' files."""
    owners = {file["name"]: site_files.VARIABLE for file in of_site}
    for role, file in ((role, file) for role, each in by_role.items() for file in each["files"]):
        if owners.setdefault(file["name"], f"the role {role}") != f"the role {role}":
            raise Refusal(f"Both {owners[file['name']]} and the role {role} add {file['name']} to Slurm. Rename one.")
    return [file.copy() for file in (*of_site, *(file for each in by_role.values() for file in each["files"]))]


def take(key: str, keys: Keys, files: Sequence[SiteFile]) -> list[str]:
    """Return the key's values so far. Lines of included files become comments, or they would override the result."""
    found = [keys.get(key)]
    for file in (file for file in files if file["include"]):
        lines = file["content"].split("\n")
        for at, pairs in enumerate(map(syntax.pairs, lines)):
            if [name.lower() for name, _value in pairs] == [key.lower()]:
                found.append(pairs[0][1])
                lines[at] = f"# Applied through slurm.conf: {lines[at]}"
        file["content"] = "\n".join(lines)
    return list(filter(None, found))


def add_keys(
    keys: Keys, files: Sequence[SiteFile], of_site: Sequence[str], by_role: Mapping[str, Contribution]
) -> None:
    """Add the roles' keys. A list gets the entries that it lacks, and for any other key the site's value wins."""
    earlier: dict[str, tuple[str, str]] = {}
    for role, (key, value) in ((role, item) for role, each in by_role.items() for item in each["config"].items()):
        other_role, other_value = earlier.setdefault(key.lower(), (role, value))
        if LIST_KEY.fullmatch(key):
            entries: dict[str, str] = {}
            for entry in ",".join([*take(key, keys, files)[-1:], value]).split(","):
                entries.setdefault(entry.partition("=")[0].lower(), entry)
            keys.set(key, ",".join(entries.values()), f"The role {role} needs {value}.")
        elif key.lower() not in map(str.lower, of_site):
            if other_value != value:
                fix = f"Choose one in {paths.ROLE}_config."
                raise Refusal(f"The role {other_role} sets {key}={other_value}, and {role} sets {key}={value}. {fix}")
            keys.set(key, value, f"From the role {role}.")


def shell_pattern(path: str) -> str:
    """Quote a path for the shell, apart from the wildcards that Slurm would expand too."""
    return "".join(part if at % 2 else part and shlex.quote(part) for at, part in enumerate(WILDCARD.split(path)))


def add_scripts(
    keys: Keys, files: list[SiteFile], folder: str, own: Mapping[str, str], by_role: Mapping[str, Contribution]
) -> dict[str, list[str]]:
    """Make Slurm run the Slurm role's `own` scripts and the other roles' beside the site's, which are returned."""
    of_site = {}
    for key in paths.SCRIPT_KEYS:
        texts = {
            f"gpunode-{role}-{key.lower()}": each["scripts"][key]
            for role, each in by_role.items()
            if key in each["scripts"]
        }
        files += [SiteFile(name=name, content=text, include=False) for name, text in texts.items()]
        ours = [f"{folder}/{name}" for name in filter(None, [own.get(key), *texts])]
        name = paths.combined_script(key)
        given = take(key, keys, files) if ours else [keys.get(key)]
        of_site[key] = [path for path in given if path and path not in (*ours, f"{folder}/{name}")]
        if ours and len(ours + of_site[key]) > 1:
            scripts = list(map(shell_pattern, ours + of_site[key]))
            text = templates.render(paths.ROLE, "every-script.sh", key=key, scripts=scripts)
            files.append(SiteFile(name=name, content=text, include=False))
            keys.set(key, f"{folder}/{name}", f"It runs {', '.join(ours + of_site[key])}.")
        elif ours and keys.get(key) != ours[0]:
            keys.set(key, ours[0])
    return of_site
