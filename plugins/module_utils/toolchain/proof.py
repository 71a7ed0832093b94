"""Check a toolchain: each tool, including those of the host, performs a small real task."""

from __future__ import annotations

import os
import socket
import tempfile
from typing import cast

from ..build import archives, recipe
from ..build.model import Packages, Proof
from ..checks import CheckResult, passed
from ..errors import Refusal
from ..system import check_records, managed
from . import checks
from .model import Tool, ToolchainPlan


def located(tool: Tool, built: Packages) -> Tool:
    paths = {name: package["path"] for name, package in built.items()}
    filled = {
        key: recipe.expand(value, paths) if isinstance(value, str) and paths else value for key, value in tool.items()
    }
    return cast(Tool, filled)


def try_all(tools: list[Tool], scratch: str) -> list[CheckResult]:
    results = []
    for tool in tools:
        # Not in /tmp, which may be mounted noexec.
        folder = tempfile.mkdtemp(prefix="check-", dir=scratch)
        done = checks.run(tool, folder)
        archives.remove(folder)
        title, work = f"{tool['name']} {tool['version']}", checks.CHECKS[tool["name"]][0]
        if not done.ok:
            fix = "Delete that folder and run again" if tool["package"] else f"Set from: binary for {tool['name']}"
            raise Refusal(f"{title} in {tool['home']} fails the check '{work}'. {fix}.\n{done.text}")
        results.append(passed(f"{title} {work}"))
    return results


def prove(planned: ToolchainPlan, built: Packages, force: bool) -> Proof:
    tools = [located(tool, built) for tool in planned["tools"].values()]
    name, folder = f"proof-{planned['name']}-tools-{socket.gethostname()}", f"{planned['prefix']}/var"
    os.makedirs(folder, exist_ok=True)
    return {
        "checks": check_records.run_once(name, managed.digest(tools), force, lambda: try_all(tools, folder), folder)
    }
