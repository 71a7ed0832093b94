"""Collect the command gpunode: the part of module_utils that its entry point imports, its guide and its examples."""

from __future__ import annotations

import functools
import re
from pathlib import Path

from ..module_utils.command.install import Code
from ..module_utils.slurm.paths import COMMAND_FOLDER
from ..module_utils.system import managed

ROOT = Path(__file__).resolve().parents[1] / "module_utils"
DATA = ROOT.parents[1] / "roles/slurm_single_node/files"
JUPYTER_SETTINGS = 'import os\n\nc.IdentityProvider.token = os.environ["JUPYTER_TOKEN"]\n'
IMPORT = re.compile(r"^ *from (\.+)([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
MAIN = "import sys\n\nfrom gpunode.app.main import main\n\nsys.exit(main(sys.argv[1:]))\n"


def imported(path: Path, text: str) -> list[Path]:
    found = []
    for dots, module, names in IMPORT.findall(text):
        base = path.parents[len(dots) - 1].joinpath(*module.split("."))
        found += (
            [base / f"{name}.py" for name in re.findall(r"\w+", names)] if base.is_dir() else [base.with_suffix(".py")]
        )
    return [each for each in found if each.exists()]


@functools.lru_cache(maxsize=None)
def code() -> Code:
    texts: dict[Path, str] = {}
    waiting = [ROOT / "app/main.py"]
    while waiting:
        path = waiting.pop()
        if path not in texts:
            texts[path] = path.read_text(encoding="utf-8")
            waiting += imported(path, texts[path])
    sources = {"__main__.py": MAIN, **{f"gpunode/{path.relative_to(ROOT)}": text for path, text in texts.items()}}
    for path in (DATA / "guide.txt", *sorted(DATA.glob("examples/*.*"))):
        sources[str(path.relative_to(DATA))] = path.read_text(encoding="utf-8")
    sources["jupyter/jupyter_server_config.py"] = JUPYTER_SETTINGS
    return Code(folder=f"{COMMAND_FOLDER}/{managed.digest(sources)[:12]}", sources=sources)
