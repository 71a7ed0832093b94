"""Plan the role gpu_access: the systemd drop-ins that keep logins off the GPUs, and their exemptions."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial

from ..module_utils import values
from ..module_utils.access import rules
from ..module_utils.access.model import AccessFacts
from ..module_utils.facts.model import HostFacts
from ..module_utils.slurm.model import LeftOut
from ..module_utils.summary import Summary
from ..module_utils.system import login_scope, managed
from ..module_utils.system.model import SystemChanges
from . import templates

ROLE = "gpu_access"
SWITCH = f"{ROLE}_only_through_slurm"


class AccessPlan(SystemChanges):
    changes: list[str]
    fingerprint: str  # empty if logins are not restricted
    lifts: bool  # this run removes a restriction that is in place
    summary: Summary | None  # None on a host without GPUs


def wanted_files(host: AccessFacts, exempt: Sequence[str], left_out: Sequence[LeftOut]) -> dict[str, str]:
    """Render the files. The exemptions come first, because a rule applies to new logins as soon as it is written."""
    render = partial(templates.render, ROLE, rules=rules)
    minors = [gpu["gpu_file"].removeprefix("/dev/nvidia") for gpu in left_out if gpu["gpu_file"]]
    return {
        **{rules.exemption(host["user_ids"][name]): render("exempt.conf") for name in exempt},
        rules.DESKTOP_SCRIPT: render("exempt-desktops.sh"),
        rules.DESKTOP_UNIT: render("gpunode-desktops.service"),
        rules.SESSION_DROP_IN: render("session.conf"),
        **{
            login_scope.drop_in(unit): render("no-gpus.conf", section=login_scope.section(unit), minors=minors)
            for unit in login_scope.UNITS
        },
    }


def describe(host: AccessFacts, is_on: bool, exempt: Sequence[str], changes: bool) -> Summary:
    """Return the summary. After a change, the step load_rules reports the bypasses, so they are omitted here."""
    if not is_on:
        offer = f" To prevent that, set {SWITCH}=true." if host["can_restrict"] else ""
        return Summary(found=[], notes=[f"Logins outside Slurm still reach every GPU.{offer}"], next=[])
    found = f"Only jobs can open the GPUs. Exempt: {', '.join([*exempt, 'whoever is logged in at the desktop'])}"
    return Summary(found=[found], notes=[] if changes else host["bypasses"], next=[])


def plan(
    variables: Mapping[str, object], facts: HostFacts, left_out: Sequence[LeftOut] | None = None, remove: bool = False
) -> AccessPlan:
    """Plan the role. If this run also plans Slurm, `left_out` lists the unscheduled GPUs, which anyone may open."""
    host, has_gpus = facts["gpu_access"], not remove and facts["gpus"]["status"] != "no_gpu"
    is_on = not remove and values.flag(SWITCH, variables["only_through_slurm"]) and has_gpus
    exempt = values.user_names(f"{ROLE}_exempt_users", variables["exempt_users"]) if is_on else []
    if is_on and not host["can_restrict"]:
        raise values.refuse(
            SWITCH, variables["only_through_slurm"], "this needs systemd and cgroups, which the host lacks. Unset it."
        )
    for name in exempt:
        if name not in host["user_ids"]:
            raise values.refuse(f"An entry of {ROLE}_exempt_users", name, "the host has no such account. Add it first.")
    wanted = wanted_files(host, exempt, left_out if isinstance(left_out, list) else host["left_out"]) if is_on else {}
    pending = managed.plan_files(wanted, host["files"], host["folders"])
    fingerprint = managed.digest(wanted) if is_on else ""
    changes = managed.announce(pending)
    if changes or (host["checked"] or "") != fingerprint:
        changes.append("Let only jobs open the GPUs, and check that" if is_on else "Let logins open the GPUs again")
    return {
        **pending,
        "changes": changes,
        "fingerprint": fingerprint,
        "lifts": not is_on and login_scope.drop_in(login_scope.UNITS[0]) in host["files"],
        "summary": describe(host, is_on, exempt, bool(changes)) if has_gpus else None,
    }
