"""A made-up past for `gpunode usage`: runs in Slurm's accounting, and hours in the sampler's records."""

import contextlib
import sqlite3
from datetime import datetime

from fake_slurm import FakeSlurm

from plugins.module_utils.app.monitor import store
from plugins.module_utils.system.process import Outcome

HOUR, MONDAY = 3600, int(datetime(2026, 11, 2).timestamp())
CONF = "ClusterName=lab\nSlurmctldHost=dgx\nAccountingStorageType=accounting_storage/slurmdbd\n"


def at(hours):
    return MONDAY + round(hours * HOUR)


def run(user, start, end, eligible=None, gres="gpu=1", name="train", node="dgx"):
    """The times are hours since MONDAY. None is a time that has not come."""
    tres = ",".join(["cpu=2", *(f"gres/{each}" for each in gres.split()), "node=1"])
    return {
        "Eligible": at(start if eligible is None else eligible),
        "Start": ("Unknown" if end is None else "None") if start is None else at(start),
        "End": "Unknown" if end is None else at(end),
        "User": user,
        "JobName": name,
        "NodeList": "None assigned" if start is None else node,
        "AllocTRES": "" if start is None else tres,
        "ReqTRES": tres,
    }


class AccountingSlurm(FakeSlurm):
    """`periods` has the cluster's start hour, end hour and GRES. The caller is alice, unless she is root."""

    def __init__(self, runs=(), nodes="NodeName=dgx Gres=gpu:h100:2", periods=((0, None, "gpu=2"),)):
        super().__init__({"/etc/slurm/slurm.conf": f"{CONF}{nodes}\n"})
        self.runs, self.periods, self.private_data, self.admin_level = list(runs), periods, "jobs", "None"

    def sacct(self, options):
        first, last = (int(options[key].removeprefix("uts")) for key in ("--starttime", "--endtime"))
        fields, separator = options["--format"].split(","), options.get("--delimiter", "|")
        rows = (row for row in self.runs if row["Eligible"] < last and (row["End"] == "Unknown" or row["End"] >= first))
        shown = (row for row in rows if "--allusers" in options or row["User"] == "alice")
        return "".join("".join(f"{row[name]}{separator}" for name in fields) + "\n" for row in shown)

    def sacctmgr(self, words):
        if "event" not in words:
            return f"PrivateData            = {self.private_data}\n" if "config" in words else self.admin_level
        return "\n".join(
            f"{at(start)}|{'Unknown' if end is None else at(end)}|cpu=8,gres/{gres.replace(' ', ',gres/')}"
            for start, end, gres in self.periods
        )

    def execute(self, name, *words, **options):
        if name in self.failing or not name.startswith("sacct"):
            return super().execute(name, *words, **options)
        named = dict(word.partition("=")[::2] for word in words)
        return Outcome(0, self.sacct(named) if name == "sacct" else self.sacctmgr(words), "")


def write_samples(path, *rows):
    """Each row has the hour since MONDAY, the user, and the GPU hours held, used and outside Slurm."""
    with contextlib.closing(sqlite3.connect(path)) as connection, connection:
        connection.executescript(store.SCHEMA)
        for hour, user, *hours in rows:
            connection.execute(store.ADD_HOUR, (at(hour), 0, user, *(each * HOUR for each in hours)))
