"""Keeping or undoing a change, once every host has tried it."""

import pytest

from plugins.plugin_utils.slurm import outcome

FAILURE = {"failed": True, "results": [{"failed": False, "msg": "fine"}, {"failed": True, "msg": "It broke."}]}


def decisions(failing=(), new=(), unchecked=()):
    attempts = {
        name: outcome.describe(name not in new, {"unchecked": name in unchecked}, FAILURE if name in failing else {})
        for name in ("head", "a", "b")
    }
    combined = outcome.combine(attempts, "head")
    return {name: outcome.decide(each, combined, "head") for name, each in attempts.items()}


@pytest.mark.parametrize(
    ("case", "undone", "failed"),
    [
        ({}, [], []),
        ({"failing": ["a"]}, ["head", "a", "b"], ["head", "a", "b"]),
        ({"failing": ["a"], "new": ["a"]}, [], ["a"]),
        ({"failing": ["a"], "new": ["b"]}, ["head", "a"], ["head", "a", "b"]),
        ({"failing": ["head"], "new": ["head", "a", "b"]}, [], ["head", "a", "b"]),
    ],
)
def test_only_a_new_node_fails_alone(case, undone, failed):
    found = decisions(**case)
    assert [name for name in found if found[name]["undo"]] == undone
    assert [name for name in found if found[name]["error"]] == failed


def test_each_host_says_its_own_error_or_where_the_change_failed():
    found = decisions(failing=["b"])
    assert (found["b"]["error"], found["a"]["error"]) == ("It broke.", "The change failed on b.")


def test_all_checkpoints_stay_while_one_host_is_untested():
    assert [each["unchecked"] for each in decisions(unchecked=["a"], new=["b"]).values()] == [True, True, False]


def test_a_node_goes_back_if_the_controller_has_dropped_out():
    found = outcome.decide(outcome.describe(True, {}, {}), {}, "head")
    assert (found["undo"], found["error"]) == (True, "The change failed on head.")
