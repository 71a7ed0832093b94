"""Have the real parsers read new files before they replace the ones in use. This needs no daemon."""

from __future__ import annotations

import socket
import tempfile
from collections.abc import Mapping
from pathlib import Path

from ..errors import Refusal
from ..system import host, process, scripts
from . import confinement
from .install import Install
from .paths import ACCOUNT, ROLE
from .syntax import short_name


def validate(slurm: Install, files: Mapping[str, str]) -> dict[str, str]:
    """`files` has the text of each file by name."""
    version, contents = slurm.version(), dict(files)
    for name, text in files.items():
        error = scripts.syntax_error(name, text)
        if error:
            raise Refusal(f"{name} has a syntax error, so nothing was written. Correct {ROLE}_files:\n{error}")
    if not host.has_account(ACCOUNT):
        contents["slurm.conf"] = files["slurm.conf"].replace(f"\nSlurmUser={ACCOUNT}\n", "\nSlurmUser=root\n")
    parsers = {"slurm.conf": (["scontrol", "show", "hostnames", "x"], f"config, {ROLE}_partitions or {ROLE}_files")}
    if "gres.conf" in files:
        contents["cgroup.conf"] += f"CgroupPlugin={confinement.idle_plugin(version)}\n"
        command = ["slurmd", "-G", "-N", short_name(socket.gethostname())]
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
    return {"version": version}
