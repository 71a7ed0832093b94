"""Gather everything except the hardware that a Slurm plan depends on."""

from __future__ import annotations

import glob
import os
import pwd
import shutil
import socket
import time
from collections.abc import Mapping

from ...system import disks, files, host, managed, network, packages, process
from ...system import services as system_services
from ...system.model import FileState, System
from .. import folders, history, paths, services
from ..client import Slurm
from ..config import gres_devices
from ..model import CurrentConfig, Line, Peer, SlurmFacts
from . import accounting, origin, queue


def rotated_logs() -> list[str]:
    """The paths and patterns that other logrotate rules cover."""
    rules = (files.read(path) or "" for path in glob.glob("/etc/logrotate.d/*") if path != paths.LOGROTATE)
    heads = (line for text in rules for line in text.splitlines() if line.startswith("/"))
    return sorted({word for line in heads for word in line.replace("{", " ").split() if word.startswith("/")})


def peer(asked_at: float, config_dir: str) -> Peer:
    own = {paths.ACCOUNT: pwd.getpwnam(paths.ACCOUNT).pw_uid} if host.has_account(paths.ACCOUNT) else {}
    return Peer(
        clock_ahead=time.time() - asked_at,
        user_ids={**own, **host.people()},
        network_config=disks.is_on_network(f"{config_dir}/slurm.conf"),
        addresses=network.own_addresses(),
        routed_from=network.routed_from(),
        firewalld=process.run(["firewall-cmd", "--state"]).ok,
    )


def foreign_files(slurm: Slurm, present: Mapping[str, FileState]) -> list[str]:
    """Return the managed files that somebody else wrote or edited.

    Files from slurm_single_node_files have no checksum header, so they are recognised by the digests in the record and
    in the checkpoint.
    """
    kept = slurm.checkpoint().get("config") or {}
    known = {*slurm.record()["site_files"].items(), *kept.get("site_files", {}).items()}
    unsigned = managed.foreign_files(present)
    foreign = [path for path in unsigned if (path, managed.digest(present[path]["content"])) not in known]
    # A package's unedited example file may be replaced, unless Slurm has already run with it.
    is_unused = foreign and not os.path.exists(f"{slurm.config().state_folder}/clustername")
    return [path for path in foreign if not (is_unused and packages.is_as_packaged(path))]


def current(slurm: Slurm, present: Mapping[str, FileState], loaded: list[Line]) -> CurrentConfig:
    config, daemons, foreign = slurm.config(), slurm.daemons(), foreign_files(slurm, present)
    texts = (name for name in ("slurm.conf", "cgroup.conf") if f"{slurm.config_dir}/{name}" in foreign)
    return CurrentConfig(
        settings=config.settings,
        daemons=daemons,
        gpus=len(gres_devices(slurm.read("gres.conf"), config.node)),
        foreign=foreign,
        foreign_text={name: slurm.read(name) for name in texts},
        record=slurm.record(),
        on_disk=config.lines if "slurmctld" in daemons else [],
        checkpoint=slurm.checkpoint_lines() if "slurmctld" in daemons else [],
        loaded=loaded,
    )


def gather(
    slurm: Slurm, system: System, munge_socket: str | None, asked_at: float, entries: int, build: str = ""
) -> SlurmFacts:
    """Gather the facts about Slurm.

    `asked_at` is the time on Ansible's controller if this host is to be part of a cluster, and otherwise 0. `entries`
    is the number of history entries to return. If `build` is the prefix of a Slurm that is to replace this one, the
    facts describe that build's programs, and this one's files and jobs.
    """
    coming = Slurm(build, slurm.config_dir) if build and build != slurm.prefix else None
    programs, names = coming or slurm, origin.package_names(system)
    config, daemons, known = slurm.config(), slurm.daemons(), services.describe(slurm)
    present = files.observe_files(slurm.managed_files())
    state, jobs = config.state_folder, queue.jobs(slurm)
    running = [name for name in known if system_services.is_current(known[name])]
    checkpoint, controls = slurm.checkpoint(), "slurmctld" in daemons
    spool = config.settings.get("slurmdspooldir", paths.SPOOL_FOLDER)
    # Slurm 24.11 and newer write "NAME|ID" into this file.
    saved_cluster = files.read_stripped(f"{state}/clustername").split("|")[0] or None
    in_use = bool(config.settings and (saved_cluster or os.path.exists(f"{spool}/cred_state")))
    address = network.resolve(socket.gethostname())
    loopback = {network.SPARE_LOOPBACK, *([address] if address and address.startswith("127.") else [])}
    return {
        **programs.capabilities(system.get("version", "0.0")),
        "unknown_system": None if system or programs.prefix else host.os_release().get("PRETTY_NAME", "this system"),
        "prefix": programs.prefix,
        "prefix_was_found": programs.was_found and not programs.is_built,
        "origin": origin.gather(slurm, coming, system, names),
        "config_dir": slurm.config_dir,
        "installed": programs.installed,
        "programs": programs.programs,
        "absent_programs": programs.absent,
        "plugin_dir": programs.plugin_dir(),
        "missing_packages": packages.missing([paths.DATABASE_PACKAGE, *([] if programs.prefix else names)]),
        "munge_socket": munge_socket,
        "has_account": host.has_account(paths.ACCOUNT),
        "rdma": bool(glob.glob("/sys/class/infiniband/*")),
        "kernel": os.uname().release,
        "hostname": socket.gethostname(),
        "address": address,
        # Slurm resolves names with AI_ADDRCONFIG, for which glibc returns nothing if 127.0.0.1 is the only address.
        "has_second_address": network.resolve(network.LOCALHOST, socket.AI_ADDRCONFIG) is not None,
        "loopback_sources": sorted(one for one in loopback if network.source_for(one) == one),
        "ip_program": shutil.which("ip", path="/sbin:/usr/sbin:/bin:/usr/bin"),
        "net_admin": host.may_configure_network(),
        "peer": peer(asked_at, slurm.config_dir) if asked_at else None,
        "current": current(slurm, present, slurm.loaded_config() if jobs and "slurmctld" not in running else []),
        "saved_cluster": saved_cluster,
        "state_version": folders.state_version(state) if controls else None,
        "in_use": in_use,
        "checkpoint": ("unchecked" if checkpoint.get("unchecked") else "unfinished") if checkpoint else None,
        "full_disks": folders.without_room(config.settings, slurm.config_dir, daemons),
        "history": history.latest(entries),
        "queue": jobs,
        "slurmdbd_conf": slurm.slurmdbd_conf(),
        "accounting": accounting.gather(slurm, in_use),
        "shows_commands": "slurmdbd" in daemons and "PrivateData=" not in slurm.read("slurmdbd.conf"),
        "current_daemons": running,
        "active_daemons": [name for name in services.managed_daemons(slurm) if system_services.is_active(known[name])],
        "rotated_logs": rotated_logs(),
        "files": present,
        "other_files": sorted(set(glob.glob(f"{slurm.config_dir}/*")) - set(present)),
        "folders": files.observe_folders([paths.LOG_FOLDER, *map(os.path.dirname, slurm.managed_files())]),
    }
