"""Whole builds of tests/fixtures/workspace, with real Bazel."""

import pytest
from hosts import Sandbox, tensorflow
from hosts.mpi import PREFIX
from hosts.playbook import play

IMPORT = "python3 -c 'import tensorflow; print(tensorflow.__file__)'"
PACKER = "tensorflow/tools/pip_package/build_pip_package.sh"


def test_a_missing_download_is_named_and_a_distdir_supplies_it(host, build, user):
    host.put(tensorflow.downloads(), "/srv/given")
    offline = {"gpunode_mirror": "/srv/given", "gpunode_downloads": ""}
    build(shared=offline).failed("Bazel could not download these files: file:/nowhere/cjson_1.7.15.orig.tar.gz")
    build(shared=offline, distdir="/srv/given/bazel", disk_cache="~/disk").passed().said("Checked: TensorFlow")
    assert user("ls disk/ac")


def test_changing_the_cache_or_the_job_count_does_not_rebuild(build):
    assert build(shared={"gpunode_build_jobs": 1}, remote_cache="grpc://localhost:1").passed().changed == 0


def test_a_second_host_installs_the_kept_wheel(build):
    with Sandbox.temporary() as second:
        tensorflow.prepare(second)
        build(on=second, min_disk="900T").passed().said("2.14.99: installed from the artifact cache", "Checked: Tensor")
        assert second.run("test -e /tmp/steps", check=False).returncode


@pytest.mark.parametrize(("how", "folder"), [("user", "/home/operator1/.local/lib/"), ("target", f"{PREFIX}/lib/")])
def test_the_wheel_installs_without_a_virtual_environment(build, user, how, folder):
    assert "built in" not in build(install=how).passed().words
    assert user(f". {PREFIX}/env/tensorflow.sh; {IMPORT}").startswith(folder)
    assert build(install=how).passed().changed == 0


@pytest.mark.parametrize(("compiler", "version"), [("gcc", "11"), ("clang", "16")])
def test_bazel_uses_the_toolchains_compiler(build, user, compiler, version):
    shared = {"gpunode_downloads": str(tensorflow.downloads(clang="16", gcc="11", cudnn="8.9"))}
    build(shared=shared, compiler=compiler, tools={compiler: version}).passed().said("Checked: TensorFlow")
    library = f"{PREFIX}/envs/tensorflow/lib/*/site-packages/tensorflow/libproduct.so"
    assert {"gcc": ") 11.4.0", "clang": "clang version 16"}[compiler] in user(f"readelf -p .comment {library}")
    assert "libstdc++" not in user(f"ldd {library}")


def test_the_build_runs_in_a_slurm_job(host, build, user):
    play(host).passed()
    build(slurm="--partition=none", cpu_flags="-O1").failed("tf_source_build_slurm is", "nvalid partition")
    build(slurm="--time=10", cpu_flags="-O1", shared={"gpunode_build_jobs": 1}).passed().said("Checked: TensorFlow")
    assert user("squeue --noheader --states=CD --format=%j").count("build-tensorflow") == 1


def test_site_and_verify_take_tensorflow_as_a_feature(host):
    variables = tensorflow.variables() | {"gpunode_features": "tensorflow", "gpunode_controller_cache": ""}
    play(host, playbook="playbooks/verify.yml", **variables).failed("Run playbooks/tensorflow.yml")
    play(host, **variables).passed().said("built in /opt/gpunode/pkg/tensorflow/")
    play(host, playbook="playbooks/verify.yml", **variables).passed().said("Checked: TensorFlow")


def packing(folder, script):
    """A patch that makes the workspace's packaging script run `script` instead, to produce another wheel."""
    (folder / "other.patch").write_text(f"--- a/{PACKER}\n+++ b/{PACKER}\n@@ -2 +2 @@\n-set -eu\n+{script}; exit\n")
    return [str(folder / "other.patch")]


def test_the_check_passes_on_a_published_wheel_and_fails_on_a_broken_one(host, build, user, tmp_path):
    host.put(tensorflow.published_wheels(), "/srv/wheelhouse")
    copy = 'mkdir "$1"; cd "$1"; cp /srv/wheelhouse/tensorflow_cpu-* .'
    build(patches=packing(tmp_path, copy)).passed().said(
        "Checked: TensorFlow 2.14.1 computed a matrix product and a conv"
    )
    damage = "python -m wheel unpack *.whl; truncate -s 4096 */tensorflow/*.so.2; rm *.whl; python -m wheel pack */"
    build(patches=packing(tmp_path, f"{copy}; {damage}")).failed("does not work", "is as it was before this run")
    assert "2.14.1" in user(f"{PREFIX}/envs/tensorflow/bin/python -c 'import tensorflow as tf; print(tf.__version__)'")
