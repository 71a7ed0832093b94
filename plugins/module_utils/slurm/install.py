"""Find an installed Slurm, and read its files."""

from __future__ import annotations

import glob
import os
import re
import socket
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from .. import values
from ..errors import Refusal
from ..system import files, host, managed, network, packages, process, records
from . import built, paths, record, syntax
from .config import Config
from .model import Capabilities, ConfigRecord, Line
from .paths import ROLE

COMMANDS = ("scontrol", "srun", "sinfo", "squeue", "sbatch", "scancel")
PROGRAMS = ("slurmctld", "slurmd", "slurmstepd", *COMMANDS)
FOR_ACCOUNTING = ("slurmdbd", "sacctmgr", "sacct")
# The record of the files that a change replaces. It exists until the change has been checked.
CHECKPOINT = "slurm-former"
Found = TypeVar("Found", bound="Install")
INCLUDE = re.compile(r'^[ \t]*include[ \t]+"?([^\s"#]+).*', re.IGNORECASE | re.MULTILINE)


def discover(given: str | None, to_set_up: bool) -> tuple[str | None, str]:
    """Return the prefix of Slurm, which is None for the distribution's packages, and its configuration folder."""
    own = built.in_use()
    if own and not given and host.find_program("scontrol", own["prefix"]):
        return own["prefix"], own["config_dir"]
    found_before: list[str] = record.stored()["found_at"]
    units = "\n".join(
        text for text in map(files.read_stripped, map(paths.unit, paths.DAEMONS)) if not managed.HEADER.search(text)
    )
    profile = files.read_stripped(paths.PROFILE)
    is_packaged = any(host.find_program(daemon, None) for daemon in paths.DAEMONS)
    uses_packages = is_packaged and (to_set_up or managed.HEADER.search(files.read_stripped("/etc/slurm/slurm.conf")))
    roots = [] if to_set_up and is_packaged else re.findall(r'PATH="([^:]+)/bin:', profile)
    roots += [*found_before[:1], *re.findall(r"^ExecStart=\W*?(/\S+)/s?bin/slurm(?:ctl)?d\b", units, re.MULTILINE)]
    if not uses_packages:
        roots.append("/usr/local" if to_set_up else host.prefix_of("scontrol") or "/usr")
    root = given or next((root for root in roots if host.find_program("scontrol", root)), "/usr")
    if root == "/usr" and (to_set_up or uses_packages):
        return None, "/etc/slurm"
    folders = [*re.findall(r"(?:SLURM_CONF=|-f +)(/\S*)/slurm\.conf", f"{profile}\n{units}"), *found_before[1:]]
    folders += [] if to_set_up else [os.path.dirname(os.environ.get("SLURM_CONF", "/"))]
    folders += [f"{root}/etc", f"{root}/etc/slurm", "/etc/slurm", "/etc/slurm-llnl", "/run/slurm/conf"]
    usual = f"{root}/etc" if to_set_up else "/etc/slurm"
    present = next((folder for folder in folders if os.path.exists(f"{folder}/slurm.conf")), usual)
    return None if root == "/usr" else root, present


