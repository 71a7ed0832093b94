"""Observe and mount the folders that a cluster's controller shares over NFS."""

from __future__ import annotations

import itertools
import os
import pwd
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from .. import checks, values
from ..errors import Fault, Refusal
from ..system import accounts, disks, files, host, network, packages, process
from ..system.model import System
from . import users
from .model import HomesFacts, Share

VARIABLE = "shared_homes_folders"
EXPORTS = "/etc/exports.d/gpunode.exports"
# The block of /etc/fstab between the markers that ansible.builtin.blockinfile writes for the role.
FSTAB_BLOCK = re.compile(r"^# BEGIN shared_homes .*?\n(.*?)^# END shared_homes ", re.MULTILINE | re.DOTALL)
SYSTEM_FOLDER = re.compile(
    r"/(bin|boot|dev|etc|lib\d*|proc|root|run|sbin|sys|tmp|usr)(/|$)|/(var(/lib|/log|/spool)?)?$"
)
HIDDEN_FILES_SHOWN = 3
SECONDS = 120


def is_inside(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{folder}/")


def offer(folders: object, coming: Sequence[str], address: str | None, ansible_host: str) -> dict[str, Share]:
    """Return the controller's address and the folders to export.

    If `folders` is empty, each user's home is exported. `coming` lists the homes that this run will create.
    """
    named = [values.path(f"An entry of {VARIABLE}", each) for each in values.word_list(VARIABLE, folders)]
    for folder in named:
        if SYSTEM_FOLDER.match(folder) or not (os.path.isdir(folder) or folder in coming):
            fix = "name a folder that the controller has, and that is not one of the system's own."
            raise values.refuse(f"An entry of {VARIABLE}", folder, fix)
    people = filter(accounts.has_login_shell, map(pwd.getpwnam, set(host.people()) - accounts.admins()))
    homes = [user.pw_dir for user in people if os.path.isdir(user.pw_dir) and not SYSTEM_FOLDER.match(user.pw_dir)]
    listed = set(named or (values.path("A home folder", home) for home in (*homes, *coming)))
    outermost = sorted(folder for folder in listed if listed.isdisjoint(map(str, Path(folder).parents)))
    for folder in outermost:
        if disks.is_on_network(folder):
            raise Refusal(f"{folder} is a network mount on the controller. Mount it on the nodes, or set {VARIABLE}.")
    own = network.cluster_address(address, ansible_host, network.own_addresses(), network.routed_from())
    return {"share": Share(address=own, folders=outermost)}


def comes_with_an_account(path: Path, home: str) -> bool:
    """Whether the file is an unchanged copy from /etc/skel, or contains only the SSH keys that lab_users wrote."""
    if path.is_symlink() or not path.is_file() or path.stat().st_size > users.LARGEST_FILE:
        return False
    if path == users.keys_file(home):
        return not users.BLOCK.sub("", users.content(path)).strip()
    return files.read(path) == files.read(Path("/etc/skel", path.relative_to(home)))


def would_be_hidden(folder: str) -> Iterator[str]:
    """Yield the local files that a mount on this folder would hide, except those that every new account gets."""
    homes = [user.pw_dir for user in pwd.getpwall() if is_inside(user.pw_dir, folder)]
    for path in (path for path in Path(folder).rglob("*") if path.is_symlink() or not path.is_dir()):
        if not any(is_inside(str(path), home) and comes_with_an_account(path, home) for home in homes):
            yield str(path)


def own_mounts() -> dict[str, str]:
    block = FSTAB_BLOCK.search(files.read_stripped("/etc/fstab"))
    return {line.split()[1]: line for line in (block[1] if block else "").splitlines() if len(line.split()) > 1}


def gather(share: Share | None, is_server: bool, systems: Mapping[str, Mapping[str, System]]) -> dict[str, HomesFacts]:
    """Gather the facts. Folders that are already mounted are not read, so this works while the NFS server is down."""
    host.require_root()
    mounts, wanted = own_mounts(), share["folders"] if share and not is_server else []
    new = [one for one in wanted if not any(is_inside(one, other) or is_inside(other, one) for other in mounts)]
    foreign = list(filter(disks.is_on_network, new))
    needed = host.for_this_system(systems["server" if is_server else "client"]).get("packages", []) if share else []
    facts = HomesFacts(
        has_systemd=host.has_systemd(),
        missing_packages=packages.missing(needed) if needed else [],
        address=network.source_for(share["address"]) if share else None,
        exports=files.observe_files([EXPORTS]),
        folders=files.observe_folders([os.path.dirname(EXPORTS)]),
        mounts=mounts,
        hidden={
            each: list(itertools.islice(would_be_hidden(each), HIDDEN_FILES_SHOWN))
            for each in new
            if each not in foreign
        },
        foreign_mounts=foreign,
        selinux_denies_homes=bool(wanted) and "--> off" in process.run(["getsebool", "use_nfs_home_dirs"]).stdout,
        admin_homes={name: pwd.getpwnam(name).pw_dir for name in filter(host.has_account, accounts.admins())},
    )
    return {"homes": facts}


def units(folders: Sequence[str], kind: str) -> list[str]:
    return process.run(["systemd-escape", "--path", f"--suffix={kind}", *folders]).stdout.split()


def unmount(folders: Sequence[str]) -> dict[str, bool]:
    """Unmount the folders, then stop their automount units. Stopping a unit first would detach a folder in use."""
    for folder in folders:
        if not disks.mount_of(folder, files.read_stripped("/proc/self/mounts"))[0].startswith("nfs"):
            continue
        done = process.run(["umount", folder], SECONDS)
        if not done.ok:
            raise Refusal(f"{folder} could not be unmounted. End the jobs and the logins that use it.\n{done.text}")
    process.run(["systemctl", "stop", *units(folders, "automount")], SECONDS)
    return {"changed": True}


def mount(share: Share) -> dict[str, object]:
    """Start the automount units and check each mount. With automounts, no program sees the empty local folder."""
    listed = units(share["folders"], "automount")
    stopped = set(process.run(["systemctl", "is-active", *listed]).stdout.split()) != {"active"}
    if stopped:
        process.run(["systemctl", "daemon-reload"], 2 * SECONDS)
        process.run(["systemctl", "start", *listed], 2 * SECONDS)
    for folder in share["folders"]:
        done = process.run(["stat", "--file-system", "--format=%T", f"{folder}/"], SECONDS)
        if done.stdout.strip() != "nfs":
            fix = f"Open TCP port 2049 of the controller to this node, and see: systemctl status {folder}"
            raise Fault(f"{folder} could not be mounted from {share['address']}.", fix, done.text)
    proved = f"this node has {values.plural(len(share['folders']), 'folder')} mounted from {share['address']}"
    return {"changed": stopped, "checks": [checks.passed(proved)]}
