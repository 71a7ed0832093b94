"""Observe everything but the hardware that a Slurm plan depends on."""

from __future__ import annotations

import glob
import os
import re
import shutil
import socket
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .. import managed
from ..munge.observe import PACKAGED_PATHS
from ..system import files, host, network, packages, records
from . import addressing, former, paths, peer, services
from .install import Install

DATABASE_PACKAGE = "mariadb-server"
EMPTY_STATE_BYTES = 100
NO_JOBS: dict[str, list[str]] = {"partitions": [], "users": [], "busy_nodes": []}


def rotated_logs() -> list[str]:
    """The paths and patterns that other logrotate rules cover."""
    rules = (files.read(path) or "" for path in glob.glob("/etc/logrotate.d/*") if path != paths.LOGROTATE)
    heads = (line for text in rules for line in text.splitlines() if line.startswith("/"))
    return sorted({word for line in heads for word in line.replace("{", " ").split() if word.startswith("/")})


def addresses() -> dict[str, Any]:
    address = network.resolve(socket.gethostname())
    loopback = {addressing.SPARE, *([address] if address and address.startswith("127.") else [])}
    return {
        "hostname": socket.gethostname(),
        "address": address,
        # Slurm resolves with this flag, under which glibc answers nothing if there is only 127.0.0.1.
        "has_second_address": network.resolve(addressing.LOCALHOST, socket.AI_ADDRCONFIG) is not None,
        "loopback_sources": sorted(one for one in loopback if network.source_for(one) == one),
        "ip_program": shutil.which("ip", path="/sbin:/usr/sbin:/bin:/usr/bin"),
        "net_admin": host.may_configure_network(),
    }


def munged_died(keys: Mapping[str, str]) -> bool:
    """A killed munged leaves its socket behind, and each of Slurm's commands then retries for most of a minute."""
    named = re.search(r"(?:^|,)(?:socket=)?(/[^,]+)", keys.get("authinfo", ""))
    path = named[1] if named else PACKAGED_PATHS["socket"]
    return keys.get("authtype", "auth/munge") == "auth/munge" and os.path.exists(path) and not network.accepts(path)


def queue(slurm: Install, keys: Mapping[str, str], state: str) -> dict[str, list[str]] | None:
    """Where this host's own slurmctld has jobs. None: it cannot be asked, and has saved some."""
    port = keys.get("slurmctldport", "6817")
    if slurm.installed and network.listeners(services.first_port(port, "slurmctld")) and not munged_died(keys):
        partitions = slurm.run("squeue", "--all", "--noheader", "--format=%P %u")
        nodes = slurm.run("sinfo", "--all", "--noheader", "--Node", "--format=%N %C")
        jobs = re.findall(r"^(\S+) (\S+)$", partitions.stdout, re.MULTILINE)
        if partitions.ok and nodes.ok:
            return {
                "partitions": sorted({name for listed, _user in jobs for name in listed.split(",")}),
                "users": sorted({user for _listed, user in jobs}),
                "busy_nodes": sorted(set(re.findall(r"^(\S+) [1-9]", nodes.stdout, re.MULTILINE))),
            }
    saved = Path(state, "job_state")
    return None if saved.exists() and saved.stat().st_size > EMPTY_STATE_BYTES else NO_JOBS


def whose(path: str) -> str | None:
    content = files.read(path)
    return None if content is None else "ours" if managed.is_ours(content) else "foreign"


def observe(options: Mapping[str, Any]) -> dict[str, Any]:
    host.require_root()
    slurm = Install(options["prefix"], options["config_dir"])
    ours = paths.all_files(slurm.config_dir)
    present = files.observe_files(ours)
    said = former.read(present, slurm.config_dir, socket.gethostname())
    state = said["keys"].get("statesavelocation", paths.STATE_FOLDER)
    spool = said["keys"].get("slurmdspooldir", paths.SPOOL_FOLDER)
    folders = [paths.LOG_FOLDER, state, spool, *map(os.path.dirname, ours)]
    # Slurm 24.11 and newer add the cluster's id after a bar.
    saved_cluster = files.read_word(f"{state}/clustername").split("|")[0] or None
    unproved = records.load(paths.CHECKPOINT).get("files", {})
    return {
        "prefix": slurm.prefix,
        "config_dir": slurm.config_dir,
        "installed": slurm.installed,
        "version": slurm.version() if slurm.installed else options["expected_version"],
        "programs": slurm.programs,
        "plugin_dir": slurm.plugin_dir(),
        "plugins": slurm.plugins(),
        "missing_packages": packages.missing([DATABASE_PACKAGE, *([] if slurm.prefix else options["packages"])]),
        "absent_programs": slurm.absent,
        "munge_socket": options["munge_socket"] or None,
        "has_account": host.has_account(paths.ACCOUNT),
        "systemd": host.has_systemd(),
        "cgroup_version": host.cgroup_version(),
        "rdma": bool(glob.glob("/sys/class/infiniband/*")),
        "kernel": os.uname().release,
        **addresses(),
        "saved_cluster": saved_cluster,
        "former": said,
        "in_use": bool(said["keys"] and (saved_cluster or os.path.exists(f"{spool}/cred_state"))),
        "unproved_from": former.content(unproved, slurm.config_dir, "slurm.conf"),
        "queue": queue(slurm, said["keys"], state) if "slurmctld" in said["duties"] else NO_JOBS,
        "slurmdbd_conf": whose(f"{slurm.config_dir}/slurmdbd.conf"),
        "peer": peer.observe(options["asked_at"]) if options.get("asked_at") else None,
        "rotated_logs": rotated_logs(),
        "files": present,
        "folders": files.observe_folders(folders),
    }
