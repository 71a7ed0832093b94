"""`gpunode jupyter` and `gpunode editor`: start a user's own program in a job, and let SSH reach it."""

from __future__ import annotations

import getpass
import os
import re
import secrets
import shutil
import socket
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from ...errors import Refusal
from ...slurm import paths
from ...slurm.install import Install
from ...slurm.plan import gres
from ...system import process

GPU_OPTION = re.compile(r"-G|--gpus|--gres|--tres-per-task|--ntasks-per-gpu")
# srun's options for each kind of session. SSH traffic is binary, so it must not be line-buffered.
SRUN_OPTIONS = {"jupyter": ["--quit-on-interrupt"], "editor": ["--unbuffered"]}
# Programs need these variables to find the job and its GPUs, and sshd drops them unless they are in SetEnv.
JOB_VARIABLE = re.compile(r"(SLURM_(JOB_?\w*|CONF|CPUS_\w+|MEM_\w+|GPUS\w*)|CUDA_\w+)=[-\w.,:/()\[\]]*")


def users_environment(slurm: Install) -> dict[str, str]:
    """Return the environment with the user's own LD_LIBRARY_PATH, which the launcher script has replaced."""
    found = {**os.environ, "SLURM_CONF": f"{slurm.config_dir}/slurm.conf"}
    found["LD_LIBRARY_PATH"] = found.pop("GPUNODE_USER_LIBRARIES", "")
    return {name: value for name, value in found.items() if value or name != "LD_LIBRARY_PATH"}


def jupyter_program() -> str:
    found = shutil.which("jupyter-lab")
    if not found:
        raise Refusal("jupyter-lab is not on your PATH. Activate your environment, and run: pip install jupyterlab")
    return found


def submit(slurm: Install, kind: str, options: Sequence[str]) -> NoReturn:
    """Replace this process with srun, so that the job ends when the command is interrupted or its terminal closes."""
    if kind == "jupyter":
        jupyter_program()
    has_gpus = any(map(gres.counted, slurm.config().nodes.values()))
    one_gpu = ["--gpus=1"] if has_gpus and not any(map(GPU_OPTION.match, options)) else []
    words = [f"--job-name={kind}", *SRUN_OPTIONS[kind], *one_gpu, *options, "--nodes=1", "--ntasks=1"]
    environment = {**users_environment(slurm), "GPUNODE_LOGIN_HOST": socket.gethostname()}
    os.execve(slurm.programs["srun"], ["srun", *words, paths.COMMAND, f"{kind}-in-job"], environment)


def ssh_line(slurm: Install, port: int) -> str:
    """Return the ssh command for a tunnel to the port. It uses the address that the user logged in to."""
    login_host, user = os.environ["GPUNODE_LOGIN_HOST"], getpass.getuser()
    address, ssh_port = (os.environ.get("SSH_CONNECTION") or f"{login_host} 22").split()[-2:]
    tunnel = f"ssh -N -L {port}:127.0.0.1:{port}"
    if login_host == socket.gethostname():
        port_option = "" if ssh_port == "22" else f" -p {ssh_port}"
        return f"{tunnel}{port_option} {user}@{address}"
    node = os.environ["SLURMD_NODENAME"]
    jump = (f"[{address}]" if ":" in address else address) + ("" if ssh_port == "22" else f":{ssh_port}")
    return f"{tunnel} -J {user}@{jump} {user}@{slurm.config().nodes[node].get('nodeaddr', node)}"


def run_jupyter(slurm: Install) -> NoReturn:
    """Run JupyterLab in the job. The token is passed in the environment, because any user can read a command line."""
    program = jupyter_program()
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port, token = probe.getsockname()[1], secrets.token_hex(24)
    sys.stdout.write(
        f"JupyterLab is starting in job {os.environ['SLURM_JOB_ID']}. On your own machine, run:\n\n"
        f"  {ssh_line(slurm, port)}\n\nThen open:\n\n  http://127.0.0.1:{port}/lab?token={token}\n\n"
        "To end the job and free its GPU, press Ctrl-C here, or choose File > Shut Down.\n"
    )
    sys.stdout.flush()
    # This folder's settings take precedence over the user's own, which may disable the token.
    folders = filter(None, [f"{sys.path[0]}/jupyter", os.environ.get("JUPYTER_CONFIG_PATH")])
    environment = {**users_environment(slurm), "JUPYTER_TOKEN": token, "JUPYTER_CONFIG_PATH": ":".join(folders)}
    options = ["--no-browser", "--ip=127.0.0.1", f"--port={port}", "--ServerApp.port_retries=0", "--log-level=WARN"]
    os.execve(program, [program, *options], environment)


def run_sshd(slurm: Install) -> NoReturn:
    """Run sshd as the user in inetd mode: it listens on no port, and uses the job's standard input and output."""
    key = Path.home() / ".ssh/gpunode_job_host_key"
    if not key.exists():
        key.parent.mkdir(0o700, exist_ok=True)
        process.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", str(key)])
    environment = users_environment(slurm)
    kept = filter(JOB_VARIABLE.fullmatch, map("=".join, environment.items()))
    settings = ["AuthenticationMethods=publickey", "Subsystem=sftp internal-sftp", f"SetEnv={' '.join(kept)}"]
    options = ["-i", "-f", "/dev/null", "-h", str(key), *(f"-o{each}" for each in settings)]
    os.execve("/usr/sbin/sshd", ["/usr/sbin/sshd", *options], environment)
