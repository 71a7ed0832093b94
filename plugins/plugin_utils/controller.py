"""What the actions that work on the controller alone share."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils import values
from ..module_utils.build import machine
from ..module_utils.errors import Refusal


class ControllerAction(ActionBase):
    _requires_connection = False

    def work(self, options: dict[str, Any]) -> dict[str, Any]:
        raise NotImplementedError

    def variable(self, name: str) -> Any:
        return self._templar.template(self.task_vars.get(name))

    def run(self, tmp: None = None, task_vars: Any = None) -> dict[str, Any]:
        result = super().run(tmp, task_vars)
        self.task_vars = task_vars
        try:
            return {**result, "changed": False, **self.work(dict(self._task.args))}
        except (Refusal, OSError) as error:
            return {**result, "failed": True, "msg": str(error)}


def output_folder(name: str, value: object, usual: str) -> Path:
    """Unless one is named: `usual` in the working folder, or in the home folder if that one is not the user's."""
    base = Path.cwd() if os.access(".", os.W_OK) else Path.home()
    folder = base / usual if values.unset(value) else Path(values.trimmed(value)).expanduser().absolute()
    existing = Path(machine.nearest_existing(str(folder)))
    if not (existing.is_dir() and os.access(existing, os.W_OK)):
        raise values.refuse(
            name, value, f"{existing} on the controller is no folder that you can write in. Name another."
        )
    return folder
