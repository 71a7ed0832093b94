"""The rules of docs/architecture.md about which code may use which."""

import graphlib
import re

from imports import PLUGINS, closure, imported_by

from plugins.plugin_utils import command

FILES = sorted(PLUGINS.rglob("*.py"))
HOST_CODE = PLUGINS / "module_utils"
APP = HOST_CODE / "app"
LIBRARY = {HOST_CODE, *(HOST_CODE / name for name in ("system", "hardware", "slurm"))}


def test_no_folders_import_each_other_even_through_others():
    uses = {path.parent: set() for path in FILES}
    for path in FILES:
        uses[path.parent] |= {each.parent for each in imported_by(path)} - {path.parent}
    assert len(list(graphlib.TopologicalSorter(uses).static_order())) == len(uses)


def test_the_library_uses_only_itself():
    used = closure(path for path in FILES if path.parent in LIBRARY)
    assert {path.parent for path in used} == LIBRARY
    assert not [path for path in used if re.search(r"^ *(from|import) ansible", path.read_text(), re.MULTILINE)]


def test_the_application_uses_only_the_library():
    assert {path.parent for path in closure(APP.rglob("*.py")) if APP not in path.parents} <= LIBRARY


def test_the_collection_uses_the_application_through_one_file():
    used = {each for path in FILES if APP not in path.parents for each in imported_by(path) if APP in each.parents}
    assert used == {APP / "interface.py"}


def test_the_command_is_shipped_with_exactly_the_files_that_it_imports():
    shipped = {
        HOST_CODE / name.removeprefix("gpunode/") for name in command.code()["sources"] if name.startswith("gpunode/")
    }
    assert shipped == closure([APP / "main.py", *APP.glob("commands/*.py")])


def test_only_the_client_runs_slurms_commands():
    assert {
        path.name
        for path in FILES
        if re.search(r"(slurm|self)\.execute\(", path.read_text()) and "slurm" in path.read_text()
    } == {"client.py", "install.py"}
