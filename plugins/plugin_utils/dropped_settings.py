"""Ask before a run resets variables that the last run set. Slurm's role does this from its own history."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from ansible.errors import AnsiblePromptInterrupt, AnsiblePromptNoninteractive
from ansible.utils.display import Display

from ..module_utils import values
from ..module_utils.errors import Refusal
from . import shipped
from .controller import ControllerAction

# Leaving one of these out changes nothing, or its role has a guard that also works on a host without a record.
HARMLESS = re.compile(
    r"lab_users|shared_homes_enabled|munge_(replace_)?key\w*|nvidia_driver_(install|upgrade_wait)|ofed_(allow|update)_\w+"
    r"|gpu_monitor_retention_days|gpu_access_only_through_slurm|openmpi_cuda_(install_packages|pythons)|slurm_single_node_\w+"
)


def ask(action: ControllerAction, warning: str, prompts: bool = True) -> dict[str, object]:
    """Ask the user for confirmation. Without a terminal, and in check mode, show a warning and continue."""
    try:
        if not prompts or action.check_mode:
            raise AnsiblePromptNoninteractive
        answer = Display().prompt_until(f"{action.host}: {warning}\nGo on? [y/N]").decode(errors="replace")
    except AnsiblePromptInterrupt:
        answer = "no"
    except AnsiblePromptNoninteractive:
        Display().warning(f"{action.host}: {warning}")
        return {}
    if answer.strip().lower() not in values.YES:
        raise Refusal("Stopped at your request. Nothing was changed.")
    return {}


def given_names(action: ControllerAction, role: str) -> list[str]:
    """Return the role's variables that differ from their defaults."""
    defaults = {name: default for name, default in shipped.defaults(role).items() if not HARMLESS.fullmatch(name)}
    given = {name: action.variable(name, default) for name, default in defaults.items()}
    return [name for name, value in given.items() if not values.unset(value) and str(value) != str(defaults[name])]


def confirm(
    action: ControllerAction,
    roles: Sequence[str] = (),
    known: Mapping[str, list[str]] | None = None,
    prefix: str | None = None,
) -> dict[str, object]:
    """Compare the variables of the roles that have made their plans with the host's record, and update the record.

    `known` is that record, if the caller has it. By default, the roles are all that set up the host itself.
    """
    if known is None:
        known = action.call_step("internal_host", "read_settings", prefix=prefix).get("settings", {})
    named, now, dropped = action.task_vars["hostvars"][action.host], {}, []
    for role in roles or (role for role in shipped.roles_with_defaults() if role not in shipped.BUILD_ROLES):
        plan = action.task_vars.get(f"{role.replace('slurm_cluster', 'slurm_single_node')}_plan", {})
        # A build role may have no plan until it has fetched its source.
        if plan or prefix:
            # One prefix may hold several environments or builds, each with its own name and settings.
            key = f"{role} {action.variable(f'{role}_name') or ''}".strip()
            now[key] = given_names(action, role)
            missing = [name for name in known.get(key, ()) if name not in now[key] and name not in named]
            dropped += missing if plan.get("changes", True) else []
    if dropped:
        ask(
            action,
            f"The last run set {', '.join(dropped)}, and this run does not, so the defaults come back. "
            "To keep a setting, give it to every run, for example in settings.yml.",
        )
    if not action.check_mode and any(names != known.get(key, []) for key, names in now.items()):
        action.call_step("internal_host", "write_settings", prefix=prefix, names=now)
    return {}
