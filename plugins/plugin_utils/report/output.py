"""Write the report of all hosts to a folder on the controller, and print it as a table."""

from __future__ import annotations

import json
import time
from collections.abc import Mapping
from typing import Any

from ansible.utils.display import Display

from ...module_utils.system import files
from ..controller import output_folder
from . import document, page, terminal


def write(given_folder: object, outcomes: Mapping[str, Mapping[str, Any]] | None = None) -> dict[str, Any]:
    """Without `outcomes`, only the folder is checked."""
    folder = output_folder("host_report_dir", given_folder, "gpunode-report")
    if not outcomes:
        return {}
    report = document.assemble(outcomes, time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()))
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
