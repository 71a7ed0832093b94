"""Read and set a file system's own quotas for users, with the programs of the package quota."""

from __future__ import annotations

import csv
from typing import NamedTuple

from ...errors import Refusal
from ...system import process


class Use(NamedTuple):
    mib: int
    files: int
    limit_mib: int = 0  # 0 means unlimited


def are_enforced(mount: str) -> bool:
    # The exit status is the same without quotas and on an error. XFS can count without enforcing.
    said = process.run(["quotaon", "--print-state", "--verbose", "--user", mount]).stdout
    return any(line.endswith((" is on", " is on (enforced)")) for line in said.splitlines())


def report(mount: str) -> dict[int, Use]:
    """Return the use by user id. It is empty if the file system keeps no quotas."""
    done = process.run(["repquota", "--user", "--no-names", "--output=csv", mount])
    rows = (row for row in csv.reader(done.stdout.splitlines()) if done.ok and row and row[0].startswith("#"))
    return {int(row[0][1:]): Use(int(row[3]) // 1024, int(row[7]), int(row[5]) // 1024) for row in rows}


def set_limit(mount: str, uid: int, mib: int) -> None:
    done = process.run(["setquota", "--user", str(uid), "0", str(mib * 1024), "0", "0", mount])
    if not done.ok:
        raise Refusal(f"The quota of user {uid} on {mount} could not be set: {done.text}")
