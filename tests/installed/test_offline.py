"""offline.yml fills a folder, from which a host without a network then installs."""

import json
import shutil

import pytest
from hosts import Sandbox, sources, tensorflow
from hosts.playbook import play
from hosts.report import assert_only_failure, verify

from plugins.plugin_utils.offline import bazel


@pytest.fixture
def host():
    with Sandbox.temporary() as sandbox:
        yield sandbox


def test_chainermn_on_the_distributions_mpi(host, tmp_path):
    host.run("apt-get update; apt-get install -y --no-install-recommends openmpi-bin libopenmpi-dev")
    variables = {"gpunode_downloads": str(tmp_path), "gpunode_features": "chainermn", "openmpi_cuda_version": "4.1"}
    play(host, playbook="playbooks/offline.yml", **variables).passed()
    assert play(host, playbook="playbooks/offline.yml", **variables).passed().said("0 of them new").changed == 0
    play(host, **variables).passed().said("Checked: two ranks under mpiexec trained")
    found = verify(host).passed().findings
    assert [found[check]["status"] for check in ("mpi.exchange", "mpi.mpi4py", "chainermn.training")] == ["passed"] * 3
    assert verify(host, **variables).passed().findings["chainermn.training"]["status"] == "passed"
    verify(host, **variables | {"gpunode_features": "mpi", "openmpi_cuda_toolkit": "none"}).passed().said(
        "Checked: two ranks of C under srun"
    )
    assert_only_failure(
        verify(host, **variables, chainermn_env_name="absent"),
        "chainermn.training",
        "is not the environment",
        "chainermn.yml",
    )


def test_tensorflow_with_its_tools_archives_and_wheels(host, tmp_path):
    """Only a mirror has the workspace's archive. The folder is moved, and a run without hosts fetches the archive."""
    tensorflow.prepare(host)
    first, carried = tmp_path / "first", tmp_path / "carried"
    variables = tensorflow.variables(version="2.14", tools={"bazel": "6.5"}, wheelhouse="") | {
        "gpunode_controller_cache": ""
    }
    gather = {"playbook": "playbooks/offline.yml", **variables}
    play(host, **gather | {"gpunode_downloads": str(first)}, gpunode_playbooks="tensorflow").passed().said(
        "Bazel may need bazel/cjson_1.7.15.orig.tar.gz"
    )
    shutil.move(first, carried)
    gather["gpunode_downloads"] = variables["gpunode_downloads"] = str(carried)
    play(host, **gather, gpunode_playbooks="none", gpunode_mirror=str(sources.tarball("cjson").parent)).passed()
    assert any(
        name.startswith("wheels/numpy-1.")
        for name in json.loads((carried / "gpunode-wanted.json").read_text())["files"]
    )
    play(host, playbook="playbooks/tensorflow.yml", **variables).passed().said("Checked: TensorFlow")
    assert play(host, playbook="playbooks/tensorflow.yml", **variables).passed().changed == 0
    assert host.run("ls ~operator1/.local/gpunode/var/cache/wheels/numpy-*").stdout
    found = verify(host, gpunode_prefix="/home/operator1/.local/gpunode").passed().findings
    assert [found[check]["status"] for check in ("tensorflow.product", "toolchain.tools")] == ["passed"] * 2


def test_bazel_archives_are_found_in_the_real_tensorflow_source():
    urls = [each["url"] for each in bazel.archives(sources.tarball("tensorflow"))]
    assert all(any(name in url for url in urls) for name in ("llvm-project", "abseil-cpp", "eigen", "protobuf", "grpc"))
