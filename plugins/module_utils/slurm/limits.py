"""Keep the GPU limits of Slurm's QOS as planned."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

from ..errors import Refusal
from ..system import process
from .install import Install
from .paths import NO_LIMIT, ORDINARY_QOS, PLACEHOLDER_MIB, PLACEHOLDER_QOS, UNLIMITED, USER_QOS


def sacctmgr(slurm: Install, *words: str) -> list[str]:
    done = slurm.run("sacctmgr", "--immediate", "--noheader", "--parsable2", *words, seconds=300)
    if not done.ok:
        raise Refusal(f"sacctmgr {' '.join(words[:2])} failed. See slurmdbd's log:\n{done.text}")
    return done.stdout.split()


def listed(slurm: Install) -> dict[str, tuple[int, bool]]:
    """The limit of each QOS, and whether a job past it is refused instead of left waiting."""
    found = {}
    for row in sacctmgr(slurm, "list", "qos", "format=Name,MaxTRESPerUser,Flags"):
        limit = re.search(r"gres/gpu=(\d+)", row)
        found[row.partition("|")[0]] = (int(limit[1]) if limit else NO_LIMIT, "DenyOnLimit" in row)
    return found


def in_force(slurm: Install) -> dict[str, int] | None:
    """None if the host has no slurmdbd of ours that answers."""
    try:
        found = listed(slurm) if "slurmdbd" in slurm.daemons() else {}
    except Refusal:
        return None
    return {name: found[name][0] for name in found if name == "normal" or name.startswith(ORDINARY_QOS)} or None


def add_qos(slurm: Install, names: Iterable[str]) -> bool:
    """slurmctld does not start if a partition names an unknown QOS. None is ever deleted, as jobs may still have it."""
    missing = sorted(set(names) - set(listed(slurm))) if names else []
    for name in missing:
        sacctmgr(slurm, "add", "qos", name, *["Flags=OverPartQOS"] * name.startswith(USER_QOS))
    return bool(missing)


def assign_users(slurm: Install, limits: Mapping[str, int]) -> bool:
    """A user's own QOS is that user's default for as long as it has a limit."""
    cluster, changed = f"cluster={slurm.config().settings['clustername'].lower()}", False
    for user, default in (
        row.split("|") for row in sacctmgr(slurm, "list", "association", cluster, "format=User,DefaultQOS")
    ):
        own, where = USER_QOS + user.lower(), ("modify", "user", "where", f"name={user}", cluster, "set")
        is_wanted = limits.get(own, NO_LIMIT) != NO_LIMIT
        if is_wanted != (default == own):
            sacctmgr(slurm, *where, *([f"QosLevel+={own}", f"DefaultQOS={own}"] if is_wanted else ["DefaultQOS=-1"]))
            changed = True
    return changed


def apply(slurm: Install, limits: Mapping[str, int]) -> bool:
    """Clear the limits of the role's other QOS. This needs a running slurmctld, which tells slurmdbd about GPUs."""
    present = listed(slurm)
    others = {name: NO_LIMIT for name in present if name.startswith(ORDINARY_QOS)}
    differing = {
        name: limit
        for name, limit in {**others, **limits}.items()
        if present[name][0] != limit or (limit != NO_LIMIT and not present[name][1])
    }
    if differing:
        process.wait_until(lambda: "gres|gpu" in sacctmgr(slurm, "list", "tres", "format=Type,Name"), 60)
    for name, limit in differing.items():
        flags = ["Flags+=DenyOnLimit"] * (limit != NO_LIMIT and not present[name][1])
        sacctmgr(slurm, "modify", "qos", name, "set", f"MaxTRESPerUser=gres/gpu={limit}", *flags)
    if PLACEHOLDER_QOS not in present and set(limits.values()) - {NO_LIMIT}:
        # Its jobs get so little memory that it is of no use to anybody else.
        freed = [f"MaxTRESPerUser=gres/gpu={UNLIMITED}", f"MaxTRESPerJob=mem={PLACEHOLDER_MIB}"]
        sacctmgr(slurm, "add", "qos", PLACEHOLDER_QOS, "Flags=OverPartQOS,DenyOnLimit", *freed)
    has_users = any(name.startswith(USER_QOS) for name in present)
    return (has_users and assign_users(slurm, limits)) or bool(differing)
