"""Install the code of the command gpunode.

Each version has a folder of its own, and the launcher names one of them. Replacing the launcher switches to a new
version in one step, and a process that has already started keeps its own.
"""

from __future__ import annotations

import glob
import os
import shutil
from functools import partial
from pathlib import Path
from typing import TypedDict

from ..errors import Refusal
from ..slurm.paths import COMMAND
from ..system import files, process, records, removal
from ..system.model import FileState

FOLDER = "/usr/local/lib/gpunode"
# On Enterprise Linux and Debian sid, sudo does not search the folder of the launcher.
LINK_FOR_SUDO = "/usr/bin/gpunode"
LOGIN_HINT, COMPLETION = "/etc/profile.d/gpunode.sh", "/etc/bash_completion.d/gpunode"
FILES = (COMMAND, COMPLETION, LOGIN_HINT)


class CommandFacts(TypedDict):
    files: dict[str, FileState]
    folders: dict[str, str]  # only those that every user may enter
    versions: list[str]  # the folders that are complete, and whose Python still exists


class Code(TypedDict):
    folder: str
    sources: dict[str, str]  # the text of each file, by its path in the folder


def gather() -> CommandFacts:
    folders = files.observe_folders([*map(os.path.dirname, FILES), records.FOLDER])
    return CommandFacts(
        files=files.observe_files(FILES),
        folders={path: owner for path, owner in folders.items() if os.stat(path).st_mode & 0o001},
        versions=[os.path.dirname(path) for path in glob.glob(f"{FOLDER}/*/python") if os.path.exists(path)],
    )


def install(code: Code) -> dict[str, bool]:
    """Install and try a version, and remove the versions that neither the launcher nor a process uses.

    The link to Python is created last, because it marks the folder as complete.
    """
    folder, python = code["folder"], process.python_for("nobody") or process.python_for("root")
    if not python:
        raise Refusal("The command gpunode needs Python 3.8 or newer in /usr/bin/python3. Install it.")
    in_use = "\n".join(map(files.read_stripped, [COMMAND, *glob.glob("/proc/[0-9]*/cmdline")]))
    for other in glob.glob(f"{FOLDER}/*"):
        if other == folder or other not in in_use:
            shutil.rmtree(other)
    for name, text in code["sources"].items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(text, encoding="utf-8")
    process.run([python, "-I", "-m", "compileall", "-q", folder])
    # The help imports every subcommand.
    tried = process.run([python, "-I", "-S", folder, "--help"])
    if not tried.ok:
        raise Refusal(f"The new command gpunode does not start with {python}, so it was not installed:\n{tried.text}")
    if not os.path.lexists(LINK_FOR_SUDO):
        os.symlink(COMMAND, LINK_FOR_SUDO)
    os.symlink(python, f"{folder}/python")
    return {"changed": True}


def uninstall(check_mode: bool) -> dict[str, object]:
    actions = list(removal.file_actions(FILES, {}))
    if os.path.islink(LINK_FOR_SUDO) and os.readlink(LINK_FOR_SUDO) == COMMAND:
        actions.append(removal.Action(f"Remove {LINK_FOR_SUDO}", partial(os.unlink, LINK_FOR_SUDO)))
    if os.path.exists(FOLDER):
        actions.append(removal.Action(f"Remove {FOLDER}", partial(removal.delete, FOLDER)))
    for action in () if check_mode else actions:
        action.do()
    return {"changed": bool(actions), "changes": [action.text for action in actions]}
