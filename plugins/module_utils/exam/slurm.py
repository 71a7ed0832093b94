"""Examine the Slurm of a host, wherever it was installed and whoever configured it."""

from __future__ import annotations

import glob
import os
import re
import shutil
import socket
from collections.abc import Mapping
from typing import Any

from .. import managed, values
from ..build import machine
from ..munge import proof as munge
from ..slurm import confinement, layout, paths, proof
from ..slurm.install import Install
from ..slurm.settings import ROLE
from ..system import files, host, records
from . import drift, findings
from .findings import Finding, guarded, not_provable, passed

CONFIG_FOLDERS = ("/etc/slurm", "/etc/slurm-llnl", "/run/slurm/conf")


def prefix_of(program: str, *first: str) -> str | None:
    """None for the distribution's, or if there is no such program."""
    places = [*first, machine.search_path(), *sorted(glob.glob("/opt/slurm*/bin") + glob.glob("/opt/munge*/bin"))]
    found = shutil.which(program, path=":".join(places))
    root = found and os.path.dirname(os.path.dirname(found))
    return None if root in ("/", "/usr") else root


class Found(Install):
    """The one that the variables name, else the one that a user's login would get."""

    def __init__(self, prefix: object, config_dir: object) -> None:  # pylint: disable=super-init-not-called
        profile = files.read_word(paths.PROFILE)
        root = values.optional_path(f"{ROLE}_prefix", prefix)
        root = root or prefix_of("scontrol", *re.findall(r'PATH="([^:]+)', profile))
        confs = [*re.findall(r"SLURM_CONF=(\S+)", profile), os.environ.get("SLURM_CONF", "")]
        usual = [*map(os.path.dirname, confs), *([f"{root}/etc", f"{root}/etc/slurm"] if root else []), *CONFIG_FOLDERS]
        present = next((folder for folder in usual if os.path.exists(f"{folder}/slurm.conf")), CONFIG_FOLDERS[0])
        self.locate(root, values.optional_path(f"{ROLE}_config_dir", config_dir) or present)


def work(slurm: Install, place: layout.Layout, asked: Mapping[str, Any]) -> list[Finding]:
    """Each needs the one before it, and a fault is named once."""
    found = []
    if asked["munge"] and place.settings.get("authtype", "auth/munge") == "auth/munge":
        prefix = prefix_of("unmunge") if values.unset(asked["munge_prefix"]) else asked["munge_prefix"]
        found += findings.proved("slurm.munge", lambda: munge.prove(prefix))

    def daemons() -> list[Finding]:
        prover = proof.Proof(slurm)
        prover.check_daemons()
        prover.await_node(False)
        return passed("slurm.daemons", f"{' and '.join(place.duties)} of Slurm {slurm.version()} answered")

    def job() -> Mapping[str, Any]:
        return proof.Proof(slurm).run_job() or {"proved": [], "unproved": ["a job, as others fill the node"]}

    trials = {
        "slurm.daemons": daemons,
        **({"slurm.job": lambda: findings.of_proof("slurm.job", job())} if place.node else {}),
    }
    for check, trial in trials.items():
        blocked = [each["check"] for each in found if each["status"] == findings.FAILED]
        found += not_provable(check, f"Not tried, as {blocked[0]} failed.") if blocked else guarded(check, trial)
    if findings.has_failed(found):
        records.forget(proof.RECORD)
    return found


def drifts(slurm: Install, place: layout.Layout, gpus: Mapping[str, Any], topology: Mapping[str, Any]) -> list[Finding]:
    texts = {name: slurm.read(name) for name in ("slurm.conf", "gres.conf", "cgroup.conf")}
    ours = all(map(managed.is_ours, texts.values()))

    def devices() -> list[Finding]:
        system = {"systemd": host.has_systemd(), "cgroup_version": host.cgroup_version()}
        obstacle = confinement.obstacle({**system, "version": slurm.version(), "plugins": slurm.plugins()})
        return drift.devices(place, texts["cgroup.conf"], obstacle, ours)

    return [
        *guarded("slurm.gres", lambda: drift.gpus(place, texts["gres.conf"], gpus, topology, ours)),
        *guarded("slurm.memory", lambda: drift.real_memory(place, topology, ours)),
        *guarded("slurm.memory_default", lambda: drift.memory_default(place, ours)),
        *guarded("slurm.confinement", devices),
    ]


def examine(
    slurm: Install, asked: Mapping[str, Any], gpus: Mapping[str, Any], topology: Mapping[str, Any]
) -> list[Finding]:
    place = layout.read(slurm.read("slurm.conf"), socket.gethostname())
    if not (slurm.daemon or place.nodes):
        cure = f"Run site.yml; or name the Slurm that is there in {ROLE}_prefix."
        return not_provable("slurm.job", "The host has no Slurm.", cure)
    if not place.nodes:
        cure = f"Run site.yml; or name the folder of slurm.conf in {ROLE}_config_dir."
        return findings.failed("slurm.daemons", f"No Slurm is set up in {slurm.config_dir}.", cure)
    if not place.duties:
        cause = f"{socket.gethostname()} is neither a node nor a controller in {slurm.config_dir}/slurm.conf."
        report = findings.failed if "slurmd" not in slurm.absent and gpus["gpus"] else not_provable
        return report("slurm.daemons", cause, "If it should run jobs, give it a NodeName line.")
    return [*work(slurm, place, asked), *(drifts(slurm, place, gpus, topology) if place.node else [])]
