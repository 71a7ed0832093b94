"""Plan the role login_limits."""

from __future__ import annotations

from collections.abc import Mapping

from ..module_utils import values
from ..module_utils.access import logins
from ..module_utils.slurm.paths import COMMAND
from ..module_utils.summary import Summary
from ..module_utils.system import login_scope, managed
from ..module_utils.system.model import ServiceFacts, SystemChanges
from . import templates

ROLE = "login_limits"


class LoginsPlan(SystemChanges):
    changes: list[str]
    is_on: bool
    summary: Summary


def wanted_files() -> dict[str, str]:
    wanted = {
        logins.UNIT: templates.render(ROLE, "gpunode-logins.service", command=COMMAND),
        logins.LOGIND: templates.render(ROLE, "logind.conf"),
    }
    for unit in logins.UNITS:
        text = templates.render(
            ROLE, "limits.conf", unit=unit, section=login_scope.section(unit), weight=logins.CPU_WEIGHT
        )
        wanted[login_scope.drop_in(unit, logins.DROP_IN)] = text
    return wanted


def plan(variables: Mapping[str, object], host: ServiceFacts, remove: bool = False) -> LoginsPlan:
    enabled = False if remove else values.optional_flag(f"{ROLE}_enabled", variables["enabled"])
    if enabled and not host["systemd"]:
        raise values.refuse(
            f"{ROLE}_enabled", variables["enabled"], "this needs systemd, which the host lacks. Unset it."
        )
    is_on = host["systemd"] if enabled is None else enabled
    pending = managed.plan_files(wanted_files() if is_on else {}, host["files"], host["folders"])
    changes = managed.announce(pending)
    if changes or (is_on and not host["is_current"]):
        changes.append("Make logins give way to jobs, and check that" if is_on else "Stop limiting logins")
    found = ["Logins can use the memory and the CPUs that jobs leave free"] * is_on
    return {**pending, "changes": changes, "is_on": is_on, "summary": Summary(found=found, notes=[], next=[])}
