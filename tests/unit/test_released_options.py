"""Ansible refuses a role parameter that the entry point's specs lack, so a released one must stay there."""

from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[2]
RELEASED = yaml.safe_load((ROOT / "tests/fixtures/released-options.yml").read_text())


@pytest.mark.parametrize("role", RELEASED)
def test_a_role_takes_what_it_took(role):
    entries = yaml.safe_load((ROOT / "roles" / role / "meta/argument_specs.yml").read_text())["argument_specs"]
    for alike, names in RELEASED[role].items():
        for entry in alike.split():
            assert set(names.split()) - set(entries[entry]["options"]) == set(), entry