class Install:
    """One installation of Slurm: its programs and its configuration folder."""

    @classmethod
    def find(cls: type[Found], prefix: object = None, config_dir: object = None, to_set_up: bool = False) -> Found:
        """Return the Slurm that the variables name, or otherwise the one that the host uses.

        With `to_set_up`, return the one that the role is to configure. That prefers the distribution's packages.
        """
        root = values.optional_path(f"{ROLE}_prefix", prefix)
        folder = values.optional_path(f"{ROLE}_config_dir", config_dir)
        found_root, found_folder = (root, f"{root}/etc") if root and to_set_up else discover(root, to_set_up)
        found = cls(found_root, folder or found_folder, was_found=found_root != root)
        absent = [name for name in found.absent if name in PROGRAMS]
        if to_set_up and found.config_dir != "/etc/slurm" and not found.prefix:
            fix = f"packaged Slurm reads /etc/slurm. Unset it, or set {ROLE}_prefix too."
            raise values.refuse(f"{ROLE}_config_dir", config_dir, fix)
        if to_set_up and absent and found.prefix:
            fix = f"its bin and sbin lack {', '.join(absent)}. Correct it, or unset it to use packages."
            raise values.refuse(f"{ROLE}_prefix", prefix or found.prefix, fix)
        return found

    def __init__(self, prefix: str | None, config_dir: str, was_found: bool = False) -> None:
        self.prefix, self.config_dir, self.was_found = prefix, config_dir, was_found
        self.is_built = bool(prefix) and prefix == built.in_use().get("prefix")
        self.hostname = socket.gethostname()
        found = {name: host.find_program(name, prefix) for name in (*PROGRAMS, *FOR_ACCOUNTING)}
        self.absent = [name for name, path in found.items() if not path]
        # A host in a cluster may have only one of the two daemons.
        self.daemon = next((name for name in ("slurmd", "slurmctld") if found[name]), "")
        self.installed = bool(self.daemon) and not set(self.absent) & set(COMMANDS)
        self.programs = {
            name: path or f"/usr/{'s' if name.startswith('slurm') else ''}bin/{name}" for name, path in found.items()
        }
        self.stepd_option = ["-d", self.programs["slurmstepd"]] if prefix else []

    def execute(
        self, name: str, *words: str, seconds: float = 60, user: str | None = None, node: str = ""
    ) -> process.Outcome:
        """Run one of Slurm's programs. Other code uses the methods of `Slurm` instead.

        `node` names the slurmd to query. Without it, a Slurm built with --enable-multiple-slurmd would try localhost.
        """
        environment = {"SLURM_CONF": f"{self.config_dir}/slurm.conf", **({"SLURMD_NODENAME": node} if node else {})}
        gives_times = name in ("squeue", "sacct", "sacctmgr") or "reservations" in words
        environment.update({"SLURM_TIME_FORMAT": "%s", "SLURM_BITSTR_LEN": "0"} if gives_times else {})
        return process.run([self.programs[name], *words], seconds, user=user, env=environment)

    def file(self, path: str) -> str:
        return files.read(path) or ""

    def stored(self, name: str) -> dict[str, Any]:
        return records.load(name)

    def read(self, name: str, kept: Mapping[str, str] | None = None, depth: int = 8) -> str:
        """Return a file's text with its Include lines expanded. `kept` has texts to use instead of those on disk."""

        def included(line: re.Match[str]) -> str:
            pattern = os.path.join(self.config_dir, line[1].replace("%c", "*"))
            return "\n".join(self.read(each, kept, depth - 1) for each in sorted(glob.glob(pattern)) or [pattern])

        path = os.path.join(self.config_dir, name)
        text = kept[path] if kept and path in kept else self.file(path)
        return INCLUDE.sub(included if depth else "", text)

    def record(self) -> ConfigRecord:
        return record.current(self.stored(record.NAME).get("config"), self.read("slurm.conf"), self.hostname)

    def config(self) -> Config:
        return Config(self.read("slurm.conf"), self.hostname, self.record()["in_cluster"])

    def checkpoint(self) -> dict[str, Any]:
        """Return the checkpoint, or nothing if no change is under way."""
        kept = self.stored(CHECKPOINT)
        # In earlier releases, a checkpoint had the command gpunode, and only the limit of the QOS normal.
        kept.get("files", {}).pop(paths.COMMAND, None)
        if kept.get("gpu_limit"):
            kept["qos_limits"] = {"normal": kept.pop("gpu_limit")}
        return kept

    def checkpoint_lines(self) -> list[Line]:
        """Return the lines of the slurm.conf in the checkpoint, which a change not yet tested has replaced."""
        kept = {path: file["content"] for path, file in self.checkpoint().get("files", {}).items()}
        return syntax.parse_lines(self.read("slurm.conf", kept)) if kept else []

    def managed_files(self) -> list[str]:
        """The paths of all files that the role may write, including the site's own."""
        kept = self.checkpoint().get("files", {})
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
        answer = self.execute(self.daemon, "-V")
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
