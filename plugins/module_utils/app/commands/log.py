"""`gpunode log`: print a job's output."""

from __future__ import annotations

import os
import shutil
import sys
import time
from argparse import ArgumentParser, Namespace

from ... import text
from ...errors import Refusal
from ...slurm.client import Slurm, unless_down
from ...slurm.details import Details
from ..explain import logs, lookup

SUMMARY = "print a job's output"
# While following, the file is read several times for each question to Slurm.
PAUSE_SECONDS, READS = 0.5, 4


def path_of(job: Details, errors: bool) -> str:
    found = logs.paths_of(job)
    if found:
        return found[-1 if errors else 0]
    if job.output == "":
        raise Refusal(f"Job {job.label} has no log. It is interactive, so its output goes to the terminal.")
    raise Refusal(f"The path of the log of job {job.label} was not recorded. Look in {text.printable(job.work_dir)}.")


def copy(job: Details, path: str, offset: int) -> int:
    """Print the file from the offset on, and return the next offset. A requeued job begins its file again."""
    try:
        with logs.opened(job, path) as stream:
            stream.seek(offset if offset <= os.fstat(stream.fileno()).st_size else 0)
            shutil.copyfileobj(stream, sys.stdout.buffer)
            sys.stdout.buffer.flush()
            return stream.tell()
    except OSError as error:
        # Slurm opens the file just after the job's start.
        if isinstance(error, FileNotFoundError) and not job.has_ended and time.time() - job.start < logs.LATE_SECONDS:
            return 0
        raise Refusal(text.printable(logs.why_unreadable(job, path, error))) from error


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="such as 12, or 9_1 for one element of an array")
    parser.add_argument("-f", "--follow", action="store_true", help="wait for the start, and print until the job ends")
    parser.add_argument("--errors", action="store_true", help="print the file of sbatch's --error instead")


def run(asked: Namespace) -> None:
    slurm, offset = Slurm.find(), 0
    job = lookup.one(slurm, asked.id)
    if not job.start and (job.has_ended or not asked.follow):
        raise Refusal(f"Job {asked.id} has not started, so it has no output. To see why, run: gpunode job {asked.id}")
    while asked.follow and not job.end:
        for _read in range(READS):
            offset = copy(job, path_of(job, asked.errors), offset) if job.start else 0
            time.sleep(PAUSE_SECONDS)
        job = unless_down(lookup.one, slurm, asked.id) or job
    if job.start:
        copy(job, path_of(job, asked.errors), offset)
