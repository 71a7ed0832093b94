"""Find an installed Slurm, read its files and run its commands."""

from __future__ import annotations

import glob
import os
import re
import socket
from collections.abc import Mapping
from pathlib import Path

from .. import values
from ..errors import Refusal
from ..system import files, host, managed, network, packages, process, records
from . import paths, record, syntax
from .config import Config
from .model import Capabilities, ConfigRecord, Line
from .paths import ROLE

COMMANDS = ("scontrol", "srun", "sinfo", "squeue", "sbatch", "scancel")
PROGRAMS = ("slurmctld", "slurmd", "slurmstepd", *COMMANDS)
FOR_ACCOUNTING = ("slurmdbd", "sacctmgr", "sacct")
# The record of the files that a change replaces. It exists until the change has been checked.
CHECKPOINT = "slurm-former"
INCLUDE = re.compile(r'^[ \t]*include[ \t]+"?([^\s"#]+).*', re.IGNORECASE | re.MULTILINE)


def discover() -> list[str]:
    """Return the prefix and configuration folder of a Slurm outside /usr, or an empty list if there is none."""
    found_before: list[str] = (records.load(record.NAME).get("config") or {}).get("found_at", [])
    units = "\n".join(
        text for text in map(files.read_stripped, map(paths.unit, paths.DAEMONS)) if not managed.HEADER.search(text)
    )
    roots = [*found_before[:1], *re.findall(r"^ExecStart=\W*?(/\S+)/s?bin/slurm(?:ctl)?d\b", units, re.MULTILINE)]
    profile = files.read_stripped(paths.PROFILE)
    if not any(host.find_program(daemon, None) for daemon in paths.DAEMONS):
        roots += [*re.findall(r'PATH="([^:]+)/bin:', profile), "/usr/local"]
    root = next((root for root in roots if host.find_program("scontrol", root)), "/usr")
    if root == "/usr":
        return []
    named = re.findall(r"(?:SLURM_CONF=|-f +)(/\S*)/slurm\.conf", f"{units}\n{profile}")
    folders = [*found_before[1:], *named, f"{root}/etc", f"{root}/etc/slurm", "/etc/slurm"]
    return [root, next((folder for folder in folders if os.path.exists(f"{folder}/slurm.conf")), f"{root}/etc")]


