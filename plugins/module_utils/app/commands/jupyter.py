"""`gpunode jupyter`: start the user's JupyterLab in a job, or print the link to one that is detached.

A detached JupyterLab is a batch job. Its log begins with its link, and is in a folder that only its user can read.
"""

from __future__ import annotations

import getpass
import os
import re
import subprocess
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypedDict

from ... import text
from ...errors import Refusal
from ...slurm import config, paths, syntax
from ...slurm.answers import Job
from ...slurm.client import ACTIVE, Slurm
from ...system import files, process
from ..shared import cli, sessions, tunnels

SUMMARY = "start your JupyterLab in a job"
DETACHED_MINUTES, WAIT_SECONDS = 8 * 60, 20
LINK = re.compile(r"http://127\.0\.0\.1:(\d+)(/lab\?token=\w+)\n")


class Notebook(TypedDict):
    id: int
    state: str
    minutes_left: int | None
    log: str
    link: dict[str, str] | None  # the ssh command and the url; None until the job has started


def add_options(parser: ArgumentParser) -> None:
    sessions.add_srun_options(parser)
    modes = parser.add_mutually_exclusive_group()
    modes.add_argument("--detach", action="store_true", help="keep running after you log out, by default for 8 hours")
    modes.add_argument("--link", action="store_true", help="print the links to your detached JupyterLabs again")


def log_of(job_id: object) -> Path:
    return Path.home() / f".local/state/gpunode/jupyter-{job_id}.log"


def default_minutes(slurm: Slurm, options: Sequence[str]) -> int:
    """Return the time limit for a job without --time. It is lower if the job's queue allows less."""
    parser = ArgumentParser("gpunode jupyter", add_help=False)
    parser.add_argument("-p", "--partition", default=os.environ.get("SBATCH_PARTITION", ""))
    named = parser.parse_known_args(options)[0].partition
    limits = (
        syntax.minutes(keys.get("maxtime", ""))
        for name, keys in config.entities(slurm.config().lines, "partitionname").items()
        if (name in named.split(",") if named else keys.get("default", "").upper() == "YES")
    )
    return min([DETACHED_MINUTES, *filter(None, limits)])


def submit(slurm: Slurm, options: Sequence[str]) -> int:
    """Unlike `Slurm.submit`, this passes on the user's environment, folder and umask."""
    folder = log_of("").parent
    folder.mkdir(parents=True, exist_ok=True)
    folder.chmod(0o700)
    output = f"{str(folder).replace('%', '%%')}/{log_of('%j').name}"
    # The last option wins. So the user can change the time, but cannot send the token to a file that others can read.
    words = [f"--time={default_minutes(slurm, options)}", *sessions.job_options(slurm, "jupyter", options)]
    words += [f"--output={output}", f"--error={output}", "--open-mode=truncate", "--no-requeue", "--parsable"]
    done = subprocess.run(  # pylint: disable=ansible-bad-function
        [slurm.programs["sbatch"], *words, f"--wrap=exec {paths.COMMAND} jupyter-in-job --detached"],
        env=sessions.users_environment(slurm),
        stdout=subprocess.PIPE,
        check=False,
    )
    job_id = re.match(rb"\d+", done.stdout)
    if not job_id:
        raise Refusal("No job was submitted.")
    # This marks the job as a notebook while it waits.
    log_of(int(job_id[0])).touch(0o600)
    return int(job_id[0])


def describe(slurm: Slurm, job: Job) -> Notebook:
    with log_of(job.id).open("rb") as log:
        found = None if job.is_waiting else LINK.search(files.decode(log.read(65536)))
    link = tunnels.directions(slurm.config(), job.nodes[0], int(found[1]), found[2]) if found else None
    return Notebook(id=job.id, state=job.state, minutes_left=job.minutes_left, log=str(log_of(job.id)), link=link)


def notebooks(slurm: Slurm) -> list[Notebook]:
    own = slurm.jobs(ACTIVE, f"--user={getpass.getuser()}")
    return [describe(slurm, job) for job in own if log_of(job.id).exists()]


def start(slurm: Slurm, options: Sequence[str]) -> list[Notebook]:
    job_id = submit(slurm, options)

    def found() -> list[Notebook]:
        return [each for each in notebooks(slurm) if each["id"] == job_id]

    process.wait_until(lambda: all(each["link"] for each in found()), WAIT_SECONDS)
    started = found()
    if not started:
        cause = " If that is empty, the job's node does not share your home. Choose this node with --nodelist."
        raise Refusal(f"Job {job_id} has ended. Its output is in {log_of(job_id)}.{cause * slurm.config().in_cluster}")
    return started


def lines(notebook: Notebook) -> Iterator[str]:
    job, minutes = notebook["id"], notebook["minutes_left"]
    if notebook["link"]:
        left = "" if minutes is None else f", for another {text.duration(60 * minutes)}"
        yield f"JupyterLab runs in job {job}{left}."
        yield from tunnels.lines(notebook["link"])
        yield "To print this again, run: gpunode jupyter --link"
    else:
        yield f"JupyterLab has not started yet. To see why, run: gpunode job {job}"
        yield "Once it has started, get its link with: gpunode jupyter --link"
    yield f"To end the job, run: scancel {job}"


def run(asked: Namespace) -> None:
    if not asked.link:
        sessions.jupyter_program()
    if not (asked.link or asked.detach):
        sessions.submit("jupyter", ["--quit-on-interrupt", *asked.others])
    found = notebooks(Slurm.find()) if asked.link else start(Slurm.find(), asked.others)
    if not found:
        raise Refusal("You have no detached JupyterLab. To start one, run: gpunode jupyter --detach")
    cli.show(asked, {"notebooks": found}, ["\n\n".join("\n".join(lines(each)) for each in found)])
