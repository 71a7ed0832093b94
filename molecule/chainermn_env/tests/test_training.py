import json
import re
from pathlib import Path

import pytest
from hosts.mpi import PREFIX

TRAIN = "python $CHAINERMN_EXAMPLES/train.py"


@pytest.fixture(scope="module")
def user(target):
    return lambda script: target.run(
        f". {PREFIX}/env/chainermn.sh; export OMP_NUM_THREADS=1; {script}", user="operator1"
    )


@pytest.mark.parametrize("launcher", ["mpiexec --oversubscribe --bind-to none -n 2", "srun --overcommit -n 2"])
def test_the_loss_falls_and_both_ranks_end_with_equal_weights(user, launcher):
    # An emulated CPU gets through fewer steps.
    emulated = "QEMU" in user("grep -m1 'model name' /proc/cpuinfo").stdout
    steps, share = (15, 0.8) if emulated else (20, 0.5)
    one, other = map(json.loads, re.findall(r"result (.*)", user(f"{launcher} {TRAIN} --iterations {steps}").stdout))
    assert {one["rank"], other["rank"]} == {0, 1}
    assert all(rank["last_loss"] < rank["first_loss"] * share for rank in (one, other))
    assert one["first_loss"] != other["first_loss"]
    assert one["weights"] == other["weights"]
    assert one["library"].startswith(f"{PREFIX}/pkg/openmpi-cuda/")


def test_chainer_imports_without_a_warning_and_pip_knows_the_versions(user):
    assert user("python -W error::UserWarning -c 'import chainer, chainermn, chainer.links.caffe'").stderr == ""
    assert {"chainer==7.8.1", "mpi4py==4.1.2"} <= set(user("pip list --format=freeze").stdout.split())


def test_the_parts_that_old_models_use_work(target):
    tour = (Path(__file__).parents[3] / "tests/fixtures/chainer_tour.py").read_bytes()
    assert "40 of 40" in target.run(f"{PREFIX}/envs/chainermn/bin/python - @numpy", user="operator1", stdin=tour).stdout


def test_root_owns_no_installed_file(user):
    assert user(f"find {PREFIX} ! -user operator1").stdout == ""
