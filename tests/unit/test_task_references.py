"""Every planner and step that a task names exists, also in the roles that run only in a guest."""

import importlib
import re

import pytest
import yaml
from hosts.playbook import ROOT

from plugins.action.internal_plan import ActionModule

TASKS = "".join(path.read_text() for folder in ("roles", "playbooks") for path in (ROOT / folder).rglob("*.yml"))
PLANNERS = sorted(set(re.findall(r"^ +planner: ([\w.]+)$", TASKS, re.MULTILINE)))
STEPS = sorted(set(re.findall(r"gpunode\.hpc\.(internal_\w+):\n +step: (\w+)$", TASKS, re.MULTILINE)))


@pytest.mark.parametrize("name", PLANNERS)
def test_the_planner_is_found(name):
    assert callable(ActionModule.__new__(ActionModule).planner(name))


@pytest.mark.parametrize(("module", "step"), STEPS)
def test_the_module_offers_the_step(module, step):
    documentation = importlib.import_module(f"plugins.modules.{module}").DOCUMENTATION
    assert step in yaml.safe_load(documentation)["options"]["step"]["choices"]
