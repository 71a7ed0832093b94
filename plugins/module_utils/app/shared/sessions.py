"""Start a user's own program in a job."""

from __future__ import annotations

import os
import re
import shutil
from argparse import ArgumentParser
from collections.abc import Sequence
from typing import NoReturn

from ...errors import Refusal
from ...slurm import config, paths
from ...slurm.client import Slurm

GPU_OPTION = re.compile(r"-G|--gpus|--gres|--tres-per-task|--ntasks-per-gpu")


def add_srun_options(parser: ArgumentParser) -> None:
    parser.epilog = "Other options, such as --time=2:00:00, go to Slurm. The default is --gpus=1."
    parser.set_defaults(others=[])


def users_environment(slurm: Slurm) -> dict[str, str]:
    """Return the environment with the user's own LD_LIBRARY_PATH, which the launcher script has replaced."""
    found = {**os.environ, "SLURM_CONF": f"{slurm.config_dir}/slurm.conf"}
    found["LD_LIBRARY_PATH"] = found.pop("GPUNODE_USER_LIBRARIES", "")
    return {name: value for name, value in found.items() if value or name != "LD_LIBRARY_PATH"}


def jupyter_program() -> str:
    found = shutil.which("jupyter-lab")
    if not found:
        raise Refusal("jupyter-lab is not on your PATH. Activate your environment, and run: pip install jupyterlab")
    return found


def job_options(slurm: Slurm, kind: str, options: Sequence[str]) -> list[str]:
    has_gpus = any(map(config.gpu_count, slurm.config().nodes.values()))
    one_gpu = ["--gpus=1"] if has_gpus and not any(map(GPU_OPTION.match, options)) else []
    return [f"--job-name={kind}", *one_gpu, *options, "--nodes=1", "--ntasks=1"]


def submit(kind: str, options: Sequence[str]) -> NoReturn:
    """Replace this process with srun, so that the job ends when the command is interrupted or its terminal closes."""
    slurm = Slurm.find()
    words = ["srun", *job_options(slurm, kind, options), paths.COMMAND, f"{kind}-in-job"]
    os.execve(slurm.programs["srun"], words, users_environment(slurm))
