"""The types that cross from a Slurm host to the planner, and that are kept in its records."""

from __future__ import annotations

from typing import Dict, TypedDict

from ..system.model import FileState

# One line of a configuration file, with its keys in lower case.
Line = Dict[str, str]


class Shares(TypedDict):
    """What jobs have to divide, after the system and CPU-only jobs have had their part."""

    gpus: int
    cores: int
    threads: int
    memory_mib: int
    nearby_cores: int  # the most that every GPU can have on its own socket; 0 if GPUs are not tied to sockets
    small_jobs: int  # the number of shards and MIG devices, on a node whose GPUs are sharded


class Node(TypedDict):
    """What slurm.conf needs to know of a compute node."""

    name: str
    entries: list[list[str]]  # the key, the value and the reason of each entry on its line
    shares: Shares
    models: str
    hybrid: bool
    rdma: bool
    binds_cores: bool


class ConfigRecord(TypedDict):
    """What the files in place were planned from."""

    in_cluster: bool
    memory_mib: int | None
    nodes: list[Node]  # only on a cluster's controller, which needs them when a node cannot be reached
    site_files: dict[str, str]  # the digest of each of the site's own files, by path


class CurrentConfig(TypedDict):
    settings: Line
    daemons: list[str]
    gpus: int
    foreign: list[str]  # the files that the role did not write, or that were edited since
    record: ConfigRecord
    working: list[Line]  # on a controller, the last slurm.conf that is known to have worked


class Queue(TypedDict):
    partitions: list[str]
    users: list[str]
    busy_nodes: list[str]


class Peer(TypedDict):
    """What the hosts of a cluster must agree on."""

    clock_ahead: float
    user_ids: dict[str, int]
    network_home: bool
    addresses: list[str]
    routed_from: str | None


class Capabilities(TypedDict):
    """What decides whether jobs can be confined."""

    version: str  # until Slurm is installed, the version that the system's packages are expected to have
    plugins: list[str] | None
    systemd: bool
    cgroup_version: int | None


class SlurmFacts(Capabilities):
    unknown_system: str | None  # its name, if Slurm would need packages that the role has no list of
    prefix: str | None
    config_dir: str
    installed: bool
    programs: dict[str, str]
    absent_programs: list[str]
    plugin_dir: str | None
    missing_packages: list[str]
    munge_socket: str | None
    has_account: bool
    rdma: bool
    kernel: str
    hostname: str
    address: str | None
    has_second_address: bool
    loopback_sources: list[str]
    ip_program: str | None
    net_admin: bool
    peer: Peer | None
    current: CurrentConfig
    saved_cluster: str | None
    in_use: bool
    has_checkpoint: bool
    queue: Queue | None  # None: slurmctld cannot be asked, and has saved some jobs
    slurmdbd_conf: str | None  # "ours" or "foreign"
    current_daemons: list[str]  # those that run on their present files, and start at boot
    active_daemons: list[str]  # those that run, or start at boot
    rotated_logs: list[str]
    files: dict[str, FileState]
    other_files: list[str]  # the paths of everything else in Slurm's folder
    folders: dict[str, str]
