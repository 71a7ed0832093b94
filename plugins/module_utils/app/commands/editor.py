"""`gpunode editor`: start an SSH server in a job."""

from __future__ import annotations

from argparse import Namespace

from ..shared import sessions

SUMMARY = "open an SSH session inside a job (for use as a ProxyCommand)"
add_options = sessions.add_srun_options


def run(asked: Namespace) -> None:
    # SSH traffic is binary, so it must not be line-buffered.
    sessions.submit("editor", ["--unbuffered", *asked.others])
