"""Observe the operating system: privileges, init, cgroups and accounts."""

from __future__ import annotations

import glob
import os
import pwd
import re
import shutil
from collections.abc import Mapping

from ..errors import Refusal
from . import files, process, records
from .model import System

CAP_NET_ADMIN = 12
NOBODY = 65534


def require_root() -> None:
    if os.geteuid() != 0:
        raise Refusal(
            f"This needs root, but runs as user id {os.geteuid()}. "
            "Set become: true on the play, with --ask-become-pass if sudo wants a password."
        )


def os_release() -> dict[str, str]:
    return dict(re.findall(r'^(\w+)="?([^"\n]*)', files.read_stripped("/etc/os-release"), re.MULTILINE))


def system_name() -> str:
    """The distribution and its major version, such as "ubuntu 24"."""
    release = os_release()
    return f"{release.get('ID', '')} {release.get('VERSION_ID', '').partition('.')[0]}"


def for_this_system(table: Mapping[str, System]) -> System:
    """Return the table's entry for this OS. A release ("ubuntu 24") overrides its family ("debian")."""
    release = os_release()
    found: System = {}
    for key in (*reversed(release.get("ID_LIKE", "").split()), release.get("ID", ""), system_name()):
        found.update(table.get(key, {}))
    return found


def has_systemd() -> bool:
    return os.path.isdir("/run/systemd/system")


def in_container() -> bool:
    marked = any(map(os.path.exists, ("/.dockerenv", "/run/.containerenv", "/run/systemd/container")))
    first_environment = (files.read("/proc/1/environ") or "").split("\0")
    return marked or any(entry.startswith(("container=", "KUBERNETES_SERVICE_HOST=")) for entry in first_environment)


def cgroup_version() -> int | None:
    """Return the cgroup version, or None if cgroups are missing or not writable, as in most containers."""
    if files.read_stripped("/proc/self/uid_map").split()[:2] not in ([], ["0", "0"]):
        return None
    if os.path.exists("/sys/fs/cgroup/cgroup.controllers"):
        return 2 if os.access("/sys/fs/cgroup", os.W_OK) else None
    return 1 if os.access("/sys/fs/cgroup/devices", os.W_OK) else None


def may_configure_network() -> bool:
    effective = re.search(r"^CapEff:\s*(\w+)", files.read_stripped("/proc/self/status"), re.MULTILINE)
    return bool(effective and int(effective[1], 16) >> CAP_NET_ADMIN & 1)


def has_account(name: str) -> bool:
    try:
        pwd.getpwnam(name)
    except KeyError:
        return False
    return True


def owner_to_act_as(path: str) -> pwd.struct_passwd | None:
    """If root is about to write in another user's path, return that user. Root's files there would break their pip."""
    owner = os.stat(path).st_uid if os.geteuid() == 0 and os.path.exists(path) else 0
    try:
        return pwd.getpwuid(owner) if owner else None
    except KeyError:
        return None


def jobs_with_processes() -> set[int]:
    """Return the ids of the jobs that have a slurmstepd here. The one that only holds Slurm's cgroup has no job id."""
    titles = "\n".join(map(files.read_stripped, glob.glob("/proc/[0-9]*/cmdline")))
    return set(map(int, re.findall(r"^slurmstepd: \[(\d+)", titles, re.MULTILINE)))


def jobs_run() -> bool:
    """Whether any job runs on this host, apart from the placeholders that keep a GPU offline."""
    return bool(jobs_with_processes() - set(records.load("health", records.MONITOR_FOLDER).get("placeholders", ())))


def people() -> dict[str, int]:
    """Return the user ids of the regular (non-system) accounts, by name."""
    return {each.pw_name: each.pw_uid for each in pwd.getpwall() if each.pw_uid >= 1000 and each.pw_uid != NOBODY}


def find_program(name: str, prefix: str | None) -> str | None:
    """Find a program under the prefix, or under /usr if there is no prefix."""
    candidates = (f"{prefix or '/usr'}/{folder}/{name}" for folder in ("sbin", "bin"))
    return next((path for path in candidates if os.access(path, os.X_OK)), None)


def prefix_of(program: str) -> str | None:
    """The prefix of a program on PATH or under /opt, or None if it is a distribution's package or is not installed."""
    places = [process.search_path(), *sorted(glob.glob("/opt/slurm*/bin") + glob.glob("/opt/munge*/bin"))]
    found = shutil.which(program, path=":".join(places))
    root = found and os.path.dirname(os.path.dirname(found))
    return None if root in ("/", "/usr") else root
