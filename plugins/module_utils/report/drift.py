"""Compare Slurm's configuration with the host's current hardware.

The parameter `ours` is true if site.yml wrote Slurm's files and nobody has edited them since.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence

from .. import versions
from ..hardware.model import Gpu, GpuInfo, Topology
from ..hardware.topology import cpu_set
from ..slurm import config, confinement, selection, syntax
from ..slurm.config import Config
from ..slurm.plan import gres, memory
from ..values import plural
from .findings import Finding, failed, not_provable, passed

# The part of a type that names a model, as in a100, tesla_t4 and rtx3090.
MODEL = re.compile(r"(?<![a-z0-9])[abhklmptv]\d{1,3}(?!\d)|(?<!\d)\d{4}(?!\d)")


def choose_fix(ours: bool, by_hand: str) -> str:
    """The fix is to run site.yml if it manages the files, and otherwise to edit them by hand."""
    return "Run site.yml again, with no variable that overrides this." if ours else by_hand


def mismatches(line: Mapping[str, str], gpu: Gpu, cores: str | None) -> Iterator[str]:
    """Compare the Type and Cores of a line of gres.conf with the GPU that the line names."""
    name = re.sub(r"[^a-z0-9]", "", (gpu["name"] or "").lower())
    if name and any(model not in name for model in MODEL.findall(line.get("type", "").lower())):
        yield f"gres.conf gives /dev/nvidia{gpu['minor']} the type {line['type']}, and it is {gpu['name']}."
    if cores and line.get("cores") and not cpu_set(cores) & cpu_set(line["cores"]):
        yield f"gres.conf ties /dev/nvidia{gpu['minor']} to the cores {line['cores']}, and its socket has {cores}."


def gpus(
    conf: Config, text: str, seen: GpuInfo, topology: Topology, ours: bool, excluded: Sequence[str] = ()
) -> list[Finding]:
    """Compare gres.conf and the node's Gres with the GPUs that the driver lists.

    A GPU that is excluded, or that only drives a display, may be absent from Slurm's files.
    """
    listed, counted = config.gres_devices(text, conf.node), config.gpu_count(conf.nodes[conf.node])
    if seen["problem"] and not seen["gpus"]:
        return not_provable("slurm.gres", "The driver lists no GPU to compare with.", "Repair the driver first.")
    used = {line.get("multiplefiles", file).split(",")[0] for file, line in listed.items()}
    counts_display_gpus = counted == len(gres.devices(selection.split(seen["gpus"], excluded, with_display=True)[0]))
    needed = selection.split(seen["gpus"], excluded, with_display=counts_display_gpus)[0]
    answering = [
        gpu for gpu in seen["gpus"] if gpu in needed or (f"/dev/nvidia{gpu['minor']}" in used and not gpu["lost"])
    ]
    present = {device["file"]: device for device in gres.devices(answering)}
    detects = any(line.get("autodetect", "off").lower() != "off" for line in syntax.parse_lines(text))
    faults = [f"gres.conf lists {file}, which is not a GPU of this host." for file in listed if file not in present]
    faults += [
        f"{file} ({each['type']}) is not in gres.conf."
        for file, each in present.items()
        if file not in listed and not detects
    ]
    if counted != len(present):
        faults.append(f"slurm.conf gives the node {plural(counted, 'GPU')}, and it has {len(present)}.")
    # Slurm numbers cores according to the node's line in slurm.conf, which may differ from the real topology.
    same_core_numbers = conf.nodes[conf.node].get("corespersocket") == str(topology["cores_per_socket"])
    ranges = gres.core_ranges(answering, list(present.values()), topology if same_core_numbers else None)
    for gpu in answering:
        file = f"/dev/nvidia{gpu['minor']}"
        if file in listed and file in present:
            faults += mismatches(listed[file], gpu, ranges.get(file))
    if not faults:
        return passed("slurm.gres", f"Slurm and the driver agree on {plural(len(present), 'GPU')}") if present else []
    fewer = f" If the lower count is intended, add -e slurm_single_node_gpu_count={len(present)}." * (
        ours and counted > len(present)
    )
    wanted = f"Gres={gres.node_gres(list(present.values()))}" if present else "no Gres"
    by_hand = f"Give the node {wanted} in slurm.conf and these lines in gres.conf, and restart both daemons."
    lines = "" if ours else gres.render(answering, list(present.values()), ranges).partition("\n")[2]
    return failed("slurm.gres", faults, choose_fix(ours, by_hand) + fewer, lines)


def real_memory(conf: Config, topology: Topology, ours: bool, version: str) -> list[Finding]:
    stated = int(conf.nodes[conf.node].get("realmemory", 1))
    present = topology["memory_limit_mib"] or topology["memory_mib"] or 0
    if 1 < stated <= present:
        return passed("slurm.memory", f"RealMemory is {stated} MiB of the host's {present}")
    if stated <= 1 and not schedules_memory(conf, version):
        return []
    consequence = "Slurm drains such a node" if stated > present else "Slurm refuses every job that asks for memory"
    fitting = present - memory.default_reserve(present)
    return failed(
        "slurm.memory",
        f"RealMemory is {stated} MiB, and the host has {present}. {consequence}.",
        choose_fix(ours, f"Set RealMemory={fitting} in slurm.conf, restart both daemons, and resume the node."),
    )


def schedules_memory(conf: Config, version: str) -> bool:
    """Whether Slurm treats memory as a consumable resource.

    By default, releases up to 22.05 allocate whole nodes, and releases from 23.11 allocate memory.
    """
    whole_nodes = "linear" in conf.settings.get("selecttype", "linear" if versions.within(version, "<23") else "")
    usual = "memory" if versions.within(version, ">=23.11") else ""
    return not whole_nodes and "memory" in conf.settings.get("selecttypeparameters", usual).lower()


def memory_default(conf: Config, ours: bool, version: str) -> list[Finding]:
    """Check that each partition has a default for memory. Without one, a job with no --mem takes all of it."""
    if not schedules_memory(conf, version):
        return passed("slurm.memory_default", "Slurm does not share out memory here, so no job is kept waiting for it")

    def default(partition: Mapping[str, str], *keys: str) -> str | None:
        given = ((key, each.get(key.lower(), "")) for each in (partition, conf.settings) for key in keys)
        return next((f"{key}={value}" for key, value in given if re.match(r"[1-9]", value)), None)

    partitions = conf.partitions
    plain = {name: default(keys, "DefMemPerCPU", "DefMemPerNode") for name, keys in partitions.items()}
    lacking = [name for name, found in plain.items() if not found]
    if not lacking:
        return passed("slurm.memory_default", *(f"{name} has {found}" for name, found in plain.items())) * bool(plain)
    kind = "job without GPUs" if all(default(partitions[name], "DefMemPerGPU") for name in lacking) else "job"
    node = conf.nodes[conf.node]
    share = int(node.get("realmemory", 1)) // max(config.gpu_count(node), 2)
    return failed(
        "slurm.memory_default",
        f"In {', '.join(lacking)}, a {kind} that names no --mem takes all memory, and the other jobs wait.",
        choose_fix(ours, f"Set DefMemPerNode={share} in slurm.conf, and run: scontrol reconfigure"),
    )


def devices(conf: Config, cgroup_conf: str, obstacle: confinement.Obstacle | None, ours: bool) -> list[Finding]:
    """Check that cgroups confine each job to its own GPUs."""
    if not config.gpu_count(conf.nodes[conf.node]):
        return []
    if confinement.confines_devices(conf.settings, config.settings(syntax.parse_lines(cgroup_conf))):
        return passed("slurm.confinement", "TaskPlugin has task/cgroup, and cgroup.conf constrains devices")
    if obstacle:
        return not_provable(
            "slurm.confinement", f"Jobs cannot be confined here, because {obstacle.cause}.", obstacle.fix
        )
    by_hand = (
        "Set ProctrackType=proctrack/cgroup and TaskPlugin=task/cgroup in slurm.conf and ConstrainDevices=yes in "
        "cgroup.conf, and restart both daemons while no job runs."
    )
    return failed("slurm.confinement", "A job can open every GPU, whichever it was given.", choose_fix(ours, by_hand))
