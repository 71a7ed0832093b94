"""Keep a run's variables on the host, so that its archives have them even if settings.yml is lost with the server."""

from __future__ import annotations

import contextlib
import json
import re
from collections.abc import Iterable

from ansible.errors import AnsibleError

from ...module_utils.system import managed
from .. import shipped
from ..controller import ControllerAction

# These control one run or describe one machine. The munge key is in the archive already.
LEFT_OUT = re.compile(
    r"gpunode_(?!features|prefix)\w+|host_report_\w+|munge_(replace_)?key\w*|slurm_cluster_address"
    r"|slurm_single_node_(force|replace_config)"
)


def lasting(names: Iterable[str]) -> list[str]:
    known = {name for listed in shipped.variables().values() for name in listed}
    return sorted(name for name in names if name in known and not LEFT_OUT.fullmatch(name))


def named(action: ControllerAction) -> list[str]:
    """Return the names that the inventory, settings.yml and the command line set."""
    return list(action.task_vars["hostvars"][action.host])


def store(action: ControllerAction, digest: str) -> dict[str, object]:
    """The host is contacted only if its record, which has this `digest`, differs."""
    given = {}
    for name in lasting(named(action)):
        # The variable of a role that does not run may refer to something undefined.
        with contextlib.suppress(AnsibleError):
            given[name] = action.variable(name)
    text = json.dumps(given, default=str)
    if action.check_mode or managed.digest(json.loads(text)) == digest:
        return {}
    done = action.call_module("internal_backup", {"step": "store_settings", "settings": text})
    return {"failed": True, "msg": done.get("msg")} if done.get("failed") else {}
