# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The controller's half of the build engine: it sends files, shows progress and collects artifacts."""

from __future__ import annotations

import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, cast

from ansible import constants
from ansible.errors import AnsibleError
from ansible.utils.display import Display

from ..module_utils import values
from ..module_utils.build import settings
from ..module_utils.build.model import Package, Survey
from ..module_utils.errors import Refusal
from ..plugin_utils.controller import ControllerAction
from ..plugin_utils.controller_files import ControllerFiles

PROGRESS_SECONDS = 30


class ActionModule(ControllerAction):
    _requires_connection = True
    _VALID_ARGS = frozenset({"packages"})

    def work(self, options: dict[str, Any]) -> Mapping[str, object]:
        names = (*settings.VARIABLES, "gpunode_downloads", "gpunode_controller_cache")
        self.variables = {name: self.variable(name) for name in names if name in self.task_vars}
        # A task's own variables could not do this, because those of the command line take precedence.
        self.variables.update(self.variable("common_build_overrides", {}))
        if self.variable("common_shares_builds") and values.unset(self.variables.get("gpunode_controller_cache")):
            # Ansible deletes this folder at the end of the run.
            self.variables["gpunode_controller_cache"] = constants.DEFAULT_LOCAL_TMP
        try:
            with tempfile.TemporaryDirectory() as scratch:
                return self.install(options.get("packages"), ControllerFiles(self.find, Path(scratch), self.variables))
        finally:
            self._remove_tmp_path(self._connection._shell.tmpdir)

    def find(self, name: str) -> Path:
        try:
            return Path(self._find_needle("files", name))
        except AnsibleError:
            return Path(name).expanduser()

    def step(self, step: str, **options: object) -> dict[str, Any]:
        arguments = {"step": step, "options": {"variables": self.variables, **options}}
        answer: dict[str, Any] = self._execute_module(
            "gpunode.hpc.internal_build_step", arguments, task_vars=self.task_vars
        )
        if answer.get("failed"):
            raise Refusal("\n".join(filter(None, (answer.get("msg"), answer.get("module_stderr")))))
        return answer

    def send(self, offers: Mapping[str, Path]) -> dict[str, str]:
        if not offers:
            return {}
        folder = self._connection._shell.tmpdir or self._make_tmp_path()
        sent = {key: self._transfer_file(str(path), f"{folder}/{key}") for key, path in offers.items()}
        self._fixup_perms2([folder, *sent.values()], execute=True)
        return sent

    def follow(self, job: str, answer: dict[str, Any]) -> dict[str, Any]:
        while "outcome" not in answer:
            Display().display(f"[{self.task_vars['inventory_hostname']}] {answer['progress']}")
            answer = self.step("watch", job=job, seconds=PROGRESS_SECONDS)
        return answer

    def make(self, packages: Sequence[object], survey: Survey, controller: ControllerFiles) -> dict[str, str]:
        """Start a job and wait for it. Join a running job for the same request; wait out one for another request."""
        uploads = self.send(controller.offers(survey))
        request = {"packages": packages, "commits": survey["commits"], "request": survey["request"], "seconds": 2}
        while True:
            started = self.step("start", uploads=uploads, **request)
            ended, uploads = self.follow(started["job"], started), {}
            if ended["request"] == survey["request"]:
                break
        if "failure" in ended["outcome"]:
            raise Refusal(ended["outcome"]["failure"])
        for note in ended["outcome"]["notes"]:
            Display().warning(note)
        return dict(ended["outcome"]["states"])

    def collect(self, package: Package, target: Path) -> bool:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent) as folder:
            try:
                self._connection.fetch_file(package["artifact"], f"{folder}/artifact")
            except AnsibleError as error:
                Display().warning(f"{package['artifact']} was not copied to gpunode_controller_cache: {error}")
                return False
            Path(folder, "artifact").replace(target)
        return True

    def install(self, given: object, controller: ControllerFiles) -> Mapping[str, object]:
        packages = [controller.resolve(each) for each in values.sequence("packages", given)]
        survey = cast(Survey, self.step("survey", packages=packages))
        changed, found, offered = survey["pending"], survey["packages"], controller.offers(survey)
        compiled = [name for name, each in found.items() if each["state"] == "missing" and not each["cached"]]
        if not self._task.check_mode:
            states = self.make(packages, survey, controller) if changed else {}
            for name, package in found.items():
                package["state"] = states.get(name, "switched" if package["state"] == "missing" else package["state"])
                target = controller.artifact(package)
                if target and (package["state"] == "built" or (package["cached"] and not target.exists())):
                    changed = self.collect(package, target) or changed
        described = {name: {**found[name], "from_source": name in compiled and name not in offered} for name in found}
        return {"changed": changed, "packages": described}
