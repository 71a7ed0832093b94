"""Check a host after a run, or a whole cluster."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Mapping, Sequence

from ... import checks, values
from ...checks import CheckResult
from ...errors import Fault, Refusal
from ...system import check_records, files, records
from .. import config, paths
from ..apply import protection
from ..client import Slurm
from .daemons import AwaitsUsersError, Checker, DrainedError
from .jobs import BUSY, JOB_SECONDS, JobCheck

RECORD = "proof-slurm"
HEALTHY = "both daemons answer, and the node takes jobs"
# The keys of slurm.conf that affect how a task is launched.
LAUNCH_KEY = re.compile(r"prolog|plugin|plugstack|launch|proctrack|usepam|propagate|mpi|container|acctgather|namespace")


def changes_launch(slurm: Slurm) -> bool:
    """Whether the change under test affects how tasks are launched."""
    kept = slurm.checkpoint().get("files")
    if not kept:
        return False
    old, new = config.settings(slurm.checkpoint_lines()), slurm.config().settings
    others = [f"{slurm.config_dir}/cgroup.conf", *slurm.record()["site_files"]]
    keys = (key for key in {*old, *new} if old.get(key) != new.get(key))
    return any(map(LAUNCH_KEY.search, keys)) or any(
        kept.get(path, {}).get("content") != files.read(path) for path in others
    )


def compare_queue(slurm: Slurm, before: Mapping[str, list[str]], forced: bool) -> list[str]:
    """Fail if the change has killed or blocked a job. If the change was forced, return a note instead."""
    harm = "; ".join(protection.harm_since(slurm, before)) if before else ""
    if harm and not forced:
        fix = f"Wait until the waiting jobs have run, or set {paths.ROLE}_force=true to go on without them."
        raise Fault(f"After the change, {harm}.", fix)
    return [f"After the change, {harm}."] if harm else []


def check_host(
    slurm: Slurm,
    fingerprint: str = "",
    force: bool = True,
    may_resume: bool = False,
    queue_before: Mapping[str, list[str]] | None = None,
    may_lose_jobs: bool = False,
) -> dict[str, object]:
    """Check the daemons, the node's state and the queue, and run the test jobs.

    With `may_resume`, a node that Slurm drained is resumed, and a drain by an admin is returned as a failed check
    instead of being raised.
    """
    checker, resumed = Checker(slurm), False
    try:
        checker.check_daemons()
        resumed = checker.await_node(may_resume)
        results = [checks.passed(HEALTHY if checker.config.node else "slurmctld answers")]
    except Refusal as refusal:
        records.forget(RECORD)
        if not (isinstance(refusal, DrainedError) and may_resume):
            raise
        later = checks.not_provable(
            "a test job, because the node was drained until its users' jobs can run", retry=True
        )
        results = [later if isinstance(refusal, AwaitsUsersError) else refusal.result]
    notes = [*compare_queue(slurm, queue_before or {}, may_lose_jobs), *checker.open_ports()]

    def run_jobs() -> list[CheckResult]:
        return JobCheck(checker).run(try_launch=changes_launch(slurm) and not may_lose_jobs)

    if checker.config.node and results[0]["status"] == "passed":
        fingerprint = fingerprint or records.load(RECORD).get("fingerprint", "")
        results += (
            check_records.run_once(RECORD, fingerprint, force or resumed, run_jobs) if fingerprint else run_jobs()
        )
    unchecked = any(result["retry"] or result["status"] == "failed" for result in results)
    return {"changed": resumed, "checks": results, "notes": notes, "unchecked": unchecked}


def check_unchanged(slurm: Slurm) -> dict[str, object]:
    """Repeat the checks that need no job, while the facts are gathered. That spares a run without changes one call.

    Return the result under the fingerprint of the last test jobs, or nothing if the host needs more than a look.
    """
    passed = records.load(RECORD)
    with contextlib.suppress(Refusal):
        checker = Checker(slurm)
        checker.check_daemons()
        if passed and checker.config.node and slurm.node(checker.node).takes_jobs:
            jobs = check_records.recorded(passed, passed["fingerprint"]) or []
            return {passed["fingerprint"]: {"checks": [checks.passed(HEALTHY), *jobs], "notes": checker.open_ports()}}
    return {}


def run_across(slurm: Slurm, names: Sequence[str]) -> CheckResult:
    default = next((keys["partitionname"] for keys in slurm.show("partitions") if keys["default"] == "YES"), None)
    idle = sorted(
        {node.name for node in slurm.nodes() if node.state == "IDLE" and default in node.partitions} & set(names)
    )
    if not set(idle) - {slurm.config().node}:
        return checks.not_provable("a job across nodes, because no other node is idle")
    request = [
        f"--job-name={paths.TEST_JOB}",
        "--immediate=20",
        f"--nodelist={','.join(idle)}",
        f"--ntasks={len(idle)}",
    ]
    done = slurm.srun(*request, "printenv", "SLURMD_NODENAME", seconds=JOB_SECONDS)
    if BUSY.search(done.stderr):
        return checks.not_provable("a job across nodes, because other jobs took the nodes first")
    if sorted(done.stdout.split()) != idle:
        fix = "srun listens on random ports. Allow all ports between the hosts, or set SrunPortRange and allow those."
        raise Fault(f"A job on {', '.join(idle)} failed.", fix, done.text)
    return checks.passed(f"one job ran on {values.plural(len(idle), 'node')}")


def check_cluster(slurm: Slurm, names: Sequence[str]) -> dict[str, object]:
    """Check that the controller reaches each named node, and run one job across the idle ones."""
    checker = Checker(slurm)
    nodes = [name for name in names if name in checker.config.nodes]
    for name in nodes:
        checker.reach("slurmd", name, checker.config.nodes[name]["nodeaddr"])
    reached = checks.passed(f"the controller reaches {values.plural(len(nodes), 'node')}")
    return {"checks": [reached, run_across(slurm, nodes)]}
