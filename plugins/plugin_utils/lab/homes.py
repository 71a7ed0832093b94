"""Plan the role shared_homes: the controller's exports, and each node's mounts."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from ...module_utils import values
from ...module_utils.errors import Refusal
from ...module_utils.lab.homes import EXPORTS, VARIABLE, is_inside
from ...module_utils.lab.model import HomesFacts, Share
from ...module_utils.summary import Summary
from ...module_utils.system import managed
from ...module_utils.system.model import SystemChanges
from .. import templates

ROLE = "shared_homes"
SWITCH = f"{ROLE}_enabled"
# With hard, programs wait for a server that is down, so no write is lost. With nofail, the node boots without it.
MOUNT_OPTIONS = "hard,nosuid,nodev,_netdev,nofail,x-systemd.automount"


class HomesPlan(SystemChanges):
    serves: bool
    fstab: list[str] | None  # the role's lines in /etc/fstab; None if they do not change
    unmount: list[str]
    checks_mounts: bool
    allows_homes_in_selinux: bool
    changes: list[str]
    summary: Summary


def choose(variables: Mapping[str, object], controller: str | None) -> dict[str, bool]:
    is_on = values.flag(SWITCH, variables["enabled"])
    if is_on and not controller:
        raise values.refuse(SWITCH, variables["enabled"], "this needs a cluster. Run cluster.yml with its inventory.")
    return {"is_on": is_on}


def objections(facts: HomesFacts, share: Share) -> Iterator[str]:
    """Yield the reasons why a node cannot mount the shared folders."""
    for folder in share["folders"]:
        for name in (name for name, home in facts["admin_homes"].items() if is_inside(home, folder)):
            yield (
                f"Mounting {folder} would hide the home and the SSH keys of {name}, who runs Ansible on this node. "
                f"Leave it out of {VARIABLE}, or move that home: usermod --move-home --home /var/local/{name} {name}"
            )
        for other in (each for each in facts["mounts"] if is_inside(folder, each) != is_inside(each, folder)):
            yield f"{folder} overlaps {other}, which is shared now. First run once with {SWITCH}=false."
    for folder in facts["foreign_mounts"]:
        yield f"{folder} is a network mount on this node already. Unmount it, or leave it out of {VARIABLE}."
    crowded = {folder: hidden for folder, hidden in facts["hidden"].items() if hidden}
    if crowded:
        yield (
            f"The shared folders would hide files on this node, such as {', '.join(crowded[min(crowded)])}. "
            "Copy what is needed to the controller, and move each folder aside: "
            + "; ".join(f"mv {folder} {folder}.local" for folder in crowded)
        )


def exported(facts: HomesFacts, share: Share, nodes: Sequence[HomesFacts | None]) -> tuple[list[str], list[str]]:
    """Return the folders to export and the clients' addresses.

    A node that is unreachable or fails its checks keeps its mounts, so in that case no existing export is removed.
    """
    text = facts["exports"][EXPORTS]["content"] if facts["exports"] else ""
    ready = [node for node in nodes if node and not any(objections(node, share))]
    rows = [] if len(ready) == len(nodes) else [line.split() for line in text.splitlines() if line.startswith("/")]
    addresses = {word.partition("(")[0] for row in rows for word in row[1:]}
    addresses.update(node["address"] for node in ready if node["address"])
    return sorted({*(row[0] for row in rows), *(share["folders"] if ready else ())}), sorted(addresses)


def describe(facts: HomesFacts, folders: Sequence[str], addresses: Sequence[str]) -> Summary:
    admins = {name: home for name, home in facts["admin_homes"].items() if name != "root"}
    local = [name for name, home in admins.items() if not any(is_inside(home, folder) for folder in folders)]
    found = f"{values.plural(len(folders), 'folder')} shared over NFS with {', '.join(addresses)}"
    notes = [f"The home of {name}, who runs Ansible, stays local on each host." for name in local]
    return Summary(found=[found] if addresses else [], notes=notes if addresses else [], next=[])


def plan(facts: HomesFacts, share: Share | None, is_server: bool, nodes: Sequence[HomesFacts | None]) -> HomesPlan:
    """Plan one host's exports or mounts. Without a `share`, plan the removal of what the role has set up."""
    if share and not facts["has_systemd"]:
        raise values.refuse(SWITCH, True, "this needs systemd, which the host lacks. Unset it.")
    folders, addresses = exported(facts, share, nodes) if share and is_server else ([], [])
    mounts = {}
    if share and not is_server:
        objection = next(objections(facts, share), None)
        if objection:
            raise Refusal(objection)
        mounts = {each: f"{share['address']}:{each} {each} nfs4 {MOUNT_OPTIONS} 0 0" for each in share["folders"]}
    # An export that names no client would be open to the world.
    addresses = addresses if folders else []
    exports = {EXPORTS: templates.render(ROLE, "exports", folders=folders, addresses=addresses)} if addresses else {}
    pending = managed.plan_files(exports, facts["exports"], facts["folders"])
    pending["packages"] = facts["missing_packages"]
    unmount = [folder for folder, line in facts["mounts"].items() if mounts.get(folder) != line]
    changes = [*managed.announce(pending), *(f"Unmount {folder}" for folder in unmount)]
    changes += [f"Mount {line.split()[0]}" for folder, line in mounts.items() if facts["mounts"].get(folder) != line]
    changes += ["Turn on SELinux's use_nfs_home_dirs, so that users can log in"] * facts["selinux_denies_homes"]
    return {
        **pending,
        "allows_homes_in_selinux": facts["selinux_denies_homes"],
        "serves": bool(addresses),
        "fstab": None if mounts == facts["mounts"] else list(mounts.values()),
        "unmount": unmount,
        "checks_mounts": bool(mounts),
        "changes": changes,
        "summary": describe(facts, folders, addresses),
    }
