"""Snakemake, submitit and dask-jobqueue run GPU work on a host with no settings, and notice a cancelled job."""

import sys

import pytest
from hosts import Sandbox, images
from hosts.base import wait_for
from hosts.playbook import play
from hosts.servers import FOUR_GPUS

TOOLS = ["snakemake>=9,<10", "snakemake-executor-plugin-slurm>=2,<3", "submitit>=1.5,<2", "dask-jobqueue>=0.9,<1"]
SNAKEFILE = """
rule all:
    input: "gpu.txt"
rule train:
    output: "gpu.txt"
    resources: gpu=1, runtime=5
    shell: "echo $CUDA_VISIBLE_DEVICES >{output}"
rule endless:
    output: "never.txt"
    resources: gpu=1, runtime=5
    shell: "touch started; sleep 300"
"""
SNAKEMAKE = "timeout 240 snakemake --executor slurm --jobs 1 --slurm-init-seconds-before-status-checks 2"
SUBMITIT = """
import os, subprocess, time, submitit

def executor(folder):
    made = submitit.AutoExecutor(folder=folder)
    made.update_parameters(timeout_min=5, gpus_per_node=1, mem_gb=1)
    return made

print(executor("log").submit(os.getenv, "CUDA_VISIBLE_DEVICES").result().isdigit(), flush=True)
waiting = executor("log")
waiting.update_parameters(slurm_additional_parameters={"begin": "now+300"})
job = waiting.submit(time.sleep, 1)
subprocess.run(["scancel", job.job_id], check=True)
try:
    job.result()
except submitit.core.utils.UncompletedJobError:
    print("noticed")
"""
DASK = """
import os, subprocess, time
from dask_jobqueue import SLURMCluster
from distributed import Client

options = {"job_extra_directives": ["--gpus=1"], "scheduler_options": {"host": "127.0.0.1", "dashboard": False}}
with SLURMCluster(cores=1, memory="1GB", **options) as cluster, Client(cluster) as client:
    cluster.scale(jobs=1)
    print(client.submit(os.getenv, "CUDA_VISIBLE_DEVICES").result().isdigit())
    subprocess.run(["scancel", client.submit(os.getenv, "SLURM_JOB_ID").result()], check=True)
    while client.scheduler_info()["workers"]:
        time.sleep(0.5)
    print("noticed")
"""


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    wheels = tmp_path_factory.mktemp("wheels")
    images.run(sys.executable, "-m", "pip", "wheel", "-q", "--use-pep517", "--wheel-dir", wheels, *TOOLS)
    with Sandbox.temporary(release="12") as sandbox:
        FOUR_GPUS.lay_over(sandbox)
        play(sandbox, slurm_single_node_config=FOUR_GPUS.config).passed()
        sandbox.put(wheels, "/srv/wheels")
        # This user is created after the run, so the accounting does not know the name yet.
        sandbox.run(
            "useradd -m -s /bin/bash newcomer; cd /tmp; apt-get download python3-pip-whl;"
            " dpkg-deb -x python3-pip*.deb pip; python3 -m venv --without-pip /opt/env;"
            " /opt/env/bin/python $(echo pip/usr/share/python-wheels/*.whl)/pip install --no-index /srv/wheels/*.whl"
        )
        yield sandbox


def run(host, command, **options):
    return host.run(f"PATH=/opt/env/bin:$PATH; {command}", user="newcomer", **options)


def test_snakemake(host):
    run(host, "cat >Snakefile", stdin=SNAKEFILE.encode())
    assert run(host, f"{SNAKEMAKE} >&2; cat gpu.txt").stdout.strip().isdigit()
    # Version 2.8 of the plugin does not understand the state "CANCELLED by UID", which sacct prints on every host.
    run(host, f"({SNAKEMAKE} never.txt --slurm-status-command squeue || echo status $?) >second.log 2>&1 &")
    wait_for(lambda: run(host, "ls started", check=False).stdout, 120, "the job to start")
    run(host, "scancel --me")
    wait_for(lambda: run(host, "grep '^status' second.log", check=False).stdout, 250, "Snakemake to end")
    log = run(host, "cat second.log").stdout
    assert ("CANCELLED" in log, log.split()[-1]) == (True, "1"), log


@pytest.mark.parametrize(
    "start", ["python work.py", "sbatch --wait -o /dev/null --wrap 'python work.py >out'; cat out"]
)
def test_submitit_from_a_login_and_from_a_job(host, start):
    run(host, "cat >work.py", stdin=SUBMITIT.encode())
    assert run(host, f"timeout 240 {start}").stdout.split()[-2:] == ["True", "noticed"]


def test_dask_jobqueue(host):
    run(host, "cat >work.py", stdin=DASK.encode())
    assert run(host, "timeout 240 python work.py").stdout.split() == ["True", "noticed"]
