"""The health checks of Slurm. They also work on an installation that this collection did not set up."""

from __future__ import annotations

import socket
import time
from collections.abc import Mapping, Sequence
from typing import Any

from .. import values
from ..hardware.model import GpuInfo, Topology
from ..munge import check as munge
from ..slurm import confinement, releases
from ..slurm.check import admission
from ..slurm.check.daemons import Checker
from ..slurm.check.host import RECORD
from ..slurm.check.jobs import JobCheck
from ..slurm.client import Slurm
from ..slurm.config import Config
from ..slurm.paths import ROLE
from ..system import files, host, managed, packages, records
from . import drift, findings
from .findings import Finding, guarded, not_provable, passed


def check_services(slurm: Slurm, conf: Config, asked: Mapping[str, Any]) -> list[Finding]:
    """Check munge, the daemons and a test job, in that order.

    Each check depends on the previous one, so the checks after a failure are skipped.
    """
    found = []
    if asked["munge"] and conf.settings.get("authtype", "auth/munge") == "auth/munge":
        prefix = host.prefix_of("unmunge") if values.unset(asked["munge_prefix"]) else asked["munge_prefix"]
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
    slurm: Slurm, conf: Config, gpus: GpuInfo, topology: Topology, excluded: Sequence[str]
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


def check_security(slurm: Slurm) -> list[Finding]:
    """A Slurm with holes still works, so it does not fail the report unless host_report_require lists this check."""
    version, found = slurm.version(), {} if slurm.prefix else packages.installed(["slurmctld", "slurmd"])
    package = min(found.values(), default=None)
    concerns = releases.concerns(version, host.system_name(), package, time.strftime("%Y-%m"))
    if concerns:
        return not_provable("security.slurm", concerns, releases.advice(version))
    return passed("security.slurm", f"Slurm {version} is supported, and has no hole that this collection knows")


def examine(
    slurm: Slurm, gpus: GpuInfo, topology: Topology, asked: Mapping[str, Any], excluded: Sequence[str]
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
        *guarded("security.slurm", lambda: check_security(slurm)),
        *(check_drift(slurm, conf, gpus, topology, excluded) if conf.node else []),
    ]
