import sys

import pytest

from plugins.module_utils.chainer import environment, proof
from plugins.module_utils.errors import Refusal


def fail_to_train(*_arguments):
    raise Refusal("Training failed.")


@pytest.mark.parametrize("had_folder", [False, True])
def test_a_new_environment_that_does_not_train_leaves_the_path_as_it_was(tmp_path, monkeypatch, had_folder):
    path = tmp_path / "environment"
    if had_folder:
        path.mkdir(mode=0o750)
    before = [(each, each.stat().st_mode) for each in tmp_path.rglob("*")]
    monkeypatch.setattr(proof, "prove", fail_to_train)
    wanted = {"path": str(path), "python": sys.executable, "layers": ["top"], "wheel": "top", "conflicts": []}
    with pytest.raises(Refusal, match="Training failed"):
        environment.converge(wanted, {"top": {"path": "/top"}}, {}, prove_only=False, check_mode=False)
    assert [(each, each.stat().st_mode) for each in tmp_path.rglob("*")] == before
