"""The program of the job that `gpunode editor` starts."""

from __future__ import annotations

import os
import re
from argparse import Namespace
from pathlib import Path
from typing import NoReturn

from ...slurm.client import Slurm
from ...system import process
from ..shared.sessions import users_environment

# Programs need these variables to find the job and its GPUs, and sshd drops them unless they are in SetEnv.
JOB_VARIABLE = re.compile(r"(SLURM_(JOB_?\w*|CONF|CPUS_\w+|MEM_\w+|GPUS\w*)|CUDA_\w+)=[-\w.,:/()\[\]]*")


def run(_asked: Namespace) -> NoReturn:
    """Run sshd as the user in inetd mode: it listens on no port, and uses the job's standard input and output."""
    key = Path.home() / ".ssh/gpunode_job_host_key"
    if not key.exists():
        key.parent.mkdir(0o700, exist_ok=True)
        process.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", str(key)])
    environment = users_environment(Slurm.find())
    kept = filter(JOB_VARIABLE.fullmatch, map("=".join, environment.items()))
    settings = ["AuthenticationMethods=publickey", "Subsystem=sftp internal-sftp", f"SetEnv={' '.join(kept)}"]
    options = ["-i", "-f", "/dev/null", "-h", str(key), *(f"-o{each}" for each in settings)]
    os.execve("/usr/sbin/sshd", ["/usr/sbin/sshd", *options], environment)
