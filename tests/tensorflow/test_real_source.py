"""TensorFlow 2.14.1's own tree, on a host with no network: as far as Bazel gets without its downloads."""

import pytest
from hosts import cuda, sources, tensorflow
from hosts.mpi import PREFIX

WRITTEN = f"cat {PREFIX}/var/work/tensorflow-????????/source/.tf_configure.bazelrc"
MISSING = ("Bazel could not download these files", "rules_python-0.23.1.tar.gz", "bazel in gpunode_downloads")


@pytest.fixture(scope="module")
def real(host, build):
    host.put(sources.downloads("tensorflow"), "/srv/given")
    downloads = tensorflow.downloads(clang="16", gcc="11", cudnn="8.9")
    shared = {"gpunode_mirror": "/srv/given", "gpunode_downloads": str(downloads)}
    # The version is wrong on purpose: the role must read it from the source tree.
    given = {"source": sources.source("tensorflow"), "version": "2.20", "compiler": "auto", "tools": {"bazel": "6.5"}}
    return lambda **changes: build(shared=shared, **given | changes)


def test_a_patch_that_does_not_apply_fails_before_bazel_is_installed(real, user, tmp_path):
    (tmp_path / "other.patch").write_text("--- a/WORKSPACE\n+++ b/WORKSPACE\n@@ -1 +1 @@\n-not there\n+new\n")
    real(patches=[str(tmp_path / "other.patch")]).failed("failed at 'patch other.patch'", "Hunk #1 FAILED")
    assert user(f"find {PREFIX} -path '*/pkg/bazel*'") == ""


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"tools": {"bazel": "7.4.1"}}, "TensorFlow 2.14.1 needs bazel >=6.1.0,<=6"),
        ({"compute_capabilities": 12.0}, "needs CUDA >=12.8"),
        ({"min_disk": "900T"}, "tf_source_build_output_dir is"),
        ({"job_memory": "2T"}, "tf_source_build_job_memory is"),
        ({"slurm": True}, "the host has no srun"),
    ],
)
def test_settings_that_would_fail_hours_later_are_refused_before_bazel_is_installed(real, user, changes, message):
    real(**changes).failed(message)
    assert user(f"find {PREFIX} -path '*/pkg/bazel*'") == ""


def test_the_source_is_configured_for_the_cpu(real, user):
    real().failed(*MISSING)
    written = user(WRITTEN)
    assert f"CC={PREFIX}/pkg/clang16/" in written
    assert "--config=cuda" not in written


def test_bazel_rejects_an_unknown_option_before_it_downloads(real):
    assert "could not download" not in real(bazel_options="--no_such_option").failed("Unrecognized option").words


def test_the_source_is_configured_for_cuda(real, host, user):
    host.put(cuda.whole_toolkit(), "/usr/local/cuda")
    real(compute_capabilities="8.6", tools={"bazel": "6.5", "cudnn": {"from": "host"}}).failed("tools.cudnn is")
    real(compute_capabilities="sm_86, 9.0").failed(*MISSING)
    written = user(WRITTEN)
    assert 'TF_CUDA_COMPUTE_CAPABILITIES="8.6,9.0"' in written
    assert f'GCC_HOST_COMPILER_PATH="{PREFIX}/pkg/gcc11/' in written
    assert "Found cuDNN 8 in" in user(f"cat $(ls -t {PREFIX}/var/logs/* | head -n 1)")
