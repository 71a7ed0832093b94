"""Each task fits the code that it calls, also in the roles that run only in a guest."""

import importlib
import inspect
import re
import typing

import pytest
import yaml
from hosts.playbook import ROOT

from plugins.plugin_utils import by_name

FILES = [
    path
    for pattern in ("roles/*/tasks/*.yml", "playbooks/*.yml", "playbooks/tasks/*.yml")
    for path in sorted(ROOT.glob(pattern))
]
ALL_TEXT = "".join(path.read_text() for path in (*FILES, *ROOT.glob("roles/*/vars/*.yml")))
# The arguments that an action plugin adds to a step's options, and those that it keeps for itself.
ADDED, KEPT = {"internal_lock": {"run"}}, {"internal_hardware_check": {"force", "record"}}


def tasks_in(entries):
    for entry in entries:
        yield entry
        for section in ("tasks", "block", "rescue", "always"):
            yield from tasks_in(entry.get(section, []))


TASKS = [(path, task) for path in FILES for task in tasks_in(yaml.safe_load(path.read_text()))]
CALLS = [
    pytest.param(key.rpartition(".")[2], task[key] or {}, id=f"{path.relative_to(ROOT)}: {task['name']}")
    for path, task in TASKS
    for key in task
    if key.startswith("gpunode.hpc.")
]


def bind(function, given, offered=()):
    """Raise TypeError unless the function takes these arguments. It also gets those of `offered` that it asks for."""
    signature = inspect.signature(function)
    assert not any(each.kind == each.VAR_KEYWORD for each in signature.parameters.values())
    signature.bind(**dict.fromkeys([*given, *(set(offered) & set(signature.parameters))]))


def check_call(name, arguments):
    module = importlib.import_module(f"plugins.modules.{name}")
    options = yaml.safe_load(module.DOCUMENTATION).get("options") or {}
    assert set(arguments) <= {*options, *(("step", "options") if hasattr(module, "STEPS") else ())}
    assert {key for key, option in options.items() if option.get("required")} <= set(arguments)
    if hasattr(module, "STEPS"):
        given = {*arguments.get("options", ()), *ADDED.get(name, ())} - KEPT.get(name, set())
        bind(module.STEPS[arguments["step"]].function, given, [*options, "check_mode"])
    elif name in ("internal_plan", "internal_output"):
        given = [*arguments.get("inputs", ()), *(["variables"] if "role" in arguments else [])]
        bind(by_name.find(arguments.get("planner") or arguments["writer"]), given, ["action", "read_file"])
    elif "planner" in arguments:
        inspect.signature(by_name.find(arguments["planner"])).bind("plan", "built", "result")


@pytest.mark.parametrize(("name", "arguments"), CALLS)
def test_the_step_or_planner_exists_and_takes_these_arguments(name, arguments):
    check_call(name, arguments)


@pytest.mark.parametrize(
    ("name", "arguments", "error"),
    [
        ("internal_slurm", {"step": "undrian", "slurm": {}}, KeyError),
        ("internal_slurm", {"step": "keep", "slurm": {}, "options": {"aplied": {}}}, TypeError),
        ("internal_slurm", {"step": "undo", "slurm": {}, "options": {"divided": []}}, TypeError),
        ("internal_slurm", {"step": "keep", "slrum": {}}, AssertionError),
        ("internal_plan", {"planner": "slurm.hots.plan"}, ModuleNotFoundError),
        ("internal_plan", {"planner": "site.plna"}, AttributeError),
        ("internal_plan", {"planner": "site.container", "inputs": {"askde": []}}, TypeError),
    ],
)
def test_a_mistake_is_found(name, arguments, error):
    with pytest.raises(error):
        check_call(name, arguments)


def test_every_step_is_used():
    actions = "".join(path.read_text() for path in ROOT.glob("plugins/**/*.py") if path.parent.name != "modules")
    for path in ROOT.glob("plugins/modules/internal_*.py"):
        for step in getattr(importlib.import_module(f"plugins.modules.{path.stem}"), "STEPS", ()):
            assert f"step: {step}\n" in ALL_TEXT or f'"{step}"' in actions, step


def test_tasks_read_only_the_fields_that_a_plan_has():
    fields = {}
    for task in (task for _path, task in TASKS if "gpunode.hpc.internal_plan" in task):
        function = by_name.find(task["gpunode.hpc.internal_plan"]["planner"])
        kind = typing.get_type_hints(getattr(function, "func", function)).get("return")
        if typing.is_typeddict(kind):
            fields.setdefault(task["register"], set()).update(kind.__annotations__)
    assert "slurm_single_node_plan" in fields
    for name, known in fields.items():
        assert set(re.findall(rf"(?<!\w){name}\.(\w+)", ALL_TEXT)) <= known, name


def test_included_files_exist():
    for path, task in TASKS:
        for key in task:
            if key.endswith(("include_tasks", "import_tasks")):
                assert (path.parent / task[key]).is_file(), task
            elif key.endswith(("include_role", "import_role")) and "{{" not in str(task[key]):
                role, entry = task[key]["name"].rpartition(".")[2], task[key].get("tasks_from", "main")
                assert (ROOT / f"roles/{role}/tasks/{entry}.yml").is_file(), task
