"""The first planner. Each host checks its settings, and describes itself and its line in slurm.conf."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ...module_utils import values
from ...module_utils.errors import Refusal
from ...module_utils.facts.model import HostFacts
from ...module_utils.hardware.model import Topology
from ...module_utils.slurm import confinement, paths
from ...module_utils.slurm.model import Node, Scheduled, Shares
from ...module_utils.slurm.paths import ROLE
from ...module_utils.slurm.plan import gres, memory
from ...module_utils.slurm.syntax import Keys
from . import addressing, contributions, gpu_choice, guard, history, source
from . import settings as role_settings
from .model import Addressing, GpuChoice, Member, Membership, NodePlan, Settings
from .site_files import ReadFile


def node_line(at: Addressing, own_gres: str, topology: Topology, memory_mib: int, settings: Settings) -> Keys:
    line = Keys(NodeName=at["name"], NodeAddr=at["address"])
    if topology["cpu_limit"]:
        line.set("Sockets", 1)
        line.set("CoresPerSocket", topology["cpu_limit"], f"this container's limit, of {topology['cpus']} CPUs")
        line.set("ThreadsPerCore", 1)
    else:
        line.set("Sockets", topology["sockets"])
        line.set("CoresPerSocket", topology["cores_per_socket"])
        why = "cores differ, and Slurm counts the threads that all of them have" if topology["hybrid"] else ""
        line.set("ThreadsPerCore", topology["threads_per_core"], why)
    reserved = memory.reserve(f"{ROLE}_reserved_memory_mib", settings["reserved_memory_mib"], memory_mib, 1)
    line.set("RealMemory", memory_mib - reserved, f"{memory_mib} MiB found - {reserved} reserved for the system")
    line.set("Gres", own_gres or None)
    if any(key.lower() == "socketsperboard" for key in settings["node_config"]):
        line.set("Sockets", None)
    line.override(settings["node_config"], f"from {ROLE}_config")
    return line


def number(line: Keys, key: str, default: int) -> int:
    return values.count(f"{ROLE}_config.{key}", line.get(key, str(default)), min(default, 1))


def geometry(line: Keys) -> tuple[int, int, int]:
    """Sockets, cores per socket and threads per core, after the user's overrides."""
    sockets = number(line, "Sockets", number(line, "Boards", 1) * number(line, "SocketsPerBoard", 1))
    threads = number(line, "ThreadsPerCore", 1)
    return sockets, number(line, "CoresPerSocket", max(1, number(line, "CPUs", 1) // sockets // threads)), threads


def shares(line: Keys, devices: list[Scheduled], nearby_cores: int, settings: Settings) -> Shares:
    (sockets, width, threads), gpus, whole = geometry(line), len(devices), len(gres.whole_gpus(devices))
    cores = sockets * width - number(line, "CoreSpecCount", 0)
    memory_mib = number(line, "RealMemory", 1) - number(line, "MemSpecLimit", 0)
    if cores < 1 or memory_mib < max(gpus, 2, cores):
        raise Refusal(
            f"Only {cores} cores and {memory_mib} MiB are left for jobs. Lower {ROLE}_reserved_memory_mib "
            f"({settings['reserved_memory_mib']}), or correct the node's keys in {ROLE}_config "
            f"({settings['node_config']})."
        )
    aside_cores, aside_mib = (settings["cpu_job_cores"], settings["cpu_job_memory_mib"]) if gpus else (0, 0)
    if aside_cores >= cores:
        fix = f"the node has {values.plural(cores, 'core')}, and GPU jobs need some too. Lower it."
        raise values.refuse(f"{ROLE}_cpu_jobs.cores", aside_cores, fix)
    if not aside_cores * threads <= aside_mib <= memory_mib - gpus:
        fix = f"jobs have {memory_mib} MiB in all, which GPU jobs and CPU-only jobs must share. Give a part of that."
        raise values.refuse(f"{ROLE}_cpu_jobs.memory_mib", aside_mib, fix)
    return Shares(
        gpus=gpus,
        cores=cores - aside_cores,
        threads=threads,
        memory_mib=memory_mib - aside_mib,
        nearby_cores=nearby_cores,
        small_jobs=gpus + whole * (settings["shards"] - 1) if settings["shards"] and whole else 0,
    )


def describe_node(facts: HostFacts, at: Addressing, memory_mib: int, settings: Settings, choice: GpuChoice) -> Node:
    """Describe the node, and add the cores of its GPUs to `choice`."""
    topology, devices = facts["topology"], choice["devices"]
    line = node_line(at, gres.node_gres(devices, settings["shards"]), topology, memory_mib, settings)
    # GPUs are tied to sockets only where Slurm's sockets are the hardware's.
    real = geometry(line) == (topology["sockets"], topology["cores_per_socket"], topology["threads_per_core"])
    tied = real and not any("_as_socket" in (value or "").lower() for value in settings["config"].values())
    taken_cores = settings["cpu_job_cores"] + number(line, "CoreSpecCount", 0)
    choice["cores"] = gres.core_ranges(choice["scheduled"], devices, topology if tied else None, taken_cores)
    return Node(
        name=at["name"],
        entries=[list(entry) for entry in line.entries.values()],
        shares=shares(line, devices, gres.nearby_cores(choice["cores"], taken_cores), settings),
        models="_".join(sorted({device["type"] for device in devices})) or "cpu",
        hybrid=topology["hybrid"],
        rdma=facts["slurm"]["rdma"],
        binds_cores=not topology["cpu_limit"],
    )


def plan(
    variables: Mapping[str, object],
    facts: HostFacts,
    read_file: ReadFile,
    force_check: object = False,
    cluster: Membership | None = None,
    pending: Mapping[str, bool] | None = None,
    just_installed: bool = False,
    database_failed: bool = False,
    named: Sequence[str] = (),
    steps_back: object = None,
    contributed: Mapping[str, object] | None = None,
) -> NodePlan:
    """Plan one node.

    `pending` has the work that the hardware roles have left. GPUs cannot be counted until the driver is loaded.
    """
    host, topology, driver_coming = facts["slurm"], facts["topology"], bool(pending and pending["driver"])
    roles = (cluster["name"] == cluster["controller"], cluster["name"] in cluster["nodes"]) if cluster else (True, True)
    daemons = [daemon for daemon, runs in zip(paths.DAEMONS, roles) if runs]
    earlier = None if values.unset(steps_back) else history.choose(host, steps_back, "slurmctld" in daemons)
    variables = history.restore(earlier, variables, host["current"]["settings"]) if earlier else variables
    settings = role_settings.read(variables, read_file, force_check)
    # Other people's files were refused before the install, so any that are there now are a package's examples.
    settings["replace_config"] = settings["replace_config"] or just_installed
    settings["database_failed"] = database_failed
    source.read(variables)
    guard.installation(host, settings)
    guard.membership(host, settings, bool(cluster), daemons)
    guard.disks(host)
    at, node, memory_mib = addressing.plan(host, cluster), None, None
    gpus = GpuChoice(scheduled=[], left_out=[], new_mig_layouts=[], devices=[], cores={})
    if "slurmd" in daemons:
        found = topology["memory_limit_mib"] or topology["memory_mib"]
        if not found:
            raise Refusal("The host's memory is unknown: /proc/meminfo has no MemTotal. Mount /proc.")
        memory_mib = memory.steady(found, host["current"]["record"]["memory_mib"], settings["reserved_memory_mib"])
        gpus = gpus if driver_coming else gpu_choice.choose(facts, settings)
        node = describe_node(facts, at, memory_mib, settings, gpus)
    obstacle = confinement.obstacle(host)
    member: Member = {
        **at,
        "daemons": daemons,
        "node": node,
        "needs_packages": bool(paths.packages_for(daemons, host["missing_packages"])) or host["origin"]["is_to_build"],
        "provisional": bool((pending and pending["changes"]) or gpus["new_mig_layouts"]),
        "awaits_driver": driver_coming,
        "version": host["version"],
        "obstacle": obstacle and str(obstacle),
        "folders": [
            "built" if host["origin"]["is_built"] else host["prefix"],
            host["config_dir"],
            host["munge_socket"],
        ],
        "peer": host["peer"] if cluster else None,
    }
    recorded = history.recordable(variables, settings)
    dropped = history.dropped(host["history"], recorded, named) if host["in_use"] and not earlier else []
    return NodePlan(
        settings=settings,
        variables=recorded,
        dropped=dropped,
        local_users=values.user_names("slurm_cluster_local_users", cluster.get("local_users")) if cluster else [],
        contributions=contributions.read(contributed or {}, host["current"]["record"]["contributions"], read_file),
        restored=earlier["time"] if earlier else None,
        member=member,
        memory_mib=memory_mib,
        gpus=gpus,
    )
