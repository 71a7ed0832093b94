"""The types that a Slurm host returns to the planners, and that are stored in its records."""

from __future__ import annotations

from typing import Dict, TypedDict

from ..hardware.model import MigDevice
from ..system.model import FileState

# One line of a configuration file, with its keys in lower case.
Line = Dict[str, str]


class Shares(TypedDict):
    """The resources that jobs share, after subtracting what is reserved for the system and for CPU-only jobs."""

    gpus: int
    cores: int
    threads: int
    memory_mib: int
    nearby_cores: int  # the cores that every GPU can have on its own socket; 0 if GPUs are not tied to sockets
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


class Scheduled(TypedDict):
    """A whole GPU or a MIG device that Slurm schedules. For a MIG device, fields about the card describe its GPU."""

    file: str
    type: str
    uuid: str | None
    gpu_file: str
    gpu_uuid: str | None
    index: int
    name: str | None
    pci_address: str | None
    memory_mib: int | None
    mig: MigDevice | None


class LeftOut(TypedDict):
    """A GPU that Slurm does not get."""

    index: int | None
    uuid: str | None
    name: str | None
    pci_address: str | None
    gpu_file: str | None  # None unless CUDA can use it
    reason: str


class SiteFile(TypedDict):
    name: str
    content: str
    include: bool


class Contribution(TypedDict):
    """What another role adds to Slurm."""

    config: dict[str, str]  # keys of slurm.conf
    files: list[SiteFile]
    scripts: dict[str, str]  # the text of each script, by a key such as Prolog


class ConfigRecord(TypedDict):
    """The inputs from which the installed configuration files were planned."""

    in_cluster: bool
    memory_mib: int | None
    nodes: list[Node]  # only on a cluster's controller, which needs them when a node cannot be reached
    site_files: dict[str, str]  # the digest of each of the site's own files, by path
    found_at: list[str]  # the prefix and configuration folder of a Slurm that was discovered automatically
    policy: str  # the memory policy that was wanted; empty in the records of earlier releases
    devices: list[Scheduled]  # in the order in which Slurm numbers them
    left_out: list[LeftOut]
    allows_outside_use: bool  # jobs may start on a GPU that a process outside Slurm uses
    contributions: dict[str, Contribution]  # by role; only on a controller


class Applied(TypedDict):
    """An entry of the history: a configuration that a run left in place. Secrets are hidden."""

    time: str
    variables: dict[str, object]  # those that differ from their defaults, without the role's name in front
    files: dict[str, str]


class CurrentConfig(TypedDict):
    settings: Line
    daemons: list[str]
    gpus: int
    foreign: list[str]  # the files that the role did not write, or that were edited since
    foreign_text: dict[str, str]  # slurm.conf and cgroup.conf with the files that they include, if they are foreign
    record: ConfigRecord
    # These three are known only on a controller.
    on_disk: list[Line]
    checkpoint: list[Line]  # the slurm.conf that an unchecked change replaced
    loaded: list[Line]  # the configuration that slurmctld reports, if it has jobs and may differ from the file


class Jobs(TypedDict):
    """A group of one user's jobs that request the same resources and are in the same state."""

    ids: list[str]
    user: str
    waiting: bool
    partitions: list[str]
    nodes: list[str]  # the nodes that the jobs run on or, for pending jobs, the nodes that they require
    node_count: int
    cpus: int
    memory_mib: int
    minutes: int | None
    gres: dict[str, int]  # for a whole job, by names such as gpu, gpu:h100 and shard
    features: str


class Peer(TypedDict):
    """The facts that are compared between the hosts of a cluster."""

    clock_ahead: float
    user_ids: dict[str, int]
    network_config: bool  # slurm.conf is on a network mount
    addresses: list[str]
    routed_from: str | None
    firewalld: bool


class Capabilities(TypedDict):
    """The facts that decide whether jobs can be confined."""

    version: str  # until Slurm is installed, the version that the system's packages are expected to have
    plugins: list[str] | None
    systemd: bool
    cgroup_version: int | None


class Origin(TypedDict):
    """Where the host's Slurm comes from, and what building one would take."""

    system: str  # such as "debian 13"
    packages: dict[str, str]  # the versions of Slurm's installed packages, even if a build has replaced them
    is_built: bool  # the collection has built it, or is going to
    is_to_build: bool
    switches: bool  # the facts describe a build that is not in use yet
    former_version: str | None  # that of the Slurm which this build replaces
    has_wrong_links: bool
    builds_by_default: bool
    missing_for_build: list[str] | None  # the packages to install first; None if they are unknown for this system


class Accounting(TypedDict):
    obstacle: str | None  # why MariaDB cannot be used; known only while Slurm is not in use
    is_ready: bool  # the role's database answers, starts at boot, and has all of the host's users
    default_qos: dict[str, str]  # by user, for all registered users; an empty string if the user has none


class SlurmFacts(Capabilities):
    unknown_system: str | None  # the distribution's name, if the role does not know its Slurm packages
    prefix: str | None
    prefix_was_found: bool
    origin: Origin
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
    state_version: int | None
    in_use: bool
    checkpoint: str | None  # "unfinished", or "unchecked" if its run ended without a full test job
    full_disks: list[str]  # Slurm's folders that have no room
    history: list[Applied]  # the latest entries, newest first
    queue: list[Jobs] | None  # None: slurmctld cannot be asked, and has saved some jobs
    slurmdbd_conf: str | None  # "ours" or "foreign"
    accounting: Accounting
    shows_commands: bool  # an earlier release wrote that file, and it lets users read all command lines
    current_daemons: list[str]  # the daemons that run with the current files and start at boot
    active_daemons: list[str]  # the daemons that run or start at boot
    rotated_logs: list[str]
    files: dict[str, FileState]
    other_files: list[str]  # the paths of everything else in Slurm's folder
    folders: dict[str, str]
