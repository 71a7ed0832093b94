"""site.yml with the feature chainermn, as root, for an environment that alice has had for years."""

import pytest
from hosts import Sandbox, chainer, mpi, sources, standin
from hosts.playbook import play

VENV = "/home/alice/venv"
SITE = f"{VENV}/lib/python3.11/site-packages"
ACTIVATE = f". {mpi.PREFIX}/env/chainermn.sh; export OMP_NUM_THREADS=1; "
OLD = " ".join(f"{name}.dist-info/METADATA" for name in ("chainermn-1.3.1", "cupy-7.8.0", "cupy_cuda110-7.8.0"))
# Writes one data set in MNIST's own format, and noise.npz, from which nothing can be learnt.
DATA = """
import gzip, sys, numpy
sys.path.insert(0, sys.argv[1])
import mlp
images, labels = mlp.made_up()
with gzip.open("train-images-idx3-ubyte.gz", "wb") as packed:
    packed.write(bytes([0, 0, 8, 3] + [0] * 12) + (images * 255).astype("u1").tobytes())
open("TRAIN-LABELS.idx1-ubyte", "wb").write(bytes([0, 0, 8, 1] + [0] * 4) + labels.astype("u1").tobytes())
numpy.savez("noise.npz", x=images * 0, y=labels)
"""


@pytest.fixture(scope="module")
def host():
    with Sandbox.temporary() as sandbox:
        sandbox.run("chmod 755 .; mkdir .local", user="operator1")
        sandbox.run("tar -xzC /usr/local", stdin=sources.cuda_toolkit().read_bytes())
        standin.install(sandbox, 2)
        files = f"for file in {OLD} chainermn/__init__.py hers/__init__.py; do install -D -m 644 /dev/null $file; done"
        sandbox.run(f"python3 -m venv --without-pip {VENV}; cd {SITE}; {files}", user="alice")
        yield sandbox


def site(host, *arguments, **variables):
    given = {"gpunode_prefix": mpi.PREFIX, "chainermn_env_path": VENV, "chainermn_env_profile": "cpu"}
    return play(host, *arguments, gpunode_features="mpi,chainermn", **chainer.variables() | given | variables)


def trains(host):
    return "result" in host.run(f"{ACTIVATE} python $CHAINERMN_EXAMPLES/train.py --iterations 2", user="alice").stdout


def test_what_cannot_work_is_refused_before_slurm_is_installed(host):
    site(host, chainermn_env_profile="auto").failed("lacks libnvrtc", "chainermn_env_profile=cpu")
    site(host).failed("cupy-7.8.0.dist-info and cupy_cuda110-7.8.0.dist-info")
    site(host, chainermn_env_path="/home/alice").failed("neither a virtual environment nor empty")
    assert host.run("dpkg -s munge", check=False).returncode


def test_the_old_chainermn_is_set_aside_and_the_users_packages_stay(host):
    host.run(f"rm -r {SITE}/cupy*")
    site(host, "--check").passed().said("Set aside chainermn, chainermn-1.3.1.dist-info")
    site(host).passed().said("Checked: two ranks under srun trained", f"are now in {VENV}/gpunode-replaced/")
    host.run(
        f"{ACTIVATE} python -c 'import hers'; test -e {VENV}/gpunode-replaced/*/chainermn/__init__.py", user="alice"
    )
    assert host.run(f"find {VENV} ! -user alice").stdout == ""
    assert site(host).passed().changed == 0


def test_the_batch_example_runs_one_rank_for_each_gpu(host):
    host.run(f"{ACTIVATE} sbatch --wait --output=log $CHAINERMN_EXAMPLES/train.sbatch --iterations 5", user="alice")
    assert host.run("cat log", user="alice").stdout.count('"size": 2') == 2


def test_a_given_data_set_is_used(host):
    host.run(f"{ACTIVATE} python - $CHAINERMN_EXAMPLES", user="alice", stdin=DATA.encode())
    site(host, chainermn_env_data="/home/alice", playbook="playbooks/verify.yml").passed().said(
        "Checked: two ranks under mpiexec trained"
    )


def test_a_failed_build_leaves_the_previous_environment_working(host):
    site(host, chainermn_env_chainerx=True).failed("could not be fetched")
    assert trains(host)


def test_a_failed_training_check_restores_the_previous_environment(host):
    host.run(f"mkdir {SITE}/onnx_chainer", user="alice")
    state = f"ls {SITE} {VENV}/gpunode-replaced; cat {SITE}/*.pth"
    before = host.run(state).stdout
    site(host, chainermn_env_name="next", chainermn_env_data="/home/alice/noise.npz").failed(
        "its loss went from", "as it was before"
    )
    assert host.run(state).stdout == before
    assert trains(host)


def test_chainermn_shares_an_environment_with_the_mpi_role(host):
    site(host, openmpi_cuda_pythons=[VENV]).passed()
    assert site(host, openmpi_cuda_pythons=[VENV]).passed().changed == 0
