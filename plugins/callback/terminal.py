# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
name: terminal
type: stdout
short_description: Short output for a person at a terminal
description:
  - Shows the planned changes, each change as it is made, the summaries, and errors as plain text.
  - A run that changes nothing leaves the summaries out. Lines that all hosts have in common are shown once.
  - The task that is running appears in one line, which the next one replaces.
  - C(bin/setup) uses it on a terminal, unless C(-v) is given.
author: gpunode.hpc contributors (@gpunode)
"""

import re
import shutil
import sys
import textwrap
from typing import Any

from ansible import constants
from ansible.plugins.callback import CallbackBase

from ..module_utils.values import first_few, plural
from ..plugin_utils.results import error_text

MESSAGE_ACTIONS = ("debug", "internal_summary")
HOSTS_NAMED = 4
ERASE_LINE = "\r\x1b[K"


def printable(text: object) -> str:
    """Replace control characters, so that a host's output cannot send escape sequences to the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", " ", str(text))


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "stdout"
    CALLBACK_NAME = "gpunode.hpc.terminal"

    def __init__(self) -> None:
        super().__init__()
        self.errors: dict[str, str] = {}
        self.hosts: set[str] = set()
        self.check_mode = False
        # The lists that have not been shown yet, by task and host. Summaries wait here until the run changes something.
        self.lists: dict[Any, dict[str, list[str]]] = {}
        self.has_news = False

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

    def show_list(self, heading: str, lines: list[str]) -> None:
        if lines:
            self.show(f"\n{heading[:1].upper()}{heading[1:]}:", constants.COLOR_HIGHLIGHT)
            self.show("\n".join(lines), indent="  ")

    def show_lists(self) -> None:
        if not (self.has_news or self.check_mode):
            return
        for task, by_host in self.lists.items():
            heading = task[1].removeprefix("Show the ").removeprefix("Show ")
            first, *others = by_host.values()
            common = [line for line in first if all(line in each for each in others)] if others else []
            self.show_list(f"{heading} on {first_few(sorted(by_host), HOSTS_NAMED)}", common)
            for host, lines in by_host.items():
                where = f" on {host}" if len(self.hosts) > 1 else ""
                self.show_list(heading + where, [line for line in lines if line not in common])
        self.lists.clear()

    def v2_playbook_on_play_start(self, play: Any) -> None:
        self.check_mode = play.check_mode
        self.show(play.get_name())

    def v2_playbook_on_no_hosts_matched(self) -> None:
        self.show("No host matches.", constants.COLOR_ERROR)

    def v2_playbook_on_task_start(self, task: Any, is_conditional: bool) -> None:
        self.show_lists()
        self.progress(f"{task.name or task.action} ...")

    def v2_runner_on_start(self, host: Any, task: Any) -> None:
        self.hosts.add(host.get_name())

    def v2_runner_on_ok(self, result: Any) -> None:
        task, outcome = result._task, result._result
        self._handle_warnings(outcome)
        said = outcome.get("msg") if task.action.rpartition(".")[2] in MESSAGE_ACTIONS else None
        if isinstance(said, list):
            self.lists.setdefault((task._uuid, task.name), {})[result._host.get_name()] = list(map(str, said))
            self.has_news |= outcome.get("is_news", True)
        elif said:
            self.show(said, indent="  ")
        elif outcome.get("changed"):
            self.has_news = True
            self.show_lists()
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
        self.has_news |= bool(self.errors)
        self.show_lists()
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
        if self.lists:
            self.show("Add -v to see the summary and its notes.")
