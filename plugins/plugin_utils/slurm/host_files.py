"""Choose the files and folders that one host needs. Their templates are in roles/slurm_single_node/templates."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatch
from functools import partial

from ...module_utils import versions
from ...module_utils.facts.model import HostFacts
from ...module_utils.slurm import confinement, paths
from ...module_utils.slurm.model import LeftOut, Line, Scheduled, SlurmFacts
from ...module_utils.slurm.paths import ROLE
from ...module_utils.slurm.plan import gres
from ...module_utils.slurm.syntax import Keys
from ...module_utils.system import managed
from ...module_utils.system.model import SystemChanges
from .. import templates
from . import job_defaults
from .model import NodePlan, Settings, SharedConfig

# The site's job_submit.lua is installed under this name if the role generates its own, which calls the site's first.
SITE_LUA = "gpunode-site-job_submit.lua"


def cgroup_conf(host: SlurmFacts, settings: Settings, binds_cores: bool) -> str:
    keys = Keys()
    if confinement.obstacle(host):
        why = "Jobs cannot be confined here; with this, slurmd writes no cgroups."
        keys.set("CgroupPlugin", confinement.idle_plugin(host["version"]), why)
    else:
        keys.set("ConstrainCores", "yes" if binds_cores else "no")
        keys.set("ConstrainDevices", "yes", "A job can open only its own GPUs.")
        keys.set("ConstrainRAMSpace", "yes")
        keys.set("ConstrainSwapSpace", "yes", "A job past its memory is killed, not swapped out.")
    keys.override(settings["cgroup_config"], f"From {ROLE}_cgroup_config.")
    return managed.with_header(keys.lines())


def gres_conf(facts: HostFacts, own: NodePlan, policy: str) -> str:
    choice, node, cores = own["gpus"], own["member"]["node"], own["gpus"]["cores"]
    # Slurm would refuse a job whose share does not fit on its GPUs' sockets.
    if (
        node
        and policy == "flexible"
        and node["shares"]["nearby_cores"] < job_defaults.of_nodes([node], own["settings"]).cores
    ):
        cores = {}
    files = {gpu["index"]: gres.device_file(gpu) for gpu in choice["scheduled"]}
    pairs = (pair for pair in facts["gpus"]["nvlinks"] if set(pair["gpus"]) <= set(files))
    links = {frozenset(files[index] for index in pair["gpus"]): pair["links"] for pair in pairs}
    return gres.render(choice["scheduled"], choice["devices"], cores, own["settings"]["shards"], links)


def site_files(folder: str, shared: SharedConfig) -> dict[str, str]:
    renamed = {"job_submit.lua": SITE_LUA} if shared["submit_rules"] else {}
    return {f"{folder}/{renamed.get(file['name'], file['name'])}": file["content"] for file in shared["files"]}


def needs_renumbering(host: SlurmFacts, devices: Sequence[Scheduled], left_out: Sequence[LeftOut]) -> bool:
    """Whether CUDA would take the numbers that Slurm gives a job for other GPUs. A confined job sees only its own."""
    indexes, kinds = [each["index"] for each in devices], {each["type"] for each in devices}
    differs = indexes != sorted(indexes) or len(kinds) > 1
    return bool(devices) and (any(gpu["gpu_file"] for gpu in left_out) or bool(differs and confinement.obstacle(host)))


def generated_files(facts: HostFacts, own: NodePlan, shared: SharedConfig, daemons: Sequence[str]) -> dict[str, str]:
    """The text of each file, by path."""
    host, folder, conf = facts["slurm"], facts["slurm"]["config_dir"], {**shared["settings"], **paths.SLURMDBD}
    devices = gres.in_slurm_order(own["gpus"]["devices"])
    context = {"slurm": host, "conf": conf, "member": own["member"], "devices": devices, "paths": paths}
    context.update(rules=shared["submit_rules"], left_out=own["gpus"]["left_out"])
    context["renumbers"] = needs_renumbering(host, devices, own["gpus"]["left_out"])
    context["miscounts_gpus"] = versions.within(host["version"], "<24.11")
    context["gres_prefix"] = "gres:" if versions.within(host["version"], "<23.11") else "gres/"
    render = partial(templates.render, ROLE, nvidia_smi=facts["gpus"]["nvidia_smi"], **context)
    wanted = {
        f"{folder}/slurm.conf": shared["slurm_conf"],
        f"{folder}/cgroup.conf": cgroup_conf(host, own["settings"], shared["binds_cores"]),
        f"{folder}/gres.conf": gres_conf(facts, own, shared["policy_in_force"]),
    }
    scripts = {
        **dict.fromkeys(shared["own_scripts"], True),
        "job_submit.lua": shared["submit_rules"],
        paths.BACKUP_SCRIPT: "slurmctld" in daemons,
        paths.WAIT_SCRIPT: host["systemd"] and devices,
    }
    site_lua = f"{folder}/{SITE_LUA}" if f"{folder}/{SITE_LUA}" in site_files(folder, shared) else None
    wanted.update({f"{folder}/{name}": render(name, site_lua=site_lua) for name, needed in scripts.items() if needed})
    for daemon in daemons if host["systemd"] else []:
        if host["prefix"]:
            wanted[paths.unit(daemon)] = render("daemon.service", daemon=daemon)
        wanted[paths.drop_in(daemon)] = render("drop-in.conf", daemon=daemon)
    if host["systemd"] and "slurmd" in daemons:
        wanted.update(dict.fromkeys(paths.scope_drop_ins(own["member"]["name"]), render("jobs-scope.conf")))
    # logrotate rejects a log that is named twice, and packages that are yet to be installed bring rules of their own.
    logs = dict.fromkeys(conf.get(f"{daemon}logfile") for daemon in daemons)
    unrotated = [log for log in logs if log and not any(fnmatch(log, rule) for rule in host["rotated_logs"])]
    if unrotated and not own["member"]["needs_packages"]:
        wanted[paths.LOGROTATE] = render("logrotate.conf", logs=unrotated)
    if host["prefix"] and not host["origin"]["is_built"]:
        wanted[paths.PROFILE] = render("profile.sh")
    return wanted


def folders(host: SlurmFacts, conf: Line, files: Iterable[str]) -> list[tuple[str, str, str]]:
    """Return the path, owner and mode of each folder. Those in slurm.conf are created when the daemons start."""
    missing = (path for path in dict.fromkeys(map(posixpath.dirname, files)) if path not in host["folders"])
    return [*((path, "root", "0755") for path in missing), (paths.LOG_FOLDER, conf.get("slurmuser", "root"), "0755")]


def candidates(host: SlurmFacts, wanted: Mapping[str, str], own: NodePlan) -> dict[str, str]:
    """Return the files for Slurm to validate, by name. Empty if none has changed or Slurm is not installed yet."""
    in_folder = {path: text for path, text in wanted.items() if posixpath.dirname(path) == host["config_dir"]}
    is_new = any(path not in host["files"] or host["files"][path]["content"] != wanted[path] for path in in_folder)
    if not (is_new and host["installed"]) or own["member"]["needs_packages"]:
        return {}
    named = {posixpath.basename(path): text for path, text in in_folder.items()}
    has_devices = own["member"]["node"] and not own["gpus"]["new_mig_layouts"]
    return {name: text for name, text in named.items() if name != "gres.conf" or has_devices}


def system_changes(
    host: SlurmFacts,
    own: NodePlan,
    conf: Line,
    wanted: Mapping[str, str],
    daemons: Sequence[str],
    foreign: Sequence[str],
) -> SystemChanges:
    installing = own["member"]["needs_packages"]
    # Only the default account is created. If a custom SlurmUser is missing, Slurm's parser reports that.
    lacks_account = conf.get("slurmuser") == paths.ACCOUNT and not host["has_account"]
    return SystemChanges(
        packages=paths.packages_for(daemons, host["missing_packages"]),
        accounts=[paths.ACCOUNT] if lacks_account and not installing else [],
        folders=[] if installing else managed.pending_folders(folders(host, conf, wanted), host["folders"]),
        files=managed.pending_files(wanted, host["files"], foreign),
        obsolete=[path for path in host["files"] if path not in wanted and path not in host["current"]["foreign"]],
    )
