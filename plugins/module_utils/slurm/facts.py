"""Gather everything except the hardware that a Slurm plan depends on."""

from __future__ import annotations

import glob
import os
import pwd
import re
import shutil
import socket
import time
from pathlib import Path

from .. import managed
from ..munge.facts import PACKAGED_PATHS
from ..system import disks, files, host, network, packages, records
from ..system import services as system_services
from ..system.model import System
from . import gres, paths, services
from .install import CHECKPOINT, Install
from .model import CurrentConfig, Line, Peer, Queue, SlurmFacts

EMPTY_STATE_BYTES = 100
NO_JOBS = Queue(partitions=[], users=[], busy_nodes=[])


def rotated_logs() -> list[str]:
    """The paths and patterns that other logrotate rules cover."""
    rules = (files.read(path) or "" for path in glob.glob("/etc/logrotate.d/*") if path != paths.LOGROTATE)
    heads = (line for text in rules for line in text.splitlines() if line.startswith("/"))
    return sorted({word for line in heads for word in line.replace("{", " ").split() if word.startswith("/")})


def peer(asked_at: float) -> Peer:
    own = {paths.ACCOUNT: pwd.getpwnam(paths.ACCOUNT).pw_uid} if host.has_account(paths.ACCOUNT) else {}
    home = disks.mount_of(os.path.realpath("/home"), files.read_word("/proc/self/mounts"))[0]
    return Peer(
        clock_ahead=time.time() - asked_at,
        user_ids={**own, **host.people()},
        network_home=bool(disks.NETWORK.fullmatch(home)),
        addresses=network.own_addresses(),
        routed_from=network.routed_from(),
    )


def munged_died(settings: Line) -> bool:
    """A killed munged leaves its socket behind, and each of Slurm's commands then retries for most of a minute."""
    named = re.search(r"(?:^|,)(?:socket=)?(/[^,]+)", settings.get("authinfo", ""))
    path = named[1] if named else PACKAGED_PATHS["socket"]
    return settings.get("authtype", "auth/munge") == "auth/munge" and os.path.exists(path) and not network.accepts(path)


def queue(slurm: Install) -> Queue | None:
    """Where this host's own slurmctld has jobs."""
    settings = slurm.config().settings
    if "slurmctld" not in slurm.daemons():
        return NO_JOBS
    if slurm.installed and network.listeners(services.port(settings, "slurmctld")) and not munged_died(settings):
        partitions = slurm.run("squeue", "--all", "--noheader", "--format=%P %u")
        nodes = slurm.run("sinfo", "--all", "--noheader", "--Node", "--format=%N %C")
        jobs = re.findall(r"^(\S+) (\S+)$", partitions.stdout, re.MULTILINE)
        if partitions.ok and nodes.ok:
            return Queue(
                partitions=sorted({name for listed, _user in jobs for name in listed.split(",")}),
                users=sorted({user for _listed, user in jobs}),
                busy_nodes=sorted(set(re.findall(r"^(\S+) [1-9]", nodes.stdout, re.MULTILINE))),
            )
    saved = Path(settings.get("statesavelocation", paths.STATE_FOLDER), "job_state")
    return None if saved.exists() and saved.stat().st_size > EMPTY_STATE_BYTES else NO_JOBS


def foreign_files(slurm: Install) -> list[str]:
    """A site's own file has no checksum header, and is known by the digest in the record or in the checkpoint."""
    present, kept = files.observe_files(slurm.managed_files()), records.load(CHECKPOINT).get("config") or {}
    known = {*slurm.record()["site_files"].items(), *kept.get("site_files", {}).items()}
    unsigned = managed.foreign_files(present)
    return [path for path in unsigned if (path, managed.digest(present[path]["content"])) not in known]


def gather(slurm: Install, system: System, munge_socket: str | None, asked_at: float) -> SlurmFacts:
    """`asked_at` is the time on Ansible's controller if this host is to be part of a cluster, and otherwise 0."""
    config, daemons, known = slurm.config(), slurm.daemons(), services.describe(slurm)
    present = files.observe_files(slurm.managed_files())
    state = config.settings.get("statesavelocation", paths.STATE_FOLDER)
    spool = config.settings.get("slurmdspooldir", paths.SPOOL_FOLDER)
    # Slurm 24.11 and newer add the cluster's id after a bar.
    saved_cluster = files.read_word(f"{state}/clustername").split("|")[0] or None
    address = network.resolve(socket.gethostname())
    loopback = {network.SPARE_LOOPBACK, *([address] if address and address.startswith("127.") else [])}
    return {
        **slurm.capabilities(system.get("version", "0.0")),
        "unknown_system": None if system or slurm.prefix else host.os_release().get("PRETTY_NAME", "this system"),
        "prefix": slurm.prefix,
        "config_dir": slurm.config_dir,
        "installed": slurm.installed,
        "programs": slurm.programs,
        "absent_programs": slurm.absent,
        "plugin_dir": slurm.plugin_dir(),
        "missing_packages": packages.missing(["mariadb-server", *([] if slurm.prefix else system.get("packages", []))]),
        "munge_socket": munge_socket,
        "has_account": host.has_account(paths.ACCOUNT),
        "rdma": bool(glob.glob("/sys/class/infiniband/*")),
        "kernel": os.uname().release,
        "hostname": socket.gethostname(),
        "address": address,
        # Slurm resolves with this flag, under which glibc answers nothing if there is only 127.0.0.1.
        "has_second_address": network.resolve(network.LOCALHOST, socket.AI_ADDRCONFIG) is not None,
        "loopback_sources": sorted(one for one in loopback if network.source_for(one) == one),
        "ip_program": shutil.which("ip", path="/sbin:/usr/sbin:/bin:/usr/bin"),
        "net_admin": host.may_configure_network(),
        "peer": peer(asked_at) if asked_at else None,
        "current": CurrentConfig(
            settings=config.settings,
            daemons=daemons,
            gpus=len(gres.listed(slurm.read("gres.conf"), config.node)),
            foreign=foreign_files(slurm),
            record=slurm.record(),
            working=slurm.working_lines() if "slurmctld" in daemons else [],
        ),
        "saved_cluster": saved_cluster,
        "in_use": bool(config.settings and (saved_cluster or os.path.exists(f"{spool}/cred_state"))),
        "has_checkpoint": bool(records.load(CHECKPOINT)),
        "queue": queue(slurm),
        "slurmdbd_conf": slurm.slurmdbd_conf(),
        "current_daemons": [name for name in known if system_services.is_current(known[name])],
        "active_daemons": [name for name in services.managed_daemons(slurm) if system_services.is_active(known[name])],
        "rotated_logs": rotated_logs(),
        "files": present,
        "other_files": sorted(set(glob.glob(f"{slurm.config_dir}/*")) - set(present)),
        "folders": files.observe_folders(
            [paths.LOG_FOLDER, state, spool, *map(os.path.dirname, slurm.managed_files())]
        ),
    }
