"""Read the rows that squeue prints."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Sequence

from .. import values
from . import syntax
from .install import Install
from .model import Jobs
from .paths import PLACEHOLDER_JOB

FIELDS = (
    *("UserName", "State", "Partition", "NodeList", "ReqNodes", "NumNodes", "NumCPUs", "NumTasks", "TimeLimit"),
    *("tres-alloc", "tres-per-job", "tres-per-node", "tres-per-task", "Feature"),
)


def read(slurm: Install, fields: Sequence[str], *options: str) -> list[list[str]] | None:
    """Return each job's id followed by these fields, or None if slurmctld does not answer."""
    # A job's name may hold any character, so the separator is random.
    separator, width = f"|{os.urandom(6).hex()}", len(fields) + 1
    layout = ",".join(f"{name}:{separator}" for name in ("JobID", *fields))
    listed = slurm.run("squeue", "--all", "--noheader", "--sort=i", f"--Format={layout}", *options)
    cells = [cell.lstrip("\n") if at % width == 0 else cell for at, cell in enumerate(listed.stdout.split(separator))]
    return [cells[at : at + width] for at in range(0, len(cells) - 1, width)] if listed.ok else None


def is_placeholder(user: str, name: str) -> bool:
    return (user, name) == ("root", PLACEHOLDER_JOB)


def of_users(slurm: Install, fields: Sequence[str], *options: str) -> list[list[str]] | None:
    """Like `read`, but without the placeholder jobs that keep a GPU offline."""
    listed = read(slurm, (*fields, "UserName", "Name"), *options)
    return listed and [row[:-2] for row in listed if not is_placeholder(*row[-2:])]


def describe(ids: list[str], row: dict[str, str]) -> Jobs:
    node_count, cpus, tasks = (int(re.sub(r"\D.*", "", row[key]) or 1) for key in ("NumNodes", "NumCPUs", "NumTasks"))
    gres: Counter[str] = Counter()
    for field, times in (("tres-per-job", 1), ("tres-per-node", node_count), ("tres-per-task", max(tasks, 1))):
        gres |= Counter({name: count * times for name, count in syntax.gres_counts(row[field]).items()})
    memory = re.search(r"\bmem=([\d.]+)([MGT])", row["tres-alloc"])
    return Jobs(
        ids=ids,
        user=row["UserName"],
        waiting=not row["NodeList"],
        partitions=row["Partition"].split(","),
        nodes=syntax.host_list(row["NodeList"] or row["ReqNodes"]),
        node_count=node_count,
        cpus=cpus,
        memory_mib=int(float(memory[1]) * values.MIB_PER_UNIT[memory[2].lower()]) if memory else 0,
        minutes=syntax.minutes(row["TimeLimit"]),
        gres=dict(gres),
        features=row["Feature"].replace("(null)", ""),
    )
