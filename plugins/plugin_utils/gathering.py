"""Ask a host for its facts."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Sequence
from typing import Any

from ansible.errors import AnsibleConnectionFailure, AnsibleError

from ..module_utils.errors import Refusal
from ..module_utils.facts.gather import Request
from . import shipped
from .controller import ControllerAction

# The variables that affect which facts are gathered.
VARIABLES = (
    *("slurm_single_node_prefix", "slurm_single_node_config_dir", "slurm_single_node_manage_munge"),
    *("slurm_single_node_gpu_timeout", "slurm_single_node_gpu_count", "munge_prefix", "munge_socket"),
    *("nvidia_driver_install", "gpunode_hardware", "gpunode_prefix", "gpu_access_exempt_users"),
)


def no_root(host: str, cause: str) -> str:
    fix = "Run it as root, or as a user with sudo; add --ask-become-pass if sudo wants a password."
    if re.search("escalation prompt|sudo: authenticate", cause):
        fix += " With sudo-rs, as on Ubuntu 26.04, use ansible-core 2.21 or add -e ansible_become_exe=sudo.ws."
    if "Permission denied" in cause:
        fix += (
            " If root may not read your home folder, as on NFS, add -e ansible_remote_tmp=/var/tmp "
            "-e ansible_python_interpreter=/usr/bin/python3."
        )
    return f"This needs root and Python 3.8 or newer on {host}. {fix} The cause: {cause}"


def variables(action: ControllerAction, with_ofed: bool = False) -> dict[str, object]:
    defaults = {**shipped.defaults("slurm_single_node"), **shipped.defaults("ofed")}
    names = [*VARIABLES, *(shipped.defaults("ofed") if with_ofed else ())]
    return {name: action.variable(name, defaults.get(name)) for name in names}


def gather(
    action: ControllerAction,
    call: Callable[[Request], dict[str, Any]],
    parts: Sequence[str],
    offers: bool = False,
    in_cluster: bool = False,
    history: int = 1,
    slurm_build: str = "",
) -> dict[str, Any]:
    entries = shipped.table("ofed", "systems").values()
    request = Request(
        parts=list(parts),
        variables=variables(action, with_ofed=bool({"hardware", "ofed"} & set(parts))),
        offers=offers,
        asked_at=time.time() if in_cluster else 0,
        history=history,
        slurm_build=slurm_build,
        slurm_systems=shipped.table("slurm_single_node", "systems"),
        munge_packages=shipped.table("munge", "packages"),
        ofed_packages=[name for entry in entries for key in entry if key != "doca" for name in entry[key]],
    )
    # This is the first task that needs root, and the errors of sudo do not say what to do.
    try:
        result = call(request)
    except AnsibleError as error:
        if isinstance(error, AnsibleConnectionFailure) and "escalation" not in str(error):
            raise
        result = {"failed": True, "module_stderr": str(error)}
    if result.get("failed") and "module_stderr" in result:
        cause = str(result["module_stderr"] or result.get("module_stdout") or result.get("msg"))
        raise Refusal(no_root(action.host, cause))
    return result
