"""The types that pass between the three Slurm planners and the role's tasks."""

from __future__ import annotations

from typing import TypedDict

from ...module_utils.hardware.model import Gpu, MigLayout
from ...module_utils.slurm.model import (
    Applied,
    ConfigRecord,
    Contribution,
    LeftOut,
    Line,
    Node,
    Peer,
    Scheduled,
    SiteFile,
)
from ...module_utils.summary import Summary
from ...module_utils.system.model import SystemChanges

# A user's keys for one of Slurm's files. None drops a key.
Overrides = dict[str, str | None]


class Queue(TypedDict):
    name: str
    max_time: str | None
    grace_seconds: int


class GpuLimits(TypedDict):
    """The GPUs that one user may hold at once. None is no limit."""

    everyone: int | None
    users: dict[str, int | None]
    queues: dict[str, int | None]  # jobs in these count only towards the queue's own limit


class Settings(TypedDict):
    """The role's variables, validated and normalised."""

    config: Overrides
    node_config: Overrides
    cgroup_config: Overrides
    partitions: dict[str, Overrides]
    files: list[SiteFile]
    reserved_memory_mib: int | None
    memory_policy: str
    cpu_job_cores: int
    cpu_job_memory_mib: int
    gpu_count: int | None
    exclude_gpus: list[str]
    mig_layout: dict[str, list[str]]
    replace_config: bool
    force: bool
    force_check: bool
    shards: int
    max_time: str | None
    default_time: str | None
    overtake_seconds: int | None
    health_interval: int
    require_empty_gpus: bool
    accounting: bool | None
    database_failed: bool  # this run has tried to install MariaDB, and could not
    gpu_limits: GpuLimits
    debug_queue: Queue | None
    preemptible_queue: Queue | None
    users: list[str]


class Membership(TypedDict):
    """A host's place in a cluster, as the role slurm_cluster reads it from the inventory."""

    controller: str
    name: str  # this host's, in the inventory
    nodes: list[str]
    address: str | None
    ansible_host: str
    local_users: object


class Addressing(TypedDict):
    name: str
    address: str
    bind_parameters: str | None
    command: list[str]  # the command that adds a loopback address to lo; empty if none is needed
    pending: bool  # that command has yet to run


class Member(Addressing):
    """What a host tells its controller. A single node is the only member of its cluster."""

    daemons: list[str]
    node: Node | None
    needs_packages: bool
    provisional: bool  # its hardware roles have work left, or its MIG devices are yet to be created
    awaits_driver: bool  # its GPUs cannot be counted yet, so it keeps its current line in slurm.conf
    version: str
    obstacle: str | None
    folders: list[str | None]
    peer: Peer | None  # None outside a cluster


class GpuChoice(TypedDict):
    scheduled: list[Gpu]  # with the MIG devices that they will have
    left_out: list[LeftOut]
    new_mig_layouts: list[MigLayout]
    devices: list[Scheduled]  # in the order of their files
    cores: dict[str, str]  # the value of Cores= by device file; empty if Slurm's sockets are not the hardware's


class NodePlan(TypedDict):
    settings: Settings
    variables: dict[str, object]  # as the history keeps them
    dropped: list[str]  # the variables that the last run set, and this one does not
    local_users: list[str]
    contributions: dict[str, Contribution]
    restored: str | None  # the time of the entry of the history that this run goes back to
    member: Member
    memory_mib: int | None
    gpus: GpuChoice


class SubmitRules(TypedDict):
    """What job_submit.lua does."""

    routes_cpu_jobs: bool
    shares: dict[str, list[int]]  # the fields of `job_defaults.Share`, by partition
    shards: int
    sizes: dict[str, list[int]]  # see `submit_rules.sizes`
    gpu_limits: dict[str, int]  # by QOS; empty without limits
    registers_users: bool


class SharedConfig(TypedDict):
    """The part of the plan that is the same on every host."""

    slurm_conf: str
    slurm_conf_for_history: str | None  # with its secrets hidden; None if it has none
    digest: str
    settings: Line
    files: list[SiteFile]
    policy: str  # the requested memory policy, with auto resolved
    policy_in_force: str
    submit_rules: SubmitRules | None  # None: the role needs no job_submit.lua
    own_scripts: list[str]  # the names of the role's scripts that Slurm runs
    site_scripts: dict[str, list[str]]  # the site's prologs and the like, by key; slurm.conf may name another script
    binds_cores: bool
    accounting: bool
    notes: list[str]


class ClusterPlan(TypedDict):
    shared: SharedConfig
    nodes: list[Node]
    needs_packages: bool
    provisional: bool
    awaits_driver: bool  # on any host
    losses: list[str]  # the jobs that a restart with the new slurm.conf would lose
    renew_checkpoint: bool  # a new change must replace the existing checkpoint instead of keeping it
    account_id: int
    checkpoint_is_safe: bool  # rolling back to the checkpoint would lose no job
    refused: dict[str, str]  # why each host cannot join, by inventory name
    notes: list[str]


class HostPlan(SystemChanges):
    changes: list[str]
    needs_packages: bool  # on any host of the cluster
    optional_packages: list[str]  # the run goes on without accounting if these cannot be installed
    candidates: dict[str, str]  # the files to validate, by name
    record: ConfigRecord
    provisional: bool  # the plan is made again after the hardware roles have run
    dropped: list[str]
    unchanged: dict[str, object]  # what the lock compares; empty if this run needs no lock
    applied: Applied | None  # the new entry of the history
    account_ids: dict[str, int]
    can_undo: bool
    renew_checkpoint: bool
    settle: bool  # after the check, there is a checkpoint to keep or restore, or a history entry to add
    force: bool
    address_command: list[str]
    version: str  # of the Slurm that the host has, or is going to get
    cluster_name: str
    daemons: list[str]
    start: bool  # a daemon may have to start, reload or stop
    may_reload: bool
    users: list[str]
    qos_limits: dict[str, int] | None
    new_mig_layouts: list[MigLayout]
    fingerprint: str
    checked: object  # the result of the checks, if they were made with the facts and still hold
    force_check: bool
    summary: Summary
