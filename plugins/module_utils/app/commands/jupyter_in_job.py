"""The program of the job that `gpunode jupyter` starts."""

from __future__ import annotations

import getpass
import os
import secrets
import socket
import sys
from argparse import Namespace
from typing import NoReturn

from ...slurm.client import Slurm
from ..shared import cli
from ..shared.sessions import jupyter_program, users_environment


def ssh_line(slurm: Slurm, port: int) -> str:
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


def run(_asked: Namespace) -> NoReturn:
    """Run JupyterLab in the job. The token is passed in the environment, because any user can read a command line."""
    slurm, program = Slurm.find(), jupyter_program()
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
    folders = filter(None, [str(cli.data_file("jupyter")), os.environ.get("JUPYTER_CONFIG_PATH")])
    environment = {**users_environment(slurm), "JUPYTER_TOKEN": token, "JUPYTER_CONFIG_PATH": ":".join(folders)}
    options = ["--no-browser", "--ip=127.0.0.1", f"--port={port}", "--ServerApp.port_retries=0", "--log-level=WARN"]
    os.execve(program, [program, *options], environment)
