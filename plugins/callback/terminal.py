# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
name: terminal
type: stdout
short_description: Short output for a person at a terminal
description:
  - Shows the planned changes, each change as it is made, the summaries, and errors as plain text.
  - The task that is running appears in one line, which the next one replaces.
  - C(bin/setup) uses it on a terminal, unless C(-v) is given.
author: gpunode.hpc contributors (@gpunode)
"""

import re
import shutil
import sys
import textwrap
from collections.abc import Mapping
from typing import Any

from ansible import constants
from ansible.plugins.callback import CallbackBase

from ..module_utils.values import plural

MESSAGE_ACTIONS = ("debug", "internal_summary")
ERASE_LINE = "\r\x1b[K"


def printable(text: object) -> str:
    """Replace control characters, so that a host's output cannot send escape sequences to the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", " ", str(text))


def error_text(result: Mapping[str, Any]) -> str:
    items: list[object] = [
        error_text(item) for item in result.get("results", []) if isinstance(item, Mapping) and item.get("failed")
    ]
    parts = items or [result.get(key) for key in ("msg", "stderr", "module_stderr", "censored")]
    return "\n".join(dict.fromkeys(str(part).strip() for part in parts if part)) or "The task gave no reason."


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "stdout"
    CALLBACK_NAME = "gpunode.hpc.terminal"

    def __init__(self) -> None:
        super().__init__()
        self.errors: dict[str, str] = {}
        self.hosts: set[str] = set()
        self.check_mode = False

    def progress(self, text: str = "") -> None:
        """Show the progress line, and move the cursor back to its start so that a warning or prompt overwrites it."""
        if sys.stdout.isatty():
            sys.stdout.write(f"{ERASE_LINE}{printable(text)[: shutil.get_terminal_size().columns - 1]}\r")
            sys.stdout.flush()

    def show(self, text: str, color: str | None = None, indent: str = "") -> None:
        self.progress()
        wrapper = textwrap.TextWrapper(
            shutil.get_terminal_size().columns - 1,
            initial_indent=indent,
            subsequent_indent=f"{indent}  ",
            break_long_words=False,
            break_on_hyphens=False,
        )
        self._display.display("\n".join(map(wrapper.fill, printable(text).split("\n"))), color=color)

    def on_host(self, result: Any) -> str:
        return f" on {result._host.get_name()}" if len(self.hosts) > 1 else ""

    def v2_playbook_on_play_start(self, play: Any) -> None:
        self.check_mode = play.check_mode
        self.show(play.get_name())

    def v2_playbook_on_no_hosts_matched(self) -> None:
        self.show("No host matches.", constants.COLOR_ERROR)

    def v2_playbook_on_task_start(self, task: Any, is_conditional: bool) -> None:
        self.progress(f"{task.name or task.action} ...")

    def v2_runner_on_start(self, host: Any, task: Any) -> None:
        self.hosts.add(host.get_name())

    def v2_runner_on_ok(self, result: Any) -> None:
        task, outcome = result._task, result._result
        self._handle_warnings(outcome)
        if task.action.rpartition(".")[2] in MESSAGE_ACTIONS and "msg" in outcome:
            said = outcome["msg"]
            if isinstance(said, list):
                heading = task.name.removeprefix("Show the ").removeprefix("Show ")
                self.show(f"\n{heading[:1].upper()}{heading[1:]}{self.on_host(result)}:", constants.COLOR_HIGHLIGHT)
            self.show("\n".join(map(str, said)) if isinstance(said, list) else said, indent="  ")
        elif outcome.get("changed"):
            what = "Would change" if self.check_mode else "Done"
            self.show(f"{what}{self.on_host(result)}: {task.name}", constants.COLOR_CHANGED)

    def v2_on_file_diff(self, result: Any) -> None:
        for each in result._result.get("results", [result._result]):
            if each.get("changed") and each.get("diff"):
                self.progress()
                self._display.display(self._get_diff(each["diff"]))

    def v2_runner_on_failed(self, result: Any, ignore_errors: bool = False) -> None:
        """A role may rescue a failure, undo its change and fail again, so only the last error is shown."""
        self.errors[result._host.get_name()] = error_text(result._result)

    def v2_runner_on_unreachable(self, result: Any) -> None:
        self.v2_runner_on_failed(result)

    def v2_playbook_on_stats(self, stats: Any) -> None:
        self.show("")
        for host in sorted(stats.processed):
            counts = stats.summarize(host)
            changes = plural(counts["changed"], "change") if counts["changed"] else "no change"
            if counts["failures"] or counts["unreachable"]:
                self.show(
                    f"Error on {host}: {self.errors.get(host, 'Another host has failed.')}", constants.COLOR_ERROR
                )
                self.show("Add -v to see every task.")
            elif self.check_mode:
                self.show(f"{host}: the preview is complete, and nothing was changed.", constants.COLOR_OK)
            else:
                self.show(f"{host}: finished with {changes}.", constants.COLOR_OK)
