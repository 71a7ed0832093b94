"""Judge a change of slurm.conf: whether it would cost jobs or state, and whether it needs a restart."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from .. import managed
from ..errors import Refusal
from . import syntax
from .settings import ROLE

# What `scontrol reconfigure` takes up in every release, beside the partitions.
RELOADABLE = re.compile(
    r"def(mem|cpu)per\w+|maxmemper\w+|killwait|unkillablesteptimeout|schedulerparameters|returntoservice|minjobage"
    r"|priority(weight\w+|decayhalflife|maxage)|(task|srun)?(pro|epi)log|mail(prog|domain)|slurm(ctl)?d(debug|timeout)"
    r"|healthcheck(program|interval)|enforcepartlimits|overtimelimit|inactivelimit"
)
# With Slurm's value for a key that is left out.
FATAL_TO_RUNNING = {
    "SelectType": "",
    "AuthType": "auth/munge",
    "ProctrackType": "proctrack/cgroup",
    "SlurmdSpoolDir": "/var/spool/slurmd",
    "SlurmctldPort": "6817",
    "SlurmUser": "root",
}
UNSEEN = " munged or slurmctld is down, so the saved jobs are taken to be running."
NODE_SHAPE = ("boards", "sockets", "socketsperboard", "corespersocket", "threadspercore", "gres")


def basis(text: str) -> str:
    lines = (line for line in syntax.parse_lines(text) if "partitionname" not in line)
    return managed.digest([line for line in lines if not RELOADABLE.fullmatch(next(iter(line)))])


def losses(before: str, after: str, queue: Mapping[str, Any] | None) -> Iterator[str]:
    """`queue` is None where slurmctld cannot be asked and has saved jobs, which may then be anywhere."""
    old, new = syntax.parse(before), syntax.parse(after)
    old_nodes, new_nodes = syntax.entities(before, "nodename"), syntax.entities(after, "nodename")
    old_partitions = syntax.entities(before, "partitionname")
    busy = set(old_nodes if queue is None else queue["busy_nodes"])
    if old.get("statesavelocation") != new.get("statesavelocation"):
        yield f"a new StateSaveLocation would leave the queue behind in {old.get('statesavelocation')}"
    for key, usual in FATAL_TO_RUNNING.items():
        if busy and old.get(key.lower(), usual).lower() != new.get(key.lower(), usual).lower():
            yield f"a new {key} would kill the running jobs"
    for name in sorted(busy):
        if name not in new_nodes:
            yield f"the node {name} would go, and its jobs with it"
        elif any(old_nodes.get(name, {}).get(key) != new_nodes[name].get(key) for key in NODE_SHAPE):
            yield f"other GPUs, shards or cores on {name} would kill its jobs"
    in_use = set(old_partitions if queue is None else queue["partitions"])
    for name in sorted(in_use - set(syntax.entities(after, "partitionname"))):
        yield f"the partition {name} would go, and its jobs with it"


def guard(host: Mapping[str, Any], before: str, after: str, force: bool) -> None:
    found = list(losses(before, after, host["queue"])) if host["saved_cluster"] and before not in ("", after) else []
    if found and not force:
        unseen = UNSEEN if host["queue"] is None else ""
        raise Refusal(
            f"This change is refused: {'; '.join(found)}.{unseen} "
            f"Wait until those jobs have ended, or set {ROLE}_force=true to lose them."
        )
