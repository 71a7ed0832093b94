"""Every script of `gpunode examples`, submitted by an ordinary user. PyTorch runs on the CPU here."""

import re
import shutil

import pytest
from hosts import lab
from hosts.base import wait_for
from hosts.playbook import ROOT

# Gloo, unlike NCCL, would use the address of the host's name, which is on loopback.
IN_FOLDER = (
    "cd gpunode-examples; export GLOO_SOCKET_IFNAME=lan OMP_NUM_THREADS=1"
    f" PATH={lab.PYTORCH}/bin:$PATH APPTAINERENV_PREPEND_PATH={lab.PYTORCH}/bin; "
)
EXPECTED = {
    "one-gpu": ("", ["Rank 0 of 1"]),
    "several-gpus": ("", ["Rank 0 of 2", "Rank 1 of 2"]),
    "two-nodes": ("", ["Rank 0 of 2", "Rank 1 of 2"]),
    "array": ("", ["Learning rate: 0.1\n", "Learning rate: 0.01\n", "Learning rate: 0.001\n"]),
    "container": ("x.sif", ["Rank 0 of 1"]),
}
# Forked ranks do not import PyTorch again, so each training takes a fraction of a second. The parent also imports
# torch._dynamo, which is slow to load and which PyTorch would otherwise import in every rank.
SHORT_TRAININGS = """
import multiprocessing, os, sys
import torch._dynamo, train

def run(rank, port):
    os.environ.update(RANK=str(rank), WORLD_SIZE="2", MASTER_ADDR="127.0.0.1", MASTER_PORT=str(port))
    sys.exit(train.main())

for port in range(21000, 21050):
    ranks = [multiprocessing.Process(target=run, args=(rank, port), daemon=True) for rank in range(2)]
    for rank in ranks:
        rank.start()
    for rank in ranks:
        rank.join(60)
        assert rank.exitcode == 0, f"a rank's exit status is {rank.exitcode}"
"""


@pytest.fixture(scope="module")
def nodes(hosts):
    if not shutil.which("micromamba"):
        pytest.skip("installing PyTorch needs micromamba")
    for each in hosts:
        each.put(lab.pytorch(), lab.PYTORCH)
        each.run(f"gpunode examples; {IN_FOLDER} {lab.BUILD_IMAGE}", user="ann")
    return hosts


def output(nodes):
    return "".join(each.run(f"{IN_FOLDER} cat slurm-*.out", user="ann", check=False).stdout for each in nodes)


@pytest.fixture(autouse=True)
def without_old_output(nodes):
    for each in nodes:
        each.run(f"scancel --me; {IN_FOLDER} rm -f slurm-*.out", user="ann")


def test_no_script_is_left_out():
    shipped = ROOT.glob("roles/gpunode_command/files/examples/*.sbatch")
    assert {path.stem for path in shipped} == {*EXPECTED, "preemptible"}


@pytest.mark.parametrize("name", EXPECTED)
def test_the_example_script_trains(nodes, name):
    arguments, phrases = EXPECTED[name]
    submit = f"{IN_FOLDER} {lab.BORROW}; timeout 300 sbatch --wait {name}.sbatch {arguments}"
    ended, shown = nodes[0].run(submit, user="ann", check=False), output(nodes)
    assert ended.returncode == 0, shown + ended.stderr
    assert all(phrase in shown for phrase in phrases), shown
    assert min(map(float, re.findall(r"Finished 300 steps with a loss of (\S+)", shown))) < 0.01


def test_every_rank_exits_when_the_training_ends(nodes):
    """A deadlock in PyTorch's shutdown depends on timing, so one training is not enough to show it."""
    ended = nodes[0].run(f"{IN_FOLDER} python3 - --steps 5", user="ann", stdin=SHORT_TRAININGS.encode())
    assert ended.stdout.count("Finished 5 steps") == 50


def test_a_preempted_job_carries_on_from_its_checkpoint(nodes):
    submit = f"{IN_FOLDER} sbatch --parsable --nodelist=gpu-test preemptible.sbatch --steps 15000"
    job = nodes[0].run(submit, user="ann").stdout.strip()
    wait_for(lambda: "starts at step 0" in output(nodes), 90, "the training to begin")
    nodes[0].run("srun --partition=debug --nodelist=gpu-test --nodes=1 --gpus=2 true", user="ben")
    # Slurm lets a requeued job wait for two minutes. slurmd would refuse it in the second in which it ended.
    hurry = f"sleep 3; scontrol update JobId={job} StartTime=now"
    wait_for(
        lambda: nodes[0].run(hurry, check=False) and output(nodes).count("starts at") == 2, 200, "the second start"
    )
    shown = wait_for(lambda: "Finished 15000 steps" in (text := output(nodes)) and text, 400, "the training to end")
    stopped = re.search(r"Stopped at step (\d+)", shown)[1]
    assert f"starts at step {stopped} " in shown
