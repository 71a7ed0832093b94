"""Gather the facts about a host in one call. Nothing here changes the host."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TypedDict

from .. import values
from ..access import logins
from ..access import rules as access
from ..backup import timer as backup
from ..command import install as command
from ..driver import observe as driver
from ..gpudirect import observe as gpudirect
from ..hardware import gpus, roles, topology
from ..monitor import service as monitor
from ..munge import apply as munge_apply
from ..munge import facts as munge
from ..ofed import observe as ofed
from ..rdma import observe as rdma
from ..slurm.check import host as slurm_check
from ..slurm.client import Slurm
from ..slurm.gather import facts as slurm
from ..steps import lock
from ..system import host, last_settings, records, services
from ..system.model import System
from .model import HostFacts


class Request(TypedDict):
    parts: list[str]  # "hardware" selects the hardware roles that apply to this host
    variables: dict[str, object]  # by their full names
    offers: bool  # also look up the available versions of the hardware roles' packages
    asked_at: float  # the time on Ansible's controller if the host is part of a cluster, and otherwise 0
    history: int  # the number of entries of Slurm's history to return
    slurm_build: str  # the prefix of a build that is to replace the host's Slurm
    slurm_systems: dict[str, System]
    munge_packages: list[str]
    ofed_packages: list[str]


def gpu_timeout(variables: Mapping[str, object]) -> int:
    return values.count("slurm_single_node_gpu_timeout", variables["slurm_single_node_gpu_timeout"], 1)


def add_hardware(facts: HostFacts, parts: Sequence[str], request: Request) -> None:
    variables, offers = request["variables"], request["offers"]
    prefix = variables.get("gpunode_prefix")
    if "ofed" in parts:
        own = {name[len("ofed_") :]: value for name, value in variables.items() if name.startswith("ofed_")}
        facts["ofed"] = ofed.observe({**own, "prefix": prefix}, request["ofed_packages"], offers)
    if "nvidia_driver" in parts:
        facts["nvidia_driver"] = driver.observe(facts["gpus"], offers)
    if "gpudirect" in parts:
        facts["gpudirect"] = gpudirect.observe(facts["gpus"], gpu_timeout(variables), prefix, offers)
    facts["passed"] = {role: records.load(name) for role, name in roles.CHECK_RECORDS.items() if role in parts}


def add_slurm(facts: HostFacts, request: Request) -> None:
    variables = request["variables"]
    socket = values.optional_path("munge_socket", variables.get("munge_socket")) if variables["munge_prefix"] else None
    if "munge" in facts and facts["munge"]["prefix"]:
        socket = facts["munge"]["paths"]["socket"]
    install = Slurm.find(
        variables["slurm_single_node_prefix"], variables["slurm_single_node_config_dir"], to_set_up=True
    )
    facts["topology"] = topology.observe()
    system = host.for_this_system(request["slurm_systems"])
    facts["slurm"] = slurm.gather(
        install, system, socket, request["asked_at"], request["history"], request["slurm_build"]
    )
    # The queue is unknown if slurmctld does not answer.
    if "slurm_check" in request["parts"] and facts["slurm"]["queue"] is not None and not request["asked_at"]:
        facts["slurm_check"] = slurm_check.check_unchanged(install) if facts["slurm"]["current_daemons"] else {}


def gather(request: Request) -> HostFacts:
    host.require_root()
    lock.wait_for_steps()
    parts, variables, facts = list(request["parts"]), request["variables"], HostFacts(live=True)
    if set(parts) - {"munge", "ofed", "gpunode_command", "login_limits", "backup"}:
        facts["gpus"] = gpus.observe_live(gpu_timeout(variables))
    if "hardware" in parts:
        facts["hardware"] = roles.reasons_to_skip(variables, facts["gpus"], rdma.has_adapter())
        parts += [role for role, reason in facts["hardware"].items() if not reason]
    add_hardware(facts, parts, request)
    with_munge = values.trimmed(variables["slurm_single_node_manage_munge"]).lower() in (*values.YES, "t")
    if "munge" in parts or ("slurm" in parts and with_munge):
        facts["munge"] = munge.gather(variables["munge_prefix"], request["munge_packages"])
    if "slurm" in parts:
        add_slurm(facts, request)
    if {"slurm", "gpunode_command"} & set(parts):
        facts["gpunode_command"] = command.gather()
    if "gpu_monitor" in parts:
        facts["gpu_monitor"] = services.gather(monitor.SAMPLER)
    if "login_limits" in parts:
        facts["login_limits"] = services.gather(logins.SERVICE)
    if "backup" in parts:
        key = (
            facts["munge"]["paths"]["key-file"] if "munge" in facts else munge_apply.key_path(variables["munge_prefix"])
        )
        facts["backup"] = backup.gather(key)
    facts["settings"] = last_settings.read(None)["settings"]
    if "gpu_access" in parts:
        facts["gpu_access"] = access.gather(variables["gpu_access_exempt_users"])
    return facts
