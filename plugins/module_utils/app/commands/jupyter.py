"""`gpunode jupyter`: start the user's JupyterLab in a job."""

from __future__ import annotations

from argparse import Namespace

from ..shared import sessions

SUMMARY = "start your JupyterLab in a job"
add_options = sessions.add_srun_options


def run(asked: Namespace) -> None:
    sessions.jupyter_program()
    sessions.submit("jupyter", ["--quit-on-interrupt", *asked.others])
