# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Write the report of all hosts to a folder on the controller, and print it as a table."""

from __future__ import annotations

import json
import time
from typing import Any

from ansible.utils.display import Display

from ..module_utils.system import files
from ..plugin_utils.controller import ControllerAction, output_folder
from ..plugin_utils.report import document, page, terminal


class ActionModule(ControllerAction):
    _VALID_ARGS = frozenset({"outcomes", "folder"})

    def work(self, options: dict[str, Any]) -> dict[str, Any]:
        folder = output_folder("host_report_dir", options.get("folder"), "gpunode-report")
        if not options.get("outcomes"):
            return {}
        report = document.assemble(options["outcomes"], time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()))
        written = {"report.json": json.dumps(report, indent=2) + "\n", "report.html": page.render(report)}
        Display().display("\n".join(terminal.lines(report)))
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in written.items():
            files.write(str(folder / name), text.encode(errors="replace"), 0o644)
        Display().display(f"The whole report: {folder}/report.html and report.json")
        failures = {
            host["name"]: [each["check"] for each in host["findings"] if each["status"] == "failed"]
            for host in report["hosts"]
        }
        return {"failures": failures, "folder": str(folder)}
