"""Validate new files with Slurm's own parsers before they are installed. No daemon has to be running."""

from __future__ import annotations

import os
import re
import socket
import tempfile
from collections.abc import Container, Mapping, Sequence
from pathlib import Path

from ... import values
from ...errors import Refusal
from ...system import host, network, packages, process, scripts
from .. import confinement, folders
from ..client import Slurm
from ..config import Config
from ..paths import ACCOUNT, ROLE, SCRIPT_KEYS


def check_packages(names: Sequence[str]) -> dict[str, str]:
    lost = packages.lost_by_install(names)
    if lost:
        for_accounting = (
            f"To keep MySQL, run your own slurmdbd and name it with the AccountingStorage keys in {ROLE}_config. "
        )
        raise Refusal(
            f"Installing {', '.join(names)} would remove {', '.join(lost)}, so nothing was changed. "
            f"{for_accounting * ('mariadb-server' in names)}If they are not needed, remove them yourself."
        )
    return {}


def check_scripts(scripts: Mapping[str, Sequence[str]], daemons: Sequence[str], coming: Container[str]) -> None:
    """A missing prolog or epilog fails a job or drains its node, and the parser does not look for it."""
    for key in (key for key, daemon in SCRIPT_KEYS.items() if daemon in daemons and key != "HealthCheckProgram"):
        for path in filter(None, scripts[key]):
            if not (re.search(r"[*?\[]", path) or path in coming or os.access(path, os.X_OK)):
                fix = f"that is not an executable file on this host. Put it there, for example with {ROLE}_files."
                raise values.refuse(f"{ROLE}_config.{key}", path, fix)


def validate(
    slurm: Slurm, files: Mapping[str, str], daemons: Sequence[str], site_scripts: Mapping[str, Sequence[str]]
) -> dict[str, str]:
    """Refuse files that Slurm would reject. `files` has the text of each file by name.

    `site_scripts` has the user's prologs and epilogs. slurm.conf may name another script instead, which calls them.
    """
    coming = {f"{slurm.config_dir}/{name}": text for name, text in files.items()}
    settings = Config(slurm.read("slurm.conf", coming), socket.gethostname()).settings
    as_given = {key: [*site_scripts[key], settings.get(key.lower(), "")] for key in SCRIPT_KEYS}
    check_scripts(as_given, daemons, [path for path, text in coming.items() if text.startswith("#!")])
    if "slurmctld" in daemons:
        folders.check(settings)
    version, contents = slurm.version(), dict(files)
    for name, text in files.items():
        error = scripts.syntax_error(name, text)
        if error:
            fix = f"Correct {ROLE}_files, or the role that adds the file"
            raise Refusal(f"{name} has a syntax error, so nothing was written. {fix}:\n{error}")
    if not host.has_account(ACCOUNT):
        contents["slurm.conf"] = files["slurm.conf"].replace(f"\nSlurmUser={ACCOUNT}\n", "\nSlurmUser=root\n")
    parsers = {"slurm.conf": (["scontrol", "show", "hostnames", "x"], f"config, {ROLE}_partitions or {ROLE}_files")}
    if "gres.conf" in files:
        contents["cgroup.conf"] += f"CgroupPlugin={confinement.idle_plugin(version)}\n"
        command = ["slurmd", "-G", "-N", network.short_hostname()]
        parsers["cgroup.conf or gres.conf"] = (command, "cgroup_config, or what Slurm says of the GPUs")
    with tempfile.TemporaryDirectory() as folder:
        for name, text in contents.items():
            Path(folder, name).write_text(text, encoding="utf-8")
        for name, ((program, *words), variables) in parsers.items():
            answer = process.run([slurm.programs[program], *words], env={"SLURM_CONF": f"{folder}/slurm.conf"})
            # A newer slurmd asks munged for a credential even for this, and munged may not have started yet.
            if not (answer.ok or "cannot create auth context" in answer.stderr):
                raise Refusal(
                    f"Slurm {version} rejects the new {name}, so it was not written. "
                    f"Correct {ROLE}_{variables}:\n{answer.text.replace(folder + '/', '')}"
                )
    return {}
