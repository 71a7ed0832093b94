"""`gpunode maintenance`: reserve all nodes for a time. Slurm keeps the reservation, and ends it."""

from __future__ import annotations

import time
from argparse import ArgumentParser, Namespace

from ... import text, values
from ...errors import Refusal
from ...slurm import syntax
from ...slurm.client import Slurm
from ..shared import cli, dates

SUMMARY = "plan a time in which no job starts (root only)"
JOBS_SHOWN = 20


def add(slurm: Slurm, asked: Namespace) -> list[str]:
    """Return the running jobs that may not have ended by the start."""
    is_now = asked.start.strip().lower() == "now"
    start = int(time.time()) if is_now else dates.ahead("--start", asked.start)
    minutes = syntax.minutes(syntax.duration("--for", asked.duration) or "")
    if not minutes or minutes > dates.MAX_SECONDS // 60:
        raise values.refuse("--for", asked.duration, "give a length of at most a year, such as 90m, 4h or 2d.")
    name = time.strftime("maintenance-%Y%m%d-%H%M", time.localtime(start))
    if any(each["name"] == name for each in slurm.maintenance()):
        raise values.refuse("--start", asked.start, f"{name} begins then. Cancel it first.")
    # The user nobody runs the playbooks' test job. Where limits are enforced, that user may be unknown to Slurm.
    if not any(slurm.reserve(name, minutes, "ALL", users, 0 if is_now else start) for users in ("root,nobody", "root")):
        raise Refusal("Slurm has rejected the reservation. The log of slurmctld gives the reason.")
    running = (job for job in slurm.users_jobs() if not job.is_waiting)
    return [job.label for job in running if job.minutes_left is None or time.time() + 60 * job.minutes_left > start]


def cancel(slurm: Slurm, name: str) -> None:
    known = [each["name"] for each in slurm.maintenance()]
    if name not in known:
        raise values.refuse("NAME", name, f"no such maintenance is planned. Planned: {', '.join(known) or 'none'}.")
    if not slurm.end_reservation(name):
        raise Refusal(f"A job runs in {name}. List it with: squeue --reservation={name}")


def add_options(parser: ArgumentParser) -> None:
    summaries = {"add": "plan maintenance", "list": "list the planned maintenance", "cancel": "cancel or end it"}
    actions = cli.add_actions(parser, summaries)
    actions["add"].add_argument("--start", required=True, metavar="TIME", help=f"now, {dates.AHEAD}")
    actions["add"].add_argument("--for", required=True, dest="duration", metavar="LENGTH", help="such as 4h")
    actions["cancel"].add_argument("name", metavar="NAME", help="its name in the list")


def run(asked: Namespace) -> None:
    if asked.action != "list":
        cli.act_as_root()
    slurm = Slurm.find()
    late = add(slurm, asked) if asked.action == "add" else []
    if asked.action == "cancel":
        cancel(slurm, asked.name)
    planned = slurm.maintenance()
    rows = [[each["name"], text.moment(each["start"]), text.moment(each["end"]), each["nodes"]] for each in planned]
    lines = text.table([["NAME", "FROM", "UNTIL", "NODES"], *rows]) if rows else ["No maintenance is planned."]
    if asked.action == "add":
        lines += text.paragraph("From now on, a job starts only if its time limit ends before the maintenance.")
    if late:
        named = values.first_few(late, JOBS_SHOWN)
        lines += text.paragraph(f"These jobs may still run then, and are not stopped: {named}.")
    cli.show(asked, {"maintenance": planned, "running_jobs": late}, lines)
