"""The types of the roles lab_users, shared_homes and containers."""

from __future__ import annotations

from typing import TypedDict

from ..system.model import FileState


class User(TypedDict):
    """An entry of lab_users. A field that is None leaves the account's current value unchanged."""

    name: str
    uid: int | None
    comment: str | None
    shell: str | None
    groups: list[str]
    ssh_keys: list[str]
    is_present: bool


class Account(TypedDict):
    uid: int
    group: str
    comment: str
    shell: str
    groups: list[str]
    is_local: bool  # it is in /etc/passwd, and not from a directory service
    is_locked: bool  # locked by the role, not by an admin
    ssh_keys: list[str] | None  # the keys that the role wrote; None if the file cannot be read
    unsafe_paths: list[str]


class UserJobs(TypedDict):
    """A user's jobs, as squeue names them. Those that the user or an admin has held are left out."""

    running: list[str]
    waiting: list[str]
    held: list[str]  # because the account was locked


class UsersFacts(TypedDict):
    wanted: list[User]
    accounts: dict[str, Account]  # of the wanted users, and of those in the record
    group_ids: dict[str, int]
    user_ids: dict[str, int]
    shells: list[str]
    admins: list[str]
    has_network_homes: bool
    home_owners: dict[str, int]  # the user id that owns each wanted user's home, if that exists
    open_homes: dict[str, str]  # the homes to close, by user; the value is the reason to wait, or empty
    record: dict[str, list[str]]  # the groups that the role has given to each user
    jobs: dict[str, UserJobs] | None  # only on Slurm's controller; None if slurmctld does not answer


class Share(TypedDict):
    """The NFS server's address and the folders that it exports."""

    address: str
    folders: list[str]


class HomesFacts(TypedDict):
    has_systemd: bool
    missing_packages: list[str]
    address: str | None  # this host's source address for connections to the NFS server
    exports: dict[str, FileState]
    folders: dict[str, str]
    mounts: dict[str, str]  # the role's lines in /etc/fstab, by folder
    hidden: dict[str, list[str]]  # for each folder that is yet to be mounted, the first files that this would hide
    foreign_mounts: list[str]
    selinux_denies_homes: bool  # sshd may not read the keys in a home on NFS
    admin_homes: dict[str, str]


class ContainersFacts(TypedDict):
    prefix: str
    machine: str
    has_apptainer: bool  # an Apptainer that the role did not install from conda-forge
    system_packages: list[str]  # the distribution's packages for Apptainer, if it has any
    restricts_namespaces: bool  # AppArmor allows user namespaces only to programs with a profile
    files: dict[str, FileState]
    folders: dict[str, str]
