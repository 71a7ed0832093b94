"""The health checks of Slurm. They also work on an installation that this collection did not set up."""

from __future__ import annotations

import glob
import os
import re
import shutil
import socket
from collections.abc import Mapping, Sequence
from typing import Any

from .. import values
from ..build import machine
from ..hardware.model import GpuInfo, Topology
from ..munge import check as munge
from ..slurm import confinement, paths
from ..slurm.check import admission
from ..slurm.check.daemons import Checker
from ..slurm.check.host import RECORD
from ..slurm.check.jobs import JobCheck
from ..slurm.config import Config
from ..slurm.install import Install
from ..slurm.paths import ROLE
from ..system import files, managed, records
from . import drift, findings
from .findings import Finding, guarded, not_provable, passed

CONFIG_FOLDERS = ("/etc/slurm", "/etc/slurm-llnl", "/run/slurm/conf")


def prefix_of(program: str, *first: str) -> str | None:
    """The installation prefix of a program, or None if it is a distribution package or is not installed.

    The folders in `first` are searched before the usual ones.
    """
    places = [*first, machine.search_path(), *sorted(glob.glob("/opt/slurm*/bin") + glob.glob("/opt/munge*/bin"))]
    found = shutil.which(program, path=":".join(places))
    root = found and os.path.dirname(os.path.dirname(found))
    return None if root in ("/", "/usr") else root


class DiscoveredInstall(Install):
    """The Slurm installation that the variables name, or otherwise the one that a user would get after logging in."""

    def __init__(self, prefix: object, config_dir: object) -> None:  # pylint: disable=super-init-not-called
        profile = files.read_stripped(paths.PROFILE)
        root = values.optional_path(f"{ROLE}_prefix", prefix)
        root = root or prefix_of("scontrol", *re.findall(r'PATH="([^:]+)', profile))
        confs = [*re.findall(r"SLURM_CONF=(\S+)", profile), os.environ.get("SLURM_CONF", "")]
        usual = [*map(os.path.dirname, confs), *([f"{root}/etc", f"{root}/etc/slurm"] if root else []), *CONFIG_FOLDERS]
        present = next((folder for folder in usual if os.path.exists(f"{folder}/slurm.conf")), CONFIG_FOLDERS[0])
        self.locate(root, values.optional_path(f"{ROLE}_config_dir", config_dir) or present)


def check_services(slurm: Install, conf: Config, asked: Mapping[str, Any]) -> list[Finding]:
    """Check munge, the daemons and a test job, in that order.

    Each check depends on the previous one, so the checks after a failure are skipped.
    """
    found = []
    if asked["munge"] and conf.settings.get("authtype", "auth/munge") == "auth/munge":
        prefix = prefix_of("unmunge") if values.unset(asked["munge_prefix"]) else asked["munge_prefix"]
        found += findings.run("slurm.munge", lambda: munge.check(prefix))

    def daemons() -> list[Finding]:
        checker = Checker(slurm)
        checker.check_daemons()
        checker.await_node(may_resume=False)
        return passed("slurm.daemons", f"{' and '.join(conf.daemons)} of Slurm {slurm.version()} answered")

    def job() -> list[Finding]:
        return findings.of_results("slurm.job", JobCheck(Checker(slurm)).run())

    steps = {"slurm.daemons": daemons, **({"slurm.job": job} if conf.node else {})}
    for check, step in steps.items():
        blocked = [each["check"] for each in found if each["status"] == findings.FAILED]
        found += not_provable(check, f"Not tried, because {blocked[0]} failed.") if blocked else guarded(check, step)
    if findings.has_failed(found):
        records.forget(RECORD)
    elif conf.in_cluster and "slurmctld" in conf.daemons:
        found += findings.run("slurm.users", lambda: admission.examine(slurm, asked["local_users"]))
    return found


def check_drift(
    slurm: Install, conf: Config, gpus: GpuInfo, topology: Topology, excluded: Sequence[str]
) -> list[Finding]:
    texts = {name: slurm.read(name) for name in ("slurm.conf", "gres.conf", "cgroup.conf")}
    ours = all(managed.is_ours(files.read(f"{slurm.config_dir}/{name}") or "") for name in texts)

    def devices() -> list[Finding]:
        return drift.devices(conf, texts["cgroup.conf"], confinement.obstacle(slurm.capabilities()), ours)

    return [
        *guarded("slurm.gres", lambda: drift.gpus(conf, texts["gres.conf"], gpus, topology, ours, excluded)),
        *guarded("slurm.memory", lambda: drift.real_memory(conf, topology, ours, slurm.version())),
        *guarded("slurm.memory_default", lambda: drift.memory_default(conf, ours, slurm.version())),
        *guarded("slurm.confinement", devices),
    ]


def examine(
    slurm: Install, gpus: GpuInfo, topology: Topology, asked: Mapping[str, Any], excluded: Sequence[str]
) -> list[Finding]:
    conf = slurm.config()
    if not (slurm.daemon or conf.nodes):
        fix = f"Run site.yml; or name the Slurm that is there in {ROLE}_prefix."
        return not_provable("slurm.job", "The host has no Slurm.", fix)
    if not conf.nodes:
        fix = f"Run site.yml; or name the folder of slurm.conf in {ROLE}_config_dir."
        return findings.failed("slurm.daemons", f"No Slurm is set up in {slurm.config_dir}.", fix)
    if not conf.daemons:
        cause = f"{socket.gethostname()} is neither a node nor a controller in {slurm.config_dir}/slurm.conf."
        report = findings.failed if "slurmd" not in slurm.absent and gpus["gpus"] else not_provable
        return report("slurm.daemons", cause, "If it should run jobs, give it a NodeName line.")
    return [
        *check_services(slurm, conf, asked),
        *(check_drift(slurm, conf, gpus, topology, excluded) if conf.node else []),
    ]
