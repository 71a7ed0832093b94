"""The base class of the collection's action plugins."""

from __future__ import annotations

import inspect
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ansible import template
from ansible.errors import AnsibleError
from ansible.plugins.action import ActionBase

from ..module_utils import values
from ..module_utils.errors import Refusal
from ..module_utils.system import files, proxy
from . import by_name, shipped

# From ansible-core 2.19, only text that is marked as a template is rendered.
trusted = getattr(template, "trust_as_template", str)


class ControllerAction(ActionBase):
    _requires_connection = False

    def work(self, options: dict[str, Any]) -> Mapping[str, object]:
        raise NotImplementedError

    @property
    def host(self) -> str:
        return str(self.task_vars["inventory_hostname"])

    @property
    def check_mode(self) -> bool:
        return bool(self._task.check_mode)

    def call(self, name: str, inputs: Mapping[str, object]) -> dict[str, Any]:
        """Call a function of plugin_utils. It gets this action, or its `read_file`, if it has such a parameter."""
        function, offered = by_name.find(name), {"action": self, "read_file": self.read_file}
        taken = {key: offered[key] for key in inspect.signature(function).parameters if key in offered}
        return dict(function(**taken, **inputs))

    def variable(self, name: str, default: object = None) -> Any:
        """The value that "{{ name }}" would have in a task."""
        return self._templar.template(trusted(f"{{{{ {name} }}}}")) if name in self.task_vars else default

    def use_proxy(self) -> None:
        """Give gpunode_proxy to the modules that this action calls. The task's own environment takes precedence."""
        own = self._task.environment or []
        settings = proxy.environment(*map(self.variable, proxy.VARIABLES))
        self._task.environment = [settings, *(own if isinstance(own, list) else [own])]

    def role_variables(self, role: str) -> dict[str, object]:
        """Return the values of the variables in the role's defaults, keyed by their names without the role's prefix."""
        defaults = shipped.defaults(role).items()
        return {name.removeprefix(f"{role}_"): self.variable(name, default) for name, default in defaults}

    def read_file(self, variable: str, name: str, limit: int) -> bytes:
        """Read a file on the controller, finding and decrypting it as ansible.builtin.copy does."""
        try:
            path = self._find_needle("files", name)
        except AnsibleError:
            path = os.path.expanduser(name)
        if not (os.path.isfile(path) and os.access(path, os.R_OK)):
            raise values.refuse(variable, name, "the controller has no such file that you may read. Correct the path.")
        if os.path.getsize(path) > limit:
            raise values.refuse(variable, name, f"the file is larger than {limit >> 20} MiB. Name a smaller one.")
        return Path(self._loader.get_real_file(path)).read_bytes()

    def call_module(self, name: str, arguments: Mapping[str, object]) -> dict[str, Any]:
        try:
            return dict(self._execute_module(f"gpunode.hpc.{name}", dict(arguments), task_vars=self.task_vars))
        finally:
            self._remove_tmp_path(self._connection._shell.tmpdir)

    def call_step(self, module: str, step: str, **options: object) -> dict[str, Any]:
        return self.call_module(module, {"step": step, "options": options})

    def run(self, tmp: None = None, task_vars: Any = None) -> dict[str, Any]:
        result = super().run(tmp, task_vars)
        self.task_vars = task_vars
        try:
            self.use_proxy()
            return {**result, "changed": False, **self.work(dict(self._task.args))}
        except (Refusal, OSError) as error:
            return {**result, "failed": True, "msg": str(error)}
        finally:
            self._loader.cleanup_all_tmp_files()


def output_folder(name: str, value: object, usual: str) -> Path:
    """Return the folder for output. The default is `usual` in the working folder or, if that is read-only, the home."""
    base = Path.cwd() if os.access(".", os.W_OK) else Path.home()
    folder = base / usual if values.unset(value) else Path(values.trimmed(value)).expanduser().absolute()
    existing = Path(files.nearest_existing(str(folder)))
    if not (existing.is_dir() and os.access(existing, os.W_OK)):
        raise values.refuse(
            name, value, f"{existing} on the controller is not a folder that you can write in. Name another."
        )
    return folder
