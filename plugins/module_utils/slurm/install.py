"""Find an installed Slurm and run its commands."""

from __future__ import annotations

import glob
import os
import re
import socket
import tempfile
from collections.abc import Mapping
from pathlib import Path

from .. import values, versions
from ..errors import Refusal
from ..system import files, host, process
from .settings import ROLE
from .syntax import short_name

COMMANDS = ("scontrol", "srun", "sinfo", "squeue")
PROGRAMS = ("slurmctld", "slurmd", "slurmstepd", *COMMANDS)
FOR_ACCOUNTING = ("slurmdbd", "sacctmgr", "sacct")
INCLUDE = re.compile(r'^[ \t]*include[ \t]+"?([^\s"#]+).*', re.IGNORECASE | re.MULTILINE)


class Install:
    def __init__(self, prefix: object, config_dir: object) -> None:
        root = values.optional_path(f"{ROLE}_prefix", prefix)
        folder = values.optional_path(f"{ROLE}_config_dir", config_dir)
        if folder not in (None, "/etc/slurm") and not root:
            cure = f"packaged Slurm reads /etc/slurm. Unset it, or set {ROLE}_prefix too."
            raise values.refuse(f"{ROLE}_config_dir", config_dir, cure)
        self.locate(root, folder or (f"{root}/etc" if root else "/etc/slurm"))
        absent = [name for name in self.absent if name in PROGRAMS]
        if absent and self.prefix:
            cure = f"its bin and sbin lack {', '.join(absent)}. Correct it, or unset it to use packages."
            raise values.refuse(f"{ROLE}_prefix", prefix, cure)

    def locate(self, prefix: str | None, config_dir: str) -> None:
        self.prefix, self.config_dir = prefix, config_dir
        found = {name: host.find_program(name, prefix) for name in (*PROGRAMS, *FOR_ACCOUNTING)}
        self.absent = [name for name, path in found.items() if not path]
        # A host in a cluster may have only one of the two.
        self.daemon = next((name for name in ("slurmd", "slurmctld") if found[name]), "")
        self.installed = bool(self.daemon) and not set(self.absent) & set(COMMANDS)
        self.programs = {
            name: path or f"/usr/{'' if name in COMMANDS else 's'}bin/{name}" for name, path in found.items()
        }

    def run(
        self, name: str, *words: str, seconds: float = 60, user: str | None = None, node: str = ""
    ) -> process.Outcome:
        """`node` names the slurmd to ask; a Slurm built for several would try localhost instead."""
        environment = {"SLURM_CONF": f"{self.config_dir}/slurm.conf", **({"SLURMD_NODENAME": node} if node else {})}
        return process.run([self.programs[name], *words], seconds, user=user, env=environment)

    def read(self, name: str, depth: int = 8) -> str:
        """With the files that it includes."""
        text = files.read(os.path.join(self.config_dir, name)) or ""
        return INCLUDE.sub(lambda line: self.included(line[1], depth - 1) if depth else "", text)

    def included(self, pattern: str, depth: int) -> str:
        paths = glob.glob(os.path.join(self.config_dir, pattern.replace("%c", "*")))
        return "\n".join(self.read(path, depth) for path in sorted(paths))

    def version(self) -> str:
        # The client commands want a configuration even for this.
        answer = self.run(self.daemon, "-V")
        match = re.search(r"\d+\.\d+\.\d+", answer.stdout)
        if not match:
            raise Refusal(f"{self.programs[self.daemon]} does not run. Repair that install first: {answer.text}")
        return match[0]

    def plugin_dir(self) -> str | None:
        patterns = (f"{self.prefix or '/usr'}/lib*/{middle}slurm*/auth_munge.so" for middle in ("", "*-linux-*/"))
        return next((os.path.dirname(path) for pattern in patterns for path in sorted(glob.glob(pattern))), None)

    def plugins(self) -> list[str] | None:
        folder = self.plugin_dir()
        return sorted(path.stem for path in Path(folder).glob("*.so")) if folder else None

    def check(self, contents: Mapping[str, str]) -> str:
        """Have Slurm's own parsers read these files, by name, which needs no daemon; return Slurm's version."""
        version = self.version()
        # With this plugin, slurmd makes no cgroup before it reads gres.conf.
        idle = "disabled" if versions.within(version, ">=24.5") else "cgroup/v1"
        checks = {"slurm.conf": ([self.programs["scontrol"], "show", "hostnames", "x"], "config or {0}_partitions")}
        if "cgroup.conf" in contents:
            contents = {**contents, "cgroup.conf": f"{contents['cgroup.conf']}CgroupPlugin={idle}\n"}
            own = [self.programs["slurmd"], "-G", "-N", short_name(socket.gethostname())]
            checks["cgroup.conf or gres.conf"] = (own, "cgroup_config, or what it says of the GPUs")
        with tempfile.TemporaryDirectory() as folder:
            for name, text in contents.items():
                Path(folder, name).write_text(text, encoding="utf-8")
            for name, (command, variables) in checks.items():
                answer = process.run(command, env={"SLURM_CONF": f"{folder}/slurm.conf"})
                # A newer slurmd asks munged for a credential even for this, and munged may be yet to start.
                if not (answer.ok or "cannot create auth context" in answer.stderr):
                    raise Refusal(
                        f"Slurm {version} rejects the new {name}, so it was not written. "
                        f"Correct {ROLE}_{variables.format(ROLE)}:\n{answer.text.replace(folder + '/', '')}"
                    )
        return version
