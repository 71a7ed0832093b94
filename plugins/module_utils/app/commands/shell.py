"""`gpunode shell`: open a shell inside one of the caller's running jobs."""

from __future__ import annotations

import os
import pwd
import sys
from argparse import REMAINDER, ArgumentParser, Namespace

from ... import values
from ...errors import Refusal
from ...slurm import syntax
from ...slurm.client import Slurm
from ..explain import lookup
from ..shared import sessions

SUMMARY = "open a shell inside one of your running jobs"


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--node", help="for a job on several nodes (default: its first node)")
    parser.add_argument("id", metavar="ID", help="such as 12, or 9_1 for one element of an array")
    parser.add_argument("command", nargs=REMAINDER, metavar="COMMAND", help="run this instead of a shell")


def run(asked: Namespace) -> None:
    slurm, account = Slurm.find(), pwd.getpwuid(os.getuid())
    job = lookup.one(slurm, asked.id)
    if job.user != account.pw_name:
        raise Refusal(f"Job {job.label} belongs to {job.user}. You can open a shell only in your own jobs.")
    if job.state != "RUNNING":
        raise Refusal(f"Job {job.label} is not running. To see why, run: gpunode job {asked.id}")
    nodes = syntax.host_list(job.nodes)
    if asked.node and asked.node not in nodes:
        raise values.refuse("--node", asked.node, f"the job does not run there. Choose from: {job.nodes}.")
    # If this runs inside another job, srun would take that job's variables for options.
    environment = {
        name: value
        for name, value in sessions.users_environment(slurm).items()
        if name == "SLURM_CONF" or not name.startswith(("SLURM_", "SRUN_", "CUDA_VISIBLE_DEVICES"))
    }
    # With --overlap, the shell shares the job's GPUs and CPUs, and does not keep its next steps waiting.
    options = [f"--jobid={job.id}", "--overlap", "--nodes=1", "--ntasks=1", f"--nodelist={asked.node or nodes[0]}"]
    options += ["--job-name=shell", "--mpi=none", f"--chdir={job.work_dir}", *["--pty"] * sys.stdin.isatty()]
    os.execve(slurm.programs["srun"], ["srun", *options, "--", *(asked.command or [account.pw_shell])], environment)
