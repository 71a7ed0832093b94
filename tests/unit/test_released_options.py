"""Ansible refuses a role parameter that the entry point's specs lack, so a released one must stay there."""

from pathlib import Path

import pytest
import yaml
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

ROOT = Path(__file__).parents[2]
RELEASED = yaml.safe_load((ROOT / "tests/fixtures/released-options.yml").read_text())


@pytest.mark.parametrize("role", RELEASED)
def test_a_role_takes_what_it_took(role):
    entries = yaml.safe_load((ROOT / "roles" / role / "meta/argument_specs.yml").read_text())["argument_specs"]
    for alike, names in RELEASED[role].items():
        for entry in alike.split():
            assert set(names.split()) - set(entries[entry]["options"]) == set(), entry


@pytest.mark.parametrize("role", RELEASED)
@pytest.mark.parametrize("value", [None, "", "one,two", 2, True])
def test_a_typed_option_takes_every_released_spelling(role, value):
    """The planners judge the value, and their errors name the fix. That of the memory policy never took null."""
    options = yaml.safe_load((ROOT / "roles" / role / "meta/argument_specs.yml").read_text())["argument_specs"]
    strict = ("slurm_single_node_manage_munge", "slurm_single_node_memory_policy")
    specs = {name: spec for name, spec in options["main"]["options"].items() if name not in strict}
    specs = {name: spec for name, spec in specs.items() if value is not True or spec["type"] != "list"}
    assert ArgumentSpecValidator(specs).validate(dict.fromkeys(specs, value)).error_messages == []
