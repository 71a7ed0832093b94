"""site.yml with the feature mpi, as root on a fresh host, from the artifacts that the scenario left."""

import pytest
from hosts import Sandbox, mpi, sources, standin
from hosts.mpi import PREFIX
from hosts.playbook import play

OURS = f"{PREFIX}/pkg/openmpi-cuda/current"
VENV = "/home/alice/venv"


@pytest.fixture(scope="module")
def host():
    with Sandbox.temporary() as sandbox:
        yield sandbox


def site(host, *arguments, **variables):
    given = {**mpi.variables(), "gpunode_prefix": PREFIX, "openmpi_cuda_pythons": [VENV], **variables}
    return play(host, *arguments, gpunode_features=["mpi"], **given)


def test_without_a_toolkit_nothing_is_installed(host):
    host.run("chmod 755 .; mkdir .local", user="operator1")
    host.run(f"python3 -m venv --without-pip {VENV}", user="alice")
    site(host).failed("openmpi_cuda_toolkit is", "no CUDA toolkit")
    assert host.run("dpkg -s munge", check=False).returncode


def test_a_fresh_host_is_previewed_and_then_set_up_without_compiling(host):
    host.run("tar -xzC /usr/local", stdin=sources.cuda_toolkit().read_bytes())
    standin.install(host, 1)
    assert "would be built" in site(host, "--check").passed().words
    words = site(host).passed().words
    assert words.count("installed from the artifact cache") == 3
    assert f"Checked: two ranks of {VENV}/bin/python3 under srun" in words
    assert "Not checked: GPU buffers, because the host has no NVIDIA driver library" in words
    assert host.run(f"find {VENV} ! -user alice").stdout == ""
    assert site(host).passed().changed == 0


def test_verify_runs_the_mpi_check_again(host):
    assert "Checked: two ranks of C under srun" in site(host, playbook="playbooks/verify.yml").passed().words


def test_a_replaced_mpi4py_is_bound_again(host):
    host.run(f"rm {VENV}/lib/*/site-packages/mpi4py-*.dist-info/direct_url.json")
    assert site(host).passed().changed == 1


def test_a_parameter_that_breaks_mpi_fails_every_run_until_it_is_removed(host):
    for _run in range(2):
        site(host, openmpi_cuda_mca={"pml": "nonsense"}).failed("two ranks of C under mpiexec failed")
    assert "built in" not in site(host).passed().words


def test_a_full_node_skips_the_srun_check_without_failing(host):
    host.run("sbatch --exclusive --mem=0 --gpus=1 --wrap 'sleep 600'", user="alice")
    assert "Not checked: srun" in site(host, gpunode_force_proof=True).passed().words
    host.run("scancel -u alice")


def test_a_cuda_aware_mpi_on_the_host_is_used_and_none_is_built(host):
    host.run(f"ln -s {OURS} /usr/local/mpi")
    run = play(
        host,
        playbook="playbooks/mpi.yml",
        gpunode_prefix="~/second",
        gpunode_downloads=mpi.variables()["gpunode_downloads"],
        openmpi_cuda_version=mpi.variables()["openmpi_cuda_version"],
        openmpi_cuda_pythons=["python3"],
    ).passed()
    assert "/usr/local/mpi is CUDA-aware and meets the request, so none is built" in run.words
    assert "Checked: two ranks of /usr/bin/python3 under mpiexec" in run.words
    assert host.run("ls ~operator1/second/pkg").stdout.startswith("mpi4py")
