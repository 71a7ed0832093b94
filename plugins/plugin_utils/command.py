"""Plan the role gpunode_command: the version of the command, the launcher that names it, and the shells' files."""

from __future__ import annotations

from ..module_utils.command.install import COMPLETION, FOLDER, LOGIN_HINT, Code, CommandFacts
from ..module_utils.slurm.paths import COMMAND
from ..module_utils.system import managed, records
from ..module_utils.system.model import Folder, SystemChanges
from . import shipped, templates

ROLE = "gpunode_command"
SOURCE, DATA = shipped.ROLES.parent / "plugins/module_utils", shipped.ROLES / ROLE / "files"


class CommandPlan(SystemChanges):
    changes: list[str]
    code: Code | None  # None if this version is already installed


def code() -> Code:
    """Collect the files that the role's vars/main.yml lists. The version's name is their hash."""
    sources = {}
    for root, target, table in ((SOURCE, "gpunode/", "code"), (DATA, "", "data")):
        paths = (path for pattern in shipped.table(ROLE, table) for path in root.glob(pattern))
        sources.update({f"{target}{path.relative_to(root)}": path.read_text(encoding="utf-8") for path in paths})
    return Code(folder=f"{FOLDER}/{managed.digest(sources)[:12]}", sources=sources)


def plan(host: CommandFacts) -> CommandPlan:
    wanted = code()
    texts = {
        COMMAND: templates.render(ROLE, "gpunode", folder=wanted["folder"]),
        COMPLETION: templates.render(ROLE, "completion.bash", command=COMMAND),
        LOGIN_HINT: templates.render(ROLE, "login-hint.sh", completion=COMPLETION),
    }
    pending = managed.plan_files(texts, host["files"], host["folders"])
    # Every user's gpunode reads the records.
    if records.FOLDER not in host["folders"]:
        pending["folders"].append(Folder(path=records.FOLDER, owner="root", mode="0755"))
    is_new = wanted["folder"] not in host["versions"]
    changes = [f"Install the code of the command gpunode in {wanted['folder']}"] * is_new + managed.announce(pending)
    return {**pending, "changes": changes, "code": wanted if is_new else None}
