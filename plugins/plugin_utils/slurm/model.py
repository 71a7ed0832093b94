"""The types that pass between the three Slurm planners and the role's tasks."""

from __future__ import annotations

from typing import TypedDict

from ...module_utils.slurm.model import Applied, ConfigRecord, Line, Node, Peer
from ...module_utils.summary import Summary
from ...module_utils.system.model import SystemChanges

# A user's keys for one of Slurm's files. None drops a key.
Overrides = dict[str, str | None]


class SiteFile(TypedDict):
    name: str
    content: str
    include: bool


class Settings(TypedDict):
    """The role's variables, checked and in one spelling."""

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
    replace_config: bool
    force: bool
    force_check: bool
    shards: int
    max_time: str | None
    default_time: str | None
    health_interval: int
    accounting: bool | None
    gpu_limit: int | None
    users: list[str]


class Membership(TypedDict):
    """A host's place in a cluster, as the role slurm_cluster reads it from the inventory."""

    controller: str
    name: str  # this host's, in the inventory
    nodes: list[str]
    address: str | None
    ansible_host: str


class Addressing(TypedDict):
    name: str
    address: str
    bind_parameters: str | None
    command: list[str]  # gives lo the address that it needs, if any
    pending: bool  # that command has yet to run


class Member(Addressing):
    """What a host tells its controller. A single node is the only member of its cluster."""

    daemons: list[str]
    node: Node | None
    needs_packages: bool
    provisional: bool  # its hardware roles have work left
    keeps_line: bool  # its GPUs cannot be counted until then
    version: str
    obstacle: str | None
    folders: list[str | None]
    peer: Peer | None  # None outside a cluster


class NodePlan(TypedDict):
    settings: Settings
    variables: dict[str, object]  # as the history keeps them
    dropped: list[str]  # the variables that the last run set, and this one does not
    restored: str | None  # the time of the entry of the history that this run goes back to
    member: Member
    memory_mib: int | None
    gres_conf: str


class SharedConfig(TypedDict):
    """The part of the plan that is the same on every host."""

    slurm_conf: str
    digest: str
    settings: Line
    files: list[SiteFile]
    routes_cpu_jobs: bool
    binds_cores: bool
    accounting: bool


class ClusterPlan(TypedDict):
    shared: SharedConfig
    nodes: list[Node]
    needs_packages: bool
    provisional: bool
    losses: list[str]  # what a restart on the new slurm.conf would cost
    renew_checkpoint: bool  # the checkpoint in place must not be the way back from a new change
    checkpoint_is_safe: bool  # going back to it would cost no job
    refused: dict[str, str]  # why each host cannot join, by inventory name
    notes: list[str]


class HostPlan(SystemChanges):
    changes: list[str]
    needs_packages: bool  # on any host of the cluster
    candidates: dict[str, str]  # the files to validate, by name
    record: ConfigRecord
    provisional: bool  # it is made again after the hardware roles have run
    dropped: list[str]
    unchanged: dict[str, object]  # what the lock compares; empty if this run needs no lock
    applied: Applied | None  # the new entry of the history
    can_undo: bool
    renew_checkpoint: bool
    settle: bool  # there is a checkpoint or an entry to deal with after the check
    force: bool
    address_command: list[str]
    daemons: list[str]
    start: bool  # a daemon may have to start, reload or stop
    may_reload: bool
    users: list[str]
    gpu_limit: int | None
    fingerprint: str
    force_check: bool
    summary: Summary
