"""Jobs that fit a server together start at once. GPUNODE_TEST_MIXES sets the number of random mixes."""

import os
import random
import re

import pytest
from hosts import Sandbox, mixes
from hosts.playbook import play
from hosts.servers import DGX, FOUR_GPUS, WORKSTATION

SEEDS = range(int(os.environ.get("GPUNODE_TEST_MIXES", "25")))
# Each of these left a GPU idle, or was refused, under DefMemPerGPU and DefCpuPerGPU.
KNOWN = [
    ["--gpus=1"] * 4,
    ["--gpus=1 --hint=nomultithread"] * 4,
    ["--gpus=4 --hint=nomultithread"],
    ["--ntasks=1 --gres=gpu:2 --mem-per-cpu=10G"],
    ["--gpus=1 -n 32"],
    ["--gpus=1 --mem=200G", "--gpus=1 --mem=10G"],
    ["--mem=1G", "--mem=1G", "--gpus=4 --mem=100G -c 8"],
    ["", *["--gpus=1"] * 4],
]


@pytest.fixture(scope="module")
def host():
    with Sandbox.temporary() as sandbox:
        yield sandbox


@pytest.fixture(scope="module", params=[WORKSTATION, FOUR_GPUS, DGX], ids=lambda server: f"{server.gpus}-gpus")
def server(host, request):
    request.param.lay_over(host)
    play(host, "--tags=slurm", slurm_single_node_config=request.param.config).passed()
    return request.param


def not_started(host, tried, command):
    outcomes = zip(tried, mixes.try_each(host, tried, command), strict=True)
    return [(options, outcome) for options, outcome in outcomes if outcome.started() != len(options)]


def test_mixes_that_fail_under_slurms_own_defaults_start_at_once(host, server):
    tried = KNOWN if server is FOUR_GPUS else [["", *["--gpus=1"] * server.gpus]]
    assert not_started(host, tried, "sbatch") == []


def test_random_mixes_start_at_once(host, server):
    tried = [[request.options for request in mixes.mix(random.Random(seed), server)] for seed in SEEDS]
    assert not_started(host, tried, "salloc") == []


def test_a_job_that_names_only_gpus_gets_most_of_their_even_shares(host, server):
    counts = [count for count in (1, 2, 3, 4, 8) if count <= server.gpus]
    for count, outcome in zip(counts, mixes.try_each(host, [[f"--gpus={n}"] for n in counts], "salloc"), strict=True):
        cpus, memory, unit = re.search(r"cpu=(\d+),mem=([\d.]+)([MG])", outcome.jobs[0]).groups()
        assert int(cpus) >= 0.85 * count * server.cores * server.threads / server.gpus
        assert float(memory) * (1024 if unit == "G" else 1) >= 0.85 * count * server.memory_mib / server.gpus


@pytest.mark.parametrize(
    ("options", "step", "tasks"),
    [
        ("--gpus=1", "srun", 1),
        ("--gpus=1 -n 4", "srun", 4),
        ("--gpus=1 -n 4", "srun -n 2", 2),
        ("--gpus=1 --ntasks-per-gpu=2 --hint=nomultithread", "srun", 2),
        ("-n 1 --gpus-per-task=1 --hint=nomultithread", "srun", 1),
        ("--gpus=1 --cpus-per-gpu=4 --threads-per-core=1", "srun", 1),
    ],
)
def test_job_steps_run_with_the_default_resources(host, server, options, step, tasks):
    printed = host.run(f"salloc --quiet {options} {step} printenv CUDA_VISIBLE_DEVICES", user="alice").stdout
    assert [word.isdigit() for word in printed.split()] == [True] * tasks
