"""Run a module's function, and turn its result or error into the module's result."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any, Callable, Mapping

from .access import scope
from .errors import Refusal

if TYPE_CHECKING:
    from ansible.module_utils.basic import AnsibleModule

Step = Callable[..., Mapping[str, Any]]


def finish(module: AnsibleModule, work: Callable[[], Mapping[str, Any]]) -> None:
    """Exit the module with the result of `work`. A Refusal or OSError fails the module without a traceback."""
    failure = ""
    scope.leave_login()
    try:
        result = dict(work())
    except (Refusal, OSError) as error:
        failure = str(error)
    else:
        for warning in result.pop("warnings", []):
            module.warn(warning)
        module.exit_json(**{"changed": False, **result})
    module.fail_json(msg=failure)


def run_step(module: AnsibleModule, previewable: Mapping[str, Step], others: Mapping[str, Step]) -> None:
    """Call the function that the option `step` names with the entries of `options`. Check mode skips `others`."""
    step = module.params["step"]
    if module.check_mode and step in others:
        module.exit_json(skipped=True, msg="This step does not run in check mode.")
    finish(module, partial({**previewable, **others}[step], **module.params["options"]))
