"""Each way to install the collection, on each end of ansible-core's range, locally and over SSH, on a fresh host."""

import subprocess
import sys

import pytest
from hosts import Sandbox, collection, standin
from hosts.playbook import ROOT, play

# For each ansible-core: a Debian release with a Python that it supports, and the version of that Python.
SYSTEMS = {"oldest": ("12", "3.11"), "newest": ("13", "3.13")}


@pytest.fixture(params=SYSTEMS)
def core(request):
    return request.param


@pytest.fixture
def host(core):
    with Sandbox.temporary(release=SYSTEMS[core][0]) as sandbox:
        standin.install(sandbox, 2)
        yield sandbox
        assert sandbox.run("srun --gpus=2 printenv CUDA_VISIBLE_DEVICES", user="alice").stdout == "0,1\n"


@pytest.mark.parametrize("origin", ["tarball", "git"])
def test_over_ssh(host, tmp_path, core, origin):
    installed = collection.install(tmp_path, core, origin)
    play(host, playbook="gpunode.hpc.snapshot", **installed).passed()
    play(host, playbook="gpunode.hpc.preview", **installed).passed().said("Gres=gpu:h100:2")
    play(host, playbook="gpunode.hpc.offline", **installed).passed().said("has 0 files")
    play(host, playbook="gpunode.hpc.site", **installed).passed().said("Checked: srun ran job 1")


@pytest.mark.parametrize("origin", ["tarball", "git"])
def test_locally(host, tmp_path, core, origin):
    wanted = [
        "--ignore-requires-python",
        "--only-binary=:all:",
        "--python-version",
        SYSTEMS[core][1],
        "-r",
        ROOT / f"requirements/{core}.txt",
    ]
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", "--target", tmp_path / "site", *wanted], check=True)
    made = collection.tarball(tmp_path) if origin == "tarball" else collection.repository(tmp_path)
    host.put(tmp_path, "/srv/given")
    host.run("chown -R operator1 /srv/given")
    source = ("git+file://" if origin == "git" else "") + f"/srv/given/{made.name}"
    script = (
        "export PYTHONPATH=/srv/given/site LC_ALL=C.UTF-8;"
        f" python3 -m ansible galaxy collection install {source}; python3 -m ansible playbook gpunode.hpc.site"
    )
    assert "Checked: srun ran job 1" in host.run(script, user="operator1").stdout
