"""Install the code of the command gpunode. Each version has its own folder, so that a change can be undone."""

from __future__ import annotations

import glob
import os
import shutil
from pathlib import Path
from typing import TypedDict

from ..errors import Refusal
from ..slurm.paths import COMMAND, COMMAND_FOLDER
from ..system import files, process


class Code(TypedDict):
    folder: str
    sources: dict[str, str]  # the text of each file, by its path in the folder


def installed() -> list[str]:
    """Return the folders of the versions that are fully installed and whose Python interpreter still exists."""
    return [os.path.dirname(path) for path in glob.glob(f"{COMMAND_FOLDER}/*/python") if os.path.exists(path)]


def install(code: Code) -> dict[str, bool]:
    """Install a version, and remove all others except the one in use.

    The link to Python is created last, because it marks the folder as complete.
    """
    folder, python = code["folder"], process.python_for("nobody") or process.python_for("root")
    if not python:
        raise Refusal("The command gpunode needs Python 3.8 or newer in /usr/bin/python3. Install it.")
    for other in glob.glob(f"{COMMAND_FOLDER}/*"):
        if other == folder or other not in files.read_stripped(COMMAND):
            shutil.rmtree(other)
    for name, text in code["sources"].items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(text, encoding="utf-8")
    process.run([python, "-I", "-m", "compileall", "-q", folder])
    os.symlink(python, f"{folder}/python")
    return {"changed": True}
