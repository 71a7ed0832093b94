"""What the summary says about a Slurm host, apart from the results of its checks."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from ...module_utils import versions
from ...module_utils.facts.model import HostFacts
from ...module_utils.slurm import paths, selection
from ...module_utils.slurm.model import Line, Shares
from ...module_utils.slurm.plan import gres
from ...module_utils.summary import Summary
from ...module_utils.values import plural
from . import job_defaults, partitions, source
from .model import NodePlan, Settings, SharedConfig


def hardware(facts: HostFacts, own: NodePlan) -> str:
    topology, models = facts["topology"], Counter(gpu["name"] for gpu in own["gpus"]["scheduled"])
    gpus = ", ".join(f"{count} x {name}" for name, count in models.items())
    gpus = f"{gpus} (driver {facts['gpus']['driver_version']})" if gpus else "no GPU, so Slurm schedules CPUs only"
    cpus = f"{plural(topology['cpu_limit'] or topology['cpus'], 'CPU')} on {plural(topology['sockets'], 'socket')}"
    return f"Hardware: {gpus}; {cpus}; {topology['memory_limit_mib'] or topology['memory_mib']} MiB"


def share(conf: Line, left: Shares, settings: Settings) -> str:
    otherwise = f"{conf['defmempernode']} MiB" if "defmempernode" in conf else "all memory"
    otherwise = f"{conf['defmempercpu']} MiB for each CPU" if "defmempercpu" in conf else otherwise
    if not (left["gpus"] and "defmempergpu" in conf):
        return f"A job gets by default: {otherwise}"
    if partitions.caps_cpu_jobs(left, settings):
        otherwise = f"a part of {plural(settings['cpu_job_cores'], 'core')} and {settings['cpu_job_memory_mib']} MiB"
    count = conf.get("defcpupergpu")
    cpus = f"{count} CPU{'s' * (count != '1')} and " if count else ""
    rest = "with shards or without a GPU" if left["small_jobs"] else "without a GPU"
    return f"A job gets by default: {cpus}{conf['defmempergpu']} MiB for each GPU; {rest}, {otherwise}"


def notes(facts: HostFacts, own: NodePlan, left: Shares, routes_cpu_jobs: bool) -> Iterator[str]:
    settings, obstacle, gpus = own["settings"], own["member"]["obstacle"], own["gpus"]["scheduled"]
    if obstacle:
        yield f"Jobs are not confined to their GPUs, CPUs and memory: {obstacle}"
    if obstacle and any(gpu["mig"]["devices"] for gpu in gpus):
        yield "MIG isolation needs ConstrainDevices=yes, so here a job may use another job's MIG device."
    if settings["shards"]:
        yield "Jobs on the shards of one GPU share its memory without limits, so one job can use all of it."
    if settings["shards"] and versions.within(facts["slurm"]["version"], ">=23.11,<23.11.7"):
        yield (
            f"Slurm {facts['slurm']['version']} has faults with shards. Before 23.11.5, a GPU can count as free while "
            "shard jobs run on it. Before 23.11.7, a shard job with --exclusive can crash slurmctld. Upgrade Slurm."
        )
    if facts["gpus"]["problem"]:
        yield facts["gpus"]["problem"]
    yield from (*facts["gpus"]["notes"], *map(selection.describe, own["gpus"]["left_out"]), *gres.left_out(gpus))
    for gpu in (gpu for gpu in gpus if selection.is_for_display(gpu, gpus) and settings["gpu_count"] is None):
        yield f"GPU {gpu['index']} ({gpu['name']}) seems to be for a display. Add it to {selection.VARIABLE}."
    if left["cores"] < left["gpus"]:
        yield f"Each job needs a core: for {left['gpus']} GPUs, only {left['cores']} one-GPU jobs fit at once."
    if partitions.caps_cpu_jobs(left, settings) and not routes_cpu_jobs:
        yield "This Slurm has no job_submit/lua plugin, so CPU-only jobs must ask for --partition=cpu themselves."
    if settings["cpu_job_cores"] and not left["gpus"]:
        yield f"{paths.ROLE}_cpu_jobs has no effect on a host without GPUs."
    if left["gpus"]:
        yield "A container that is started with docker run --gpus reaches every GPU, even from inside a job."


def describe(facts: HostFacts, own: NodePlan, shared: SharedConfig, cluster_notes: Sequence[str]) -> Summary:
    host, node, found, noted = facts["slurm"], own["member"]["node"], [hardware(facts, own)], list(cluster_notes)
    if own["restored"]:
        noted.append(f"This is the configuration of {own['restored']}. Correct your settings before the next run.")
    if node:
        if shared["policy_in_force"] == "flexible" and node["shares"]["gpus"]:
            found.append(
                f"A job gets by default: {job_defaults.describe(job_defaults.of_nodes([node], own['settings']))}"
            )
        else:
            found.append(share(shared["settings"], node["shares"], own["settings"]))
        noted += notes(facts, own, node["shares"], bool(shared["submit_rules"]))
    if not host["systemd"]:
        noted.append("Nothing starts the daemons at boot: after a restart, run this again.")
    noted += source.notes(host)
    login = f". {paths.PROFILE}; " if host["prefix"] and not host["origin"]["is_built"] else ""
    job = "srun --gpus=1 nvidia-smi -L" if node and node["shares"]["gpus"] else "srun hostname"
    return Summary(found=found, notes=noted, next=[f"Next: {login}{job}"])
