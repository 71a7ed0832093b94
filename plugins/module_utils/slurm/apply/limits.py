"""Set the per-user GPU limits, which Slurm stores in QOS (quality of service) records."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from ...errors import Refusal
from ...system import process
from .. import user_limits
from ..client import Slurm
from ..paths import BOOST_QOS, NO_LIMIT, ORDINARY_QOS, PLACEHOLDER_MIB, PLACEHOLDER_QOS, UNLIMITED, USER_QOS


def is_planned(qos: str) -> bool:
    return qos.startswith(ORDINARY_QOS) and not qos.startswith(BOOST_QOS)


def in_force(slurm: Slurm) -> dict[str, int] | None:
    """Return the limits of the QOS that the role manages, or None if the role's slurmdbd is absent or down."""
    try:
        found = slurm.gpu_limits() if "slurmdbd" in slurm.daemons() else {}
    except Refusal:
        return None
    return {name: found[name][0] for name in found if name == "normal" or is_planned(name)} or None


def add_qos(slurm: Slurm, names: Iterable[str]) -> bool:
    """Create the missing QOS, because slurmctld does not start if a partition names an unknown one.

    A QOS is never deleted, because jobs may still use it.
    """
    missing = sorted(set(names) - set(slurm.gpu_limits())) if names else []
    for name in missing:
        slurm.accounting("add", "qos", name, *["Flags=OverPartQOS"] * name.startswith(USER_QOS))
    return bool(missing)


def assign_users(slurm: Slurm, limits: Mapping[str, int]) -> bool:
    """Make a user's personal QOS the default while it has a limit. A user with a boost gets it when that ends."""
    defaults, changed = slurm.default_qos(), False
    for user, default in defaults.items():
        wanted = user_limits.usual_qos(user, limits)
        if wanted != default and (wanted or default.startswith(USER_QOS)) and not default.startswith(BOOST_QOS):
            user_limits.assign(slurm, user, default, wanted)
            defaults[user], changed = wanted, True
    user_limits.count_running_jobs(slurm)
    # An earlier run may have been killed before it moved the jobs.
    return user_limits.move_jobs(slurm, defaults) or changed


def exempt_placeholders(slurm: Slurm, has_qos: bool) -> None:
    """Give the jobs that keep GPUs offline a QOS without a GPU limit."""
    if not has_qos:
        # Jobs in this QOS get so little memory that users cannot use it to avoid their GPU limit.
        freed = [f"MaxTRESPerUser=gres/gpu={UNLIMITED}", f"MaxTRESPerJob=mem={PLACEHOLDER_MIB}"]
        slurm.accounting("add", "qos", PLACEHOLDER_QOS, "Flags=OverPartQOS,DenyOnLimit", *freed)
    # Where Slurm enforces access to each QOS, it does so for root too.
    allowed = slurm.accounting("list", "association", slurm.cluster_filter, "user=root", "format=QOS")
    if any(PLACEHOLDER_QOS not in row.split(",") for row in allowed):
        slurm.update_user("root", f"QosLevel+={PLACEHOLDER_QOS}")


def apply(slurm: Slurm, limits: Mapping[str, int]) -> bool:
    """Set these limits, and clear the limits of the role's other QOS.

    slurmctld must be running, because it registers the resource gres/gpu with slurmdbd.
    """
    present = slurm.gpu_limits()
    others = {name: NO_LIMIT for name in present if is_planned(name)}
    differing = {
        name: limit
        for name, limit in {**others, **limits}.items()
        if present[name][0] != limit or (limit != NO_LIMIT and not present[name][1])
    }
    if differing:
        process.wait_until(lambda: "gres|gpu" in slurm.accounting("list", "tres", "format=Type,Name"), 60)
    for name, limit in differing.items():
        flags = ["Flags+=DenyOnLimit"] * (limit != NO_LIMIT and not present[name][1])
        slurm.accounting("modify", "qos", name, "set", f"MaxTRESPerUser=gres/gpu={limit}", *flags)
    if set(limits.values()) - {NO_LIMIT}:
        exempt_placeholders(slurm, has_qos=PLACEHOLDER_QOS in present)
    has_users = any(name.startswith(user_limits.PERSONAL) for name in present)
    return (has_users and assign_users(slurm, limits)) or bool(differing)
