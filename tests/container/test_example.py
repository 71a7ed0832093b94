"""examples/Dockerfile, on a real engine. A Debian image with a small CUDA toolkit stands in for NVIDIA's."""

import json
import os
import re
import shutil
import subprocess

import pytest
from hosts import chainer, mpi, playbook, sources
from hosts.mpi import PREFIX, PYTHON_RING

IMAGE = "gpunode-test-example"
BASE = """FROM {}
ADD cuda.tar.gz /usr/local
COPY given /srv/given
"""
TWO = ("env", "OMP_NUM_THREADS=1", "mpiexec", "--oversubscribe", "--bind-to", "none", "-n", "2")


def docker(*words):
    done = subprocess.run(["docker", *map(str, words)], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    context, variables = tmp_path_factory.mktemp("base"), chainer.variables()
    shutil.copy(sources.cuda_toolkit(), context)
    mpi.ARTIFACTS.mkdir(exist_ok=True)
    for name in ("gpunode_downloads", "gpunode_controller_cache"):
        shutil.copytree(variables[name], context / "given" / name)
        variables[name] = f"/srv/given/{name}"
    variables["openmpi_cuda_ucx_patches"] = ["/tmp/gpunode/tests/fixtures/ucx-without-debian.patch"]
    (context / "given/variables.json").write_text(json.dumps(variables))
    playbook.download_wheels("3.11", context / "given/wheels")
    base = BASE.format(os.environ.get("GPUNODE_TEST_IMAGE", "debian:12"))
    (context / "Dockerfile").write_text(f"{base}ENV PIP_NO_INDEX=1 PIP_FIND_LINKS=/srv/given/wheels\n")
    docker("build", "--tag", f"{IMAGE}-base", context)
    arguments = (f"BASE={IMAGE}-base", f"PREFIX={PREFIX}", "OPTIONS=-e @/srv/given/variables.json")
    options = [f"--build-arg={argument}" for argument in arguments]
    docker("build", "--file", playbook.ROOT / "examples/Dockerfile", "--tag", IMAGE, *options, playbook.ROOT)
    yield
    docker("rmi", IMAGE, f"{IMAGE}-base")


@pytest.fixture
def run(image):
    return lambda *words: docker("run", "--rm", IMAGE, *words)


def test_two_mpi4py_ranks_run_as_root(run):
    assert sorted(run(*TWO, "/usr/bin/python3", "-c", PYTHON_RING).splitlines()) == ["0 got 41", "1 got 40"]


def test_two_ranks_train_as_root(run):
    said = run(*TWO, "python", f"{PREFIX}/pkg/chainermn/current/examples/train.py", "--iterations=15")
    one, other = map(json.loads, re.findall(r"result (.*)", said))
    assert one["last_loss"] < 0.8 * one["first_loss"]
    assert one["weights"] == other["weights"]


def test_the_image_has_cuda_and_verbs_but_no_systemd_or_kernel_packages(run):
    assert "mpi_built_with_cuda_support:value:true" in run("ompi_info", "--parsable", "--all")
    installed = run("dpkg-query", "--show", "--showformat=${db:Status-Status}=${Package} ").split()
    assert "installed=ibverbs-utils" in installed
    assert not {"installed=systemd", "installed=rdma-core", "installed=dkms"} & set(installed)
