"""Run a module's function, and turn its result or error into the module's result."""

from __future__ import annotations

import contextlib
import inspect
import os
from typing import Any, Callable, Mapping, NamedTuple

from ansible.module_utils.basic import AnsibleModule

from ..errors import Refusal
from ..system import login_scope
from . import lock


class Step(NamedTuple):
    """An entry in a module's table STEPS. A task's `options` are the function's arguments."""

    function: Callable[..., Mapping[str, Any]]
    in_check_mode: bool = False
    exclusive: bool = False  # it waits for the steps of other runs, and they wait for it


def finish(module: AnsibleModule, work: Callable[[], Mapping[str, Any]]) -> None:
    """Exit the module with the result of `work`. A Refusal or OSError fails the module without a traceback."""
    failure = ""
    login_scope.leave_login()
    # sudo passes on the admin's umask, which could hide the records and the builds from the users.
    os.umask(0o022)
    try:
        result = dict(work())
    except (Refusal, OSError) as error:
        failure = str(error)
    else:
        for warning in result.pop("warnings", []):
            module.warn(warning)
        module.exit_json(**{"changed": False, **result})
    module.fail_json(msg=failure)


def run_step(
    steps: Mapping[str, Step],
    shared: Mapping[str, object] | None = None,
    convert: Callable[..., Mapping[str, object]] = dict,
) -> None:
    """Call the function that the option `step` names.

    `shared` is the argument spec of the module's other options. A function that has a parameter of the same name gets
    their values after `convert`, and one with the parameter `check_mode` gets that too.
    """
    spec = {"step": {"required": True}, "options": {"type": "dict", "default": {}}, **(shared or {})}
    # An address may hold a password, and without no_log the options go to the system log.
    module = AnsibleModule(argument_spec=spec, supports_check_mode=True, no_log=True)
    step = steps[module.params["step"]]
    if module.check_mode and not step.in_check_mode:
        module.exit_json(skipped=True, msg="This step does not run in check mode.")

    def work() -> Mapping[str, Any]:
        with lock.exclusive() if step.exclusive else contextlib.nullcontext():
            offered = {
                **convert(**{name: module.params[name] for name in shared or ()}),
                "check_mode": module.check_mode,
            }
            taken = {name: offered[name] for name in inspect.signature(step.function).parameters if name in offered}
            return step.function(**taken, **module.params["options"])

    finish(module, work)