class Install:
    """One installation of Slurm: its programs and its configuration folder."""

    def __init__(self, prefix: object, config_dir: object) -> None:
        root = values.optional_path(f"{ROLE}_prefix", prefix)
        folder = values.optional_path(f"{ROLE}_config_dir", config_dir)
        found = [] if root else discover()
        self.was_found = bool(found)
        root, folder = (found[0], folder or found[1]) if found else (root, folder)
        if folder not in (None, "/etc/slurm") and not root:
            fix = f"packaged Slurm reads /etc/slurm. Unset it, or set {ROLE}_prefix too."
            raise values.refuse(f"{ROLE}_config_dir", config_dir, fix)
        self.locate(root, folder or (f"{root}/etc" if root else "/etc/slurm"))
        absent = [name for name in self.absent if name in PROGRAMS]
        if absent and self.prefix:
            fix = f"its bin and sbin lack {', '.join(absent)}. Correct it, or unset it to use packages."
            raise values.refuse(f"{ROLE}_prefix", prefix or root, fix)

    def locate(self, prefix: str | None, config_dir: str) -> None:
        self.prefix, self.config_dir = prefix, config_dir
        found = {name: host.find_program(name, prefix) for name in (*PROGRAMS, *FOR_ACCOUNTING)}
        self.absent = [name for name, path in found.items() if not path]
        # A host in a cluster may have only one of the two daemons.
        self.daemon = next((name for name in ("slurmd", "slurmctld") if found[name]), "")
        self.installed = bool(self.daemon) and not set(self.absent) & set(COMMANDS)
        self.programs = {
            name: path or f"/usr/{'' if name in COMMANDS else 's'}bin/{name}" for name, path in found.items()
        }
        self.stepd_option = ["-d", self.programs["slurmstepd"]] if prefix else []

    def run(
        self, name: str, *words: str, seconds: float = 60, user: str | None = None, node: str = ""
    ) -> process.Outcome:
        """Run one of Slurm's programs.

        `node` names the slurmd to query. Without it, a Slurm built with --enable-multiple-slurmd would try localhost.
        """
        environment = {"SLURM_CONF": f"{self.config_dir}/slurm.conf", **({"SLURMD_NODENAME": node} if node else {})}
        environment.update({"SLURM_TIME_FORMAT": "%s"} if name == "squeue" else {})
        return process.run([self.programs[name], *words], seconds, user=user, env=environment)

    def partition_tiers(self, node: str) -> dict[str, int]:
        """The PriorityTier of each partition that has this node."""
        listed = self.run("sinfo", "--all", "--noheader", "--Node", f"--nodes={node}", "--format=%R %p").stdout
        return {name: int(tier) for name, tier in re.findall(r"^(\S+) (\d+)$", listed, re.MULTILINE)}

    def read(self, name: str, kept: Mapping[str, str] | None = None, depth: int = 8) -> str:
        """Return a file's text with its Include lines expanded. `kept` has texts to use instead of those on disk."""

        def included(line: re.Match[str]) -> str:
            pattern = os.path.join(self.config_dir, line[1].replace("%c", "*"))
            return "\n".join(self.read(each, kept, depth - 1) for each in sorted(glob.glob(pattern)) or [pattern])

        path = os.path.join(self.config_dir, name)
        text = kept[path] if kept and path in kept else files.read(path) or ""
        return INCLUDE.sub(included if depth else "", text)

    def record(self) -> ConfigRecord:
        return record.load(self.read("slurm.conf"), socket.gethostname())

    def config(self) -> Config:
        return Config(self.read("slurm.conf"), socket.gethostname(), self.record()["in_cluster"])

    def checkpoint_lines(self) -> list[Line]:
        """Return the lines of the slurm.conf in the checkpoint, which a change not yet tested has replaced."""
        kept = {path: file["content"] for path, file in records.load(CHECKPOINT).get("files", {}).items()}
        return syntax.parse_lines(self.read("slurm.conf", kept)) if kept else []

    def managed_files(self) -> list[str]:
        """The paths of all files that the role may write, including the site's own."""
        kept = records.load(CHECKPOINT).get("files", {})
        own = paths.all_files(self.config_dir, network.short_hostname())
        return list(dict.fromkeys([*own, *self.record()["site_files"], *kept]))

    def slurmdbd_conf(self) -> str | None:
        """Return who wrote slurmdbd.conf: "ours", "foreign", or None if it is missing or a package's example."""
        path = f"{self.config_dir}/slurmdbd.conf"
        content = files.read(path)
        if content is not None and managed.is_ours(content):
            return "ours"
        return None if content is None or packages.is_as_packaged(path) else "foreign"

    def daemons(self) -> list[str]:
        """Return the daemons that the installed configuration assigns to this host.

        A host that is not in a cluster set up by this collection runs both slurmctld and slurmd.
        """
        config = self.config()
        daemons = config.daemons if self.record()["in_cluster"] else list(paths.DAEMONS)
        stores = config.settings.get("accountingstoragetype") == paths.ACCOUNTING_STORAGE
        return ["slurmdbd", *daemons] if stores and self.slurmdbd_conf() == "ours" else daemons

    def version(self) -> str:
        # Ask a daemon, because the client commands need a slurm.conf even to print their version.
        answer = self.run(self.daemon, "-V")
        match = re.search(r"\d+\.\d+\.\d+", answer.stdout)
        if not match:
            raise Refusal(f"{self.programs[self.daemon]} does not run. Repair that install first: {answer.text}")
        return match[0]

    def plugin_dir(self) -> str | None:
        patterns = (f"{self.prefix or '/usr'}/lib*/{middle}slurm*/auth_munge.so" for middle in ("", "*-linux-*/"))
        return next((os.path.dirname(path) for pattern in patterns for path in sorted(glob.glob(pattern))), None)

    def plugins(self, folder: str) -> list[str]:
        """List the usable plugins. A Slurm built elsewhere may have the Lua plugin but lack the Lua library."""
        found = {path.stem for path in Path(folder).glob("*.so")}
        linked = process.run(["ldd", f"{folder}/job_submit_lua.so"]).stdout
        return sorted(found - {"job_submit_lua"} if re.search(r"lua\S* => not found", linked) else found)

    def capabilities(self, expected_version: str = "0.0") -> Capabilities:
        folder = self.plugin_dir()
        return Capabilities(
            version=self.version() if self.installed else expected_version,
            plugins=self.plugins(folder) if folder else None,
            systemd=host.has_systemd(),
            cgroup_version=host.cgroup_version(),
        )
