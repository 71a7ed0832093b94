"""The program of the job that `gpunode jupyter` starts."""

from __future__ import annotations

import os
import secrets
import socket
from argparse import ArgumentParser, Namespace
from typing import NoReturn

from ...slurm.client import Slurm
from ..shared import cli, tunnels
from ..shared.sessions import jupyter_program, users_environment


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--detached", action="store_true")


def run(asked: Namespace) -> NoReturn:
    """Run JupyterLab in the job. The token is passed in the environment, because any user can read a command line."""
    slurm, program, job = Slurm.find(), jupyter_program(), os.environ["SLURM_JOB_ID"]
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port, token = probe.getsockname()[1], secrets.token_hex(24)
    if asked.detached:
        os.fchmod(1, 0o600)
    found = tunnels.directions(slurm.config(), os.environ["SLURMD_NODENAME"], port, f"/lab?token={token}")
    ending = f"run scancel {job}" if asked.detached else "press Ctrl-C here"
    last = f"To end the job and free its GPU, {ending}, or choose File > Shut Down."
    cli.show(asked, found, [f"JupyterLab is starting in job {job}.", *tunnels.lines(found), last])
    # This folder's settings take precedence over the user's own, which may disable the token.
    folders = filter(None, [str(cli.data_file("jupyter")), os.environ.get("JUPYTER_CONFIG_PATH")])
    environment = {**users_environment(slurm), "JUPYTER_TOKEN": token, "JUPYTER_CONFIG_PATH": ":".join(folders)}
    options = ["--no-browser", "--ip=127.0.0.1", f"--port={port}", "--ServerApp.port_retries=0", "--log-level=WARN"]
    os.execve(program, [program, *options], environment)
