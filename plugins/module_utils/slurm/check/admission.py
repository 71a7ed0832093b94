"""Drain the nodes of a cluster on which users' jobs cannot run, and resume the others. Runs on Slurm's controller."""

from __future__ import annotations

import contextlib
import os
import pwd
import re
from collections.abc import Collection, Iterator, Sequence

from ... import checks, values
from ...checks import CheckResult
from ...system import accounts, disks, host, managed, process, records
from .. import paths
from ..answers import NodeState
from ..client import Slurm, SlurmError, unless_down
from .jobs import UNKNOWN_STATE, await_job

RECORD = "proof-users"
RESERVATION, RESERVATION_MINUTES = "gpunode-users", 5
NAMES_SHOWN = 8
FIX = (
    "Give every user the same account on all nodes (lab_users) and a home there (shared_homes_enabled), and run "
    "cluster.yml again. List the accounts that never run jobs in slurm_cluster_local_users."
)
# For each argument NAME:HOME, this script prints the name, the user id and the type of the home's file system.
PROBE = """for each; do
  echo "${each%%:*}:$(id -u -- "${each%%:*}" 2>/dev/null):$(stat -f -c %T -- "${each#*:}/" 2>/dev/null)"
done"""


def submitters(slurm: Slurm, local_users: Collection[str]) -> list[pwd.struct_passwd]:
    """Return the users who can log in on this host or who have jobs, except locked users, whose jobs never start.

    Admins are included only if they have jobs, because an admin may have a different account on each node.
    """
    with_jobs = {job.user for job in slurm.users_jobs()} - {"root", "nobody"}
    names = ({*host.people()} - accounts.admins() | with_jobs) - {*local_users, *accounts.expired()}
    found = (pwd.getpwnam(name) for name in sorted(names) if host.has_account(name))
    return [user for user in found if accounts.has_login_shell(user) and os.path.isdir(user.pw_dir)]


def list_names(names: Sequence[str]) -> str:
    return values.first_few(names, NAMES_SHOWN)


def probe(slurm: Slurm, node: str, users: Sequence[pwd.struct_passwd]) -> dict[str, tuple[str, str]] | None:
    """Return each user's id and home file system type on the node, or None if no task can start there.

    Root can start a task without an allocation, so this also works on a full or drained node.
    """
    options = ["--no-allocate", f"--nodelist={node}", "--nodes=1", f"--job-name={paths.TEST_JOB}"]
    done = slurm.srun(*options, "sh", "-c", PROBE, "-", *(f"{user.pw_name}:{user.pw_dir}" for user in users))
    rows = re.findall(r"^([^:\n]+):(\d*):(.*)$", done.stdout, re.MULTILINE)
    return {name: (user_id, kind) for name, user_id, kind in rows} if done.ok else None


def account_problems(users: Sequence[pwd.struct_passwd], found: dict[str, tuple[str, str]]) -> str:
    """Describe the users whose account, id or home is wrong in `found`, the result of `probe`."""
    faults: dict[str, list[str]] = {}
    for user in users:
        user_id, kind = found.get(user.pw_name, ("", ""))
        if not user_id:
            fault = "no account"
        elif int(user_id) != user.pw_uid:
            fault = "another id"
        elif not kind:
            fault = "no home"
        else:
            continue
        faults.setdefault(fault, []).append(user.pw_name)
    return "; ".join(f"{fault} for {list_names(names)}" for fault, names in faults.items())


def run_job(slurm: Slurm, node: str, user: pwd.struct_passwd, *more: str) -> CheckResult:
    """Run a batch job as the user. Its output file is in the user's home, which tests write access there."""
    name, tiers = f".{paths.TEST_JOB}-{os.urandom(4).hex()}", slurm.partition_tiers(node)
    lowest = ",".join(partition for partition, tier in tiers.items() if tier == min(tiers.values()))
    options = [f"--job-name={paths.TEST_JOB}", f"--nodelist={node}", f"--partition={lowest}", "--time=1", "--mem=100"]
    options += ["--no-requeue", f"--chdir={user.pw_dir}", f"--output={name}", f"--wrap=rm {name}", *more]
    what = f"a batch job of {user.pw_name} from {user.pw_dir}"
    try:
        job = slurm.submit(*options, user=user.pw_name)
    except SlurmError as error:
        return checks.not_provable(f"{what} on {node}, because Slurm refused it: {error.output}", retry=True)
    state = await_job(slurm, job, start_seconds=10)
    if state in ("PENDING", UNKNOWN_STATE):
        unless_down(slurm.cancel, job)
        cause = "it has no room" if state == "PENDING" else "squeue did not answer"
        return checks.not_provable(f"{what} on {node}, because {cause}", "The next run tries again.", retry=True)
    if state not in ("COMPLETED", ""):
        return checks.failed(f"{what} failed on {node}", f"Check that {user.pw_name} can write in that folder there.")
    return checks.passed(f"{node} ran {what}")


def other_nodes(slurm: Slurm) -> dict[str, NodeState]:
    """Return the nodes that respond, except this host's own."""
    own = slurm.config().node
    return {node.name: node for node in slurm.nodes() if node.name != own and not node.has("NOT_RESPONDING")}


@contextlib.contextmanager
def reserved(slurm: Slurm, node: str, user: str) -> Iterator[list[str]]:
    """Reserve the node for the user, and yield the sbatch options that put a job into the reservation."""
    slurm.end_reservation(RESERVATION)
    created = slurm.reserve(RESERVATION, RESERVATION_MINUTES, node, user)
    try:
        yield [f"--reservation={RESERVATION}"] if created else []
    finally:
        process.wait_until(lambda: slurm.end_reservation(RESERVATION), 30)


def admit_node(slurm: Slurm, node: str, users: Sequence[pwd.struct_passwd], problem: str) -> CheckResult:
    def drain(result: CheckResult) -> CheckResult:
        slurm.drain(node, f"{paths.USERS_MARK} {result['evidence']}")
        return checks.failed(f"The node {node} is drained: {result['evidence']}.", result["fix"])

    if problem:
        return drain(checks.failed(problem, FIX))
    with reserved(slurm, node, users[0].pw_name) as options:
        slurm.undrain(node)
        result = run_job(slurm, node, users[0], *options)
        return drain(result) if result["status"] == "failed" else result


def admit(slurm: Slurm, names: Collection[str], local_users: Collection[str], force: bool) -> dict[str, object]:
    """Drain or resume each named node.

    A test job runs on a node unless the node has already passed with the same users and homes.
    """
    users, passed, results, local = submitters(slurm, local_users), records.load(RECORD).get("nodes", {}), [], []
    before = other_nodes(slurm)
    for node, state in before.items():
        is_ours = state.reason.startswith(paths.USERS_MARK)
        found = probe(slurm, node, users) if node in names and (is_ours or state.takes_jobs) else None
        if found is None:
            continue
        problem, fingerprint = account_problems(users, found), managed.digest(found)
        if not problem and not all(disks.NETWORK.fullmatch(kind) for _id, kind in found.values()):
            local.append(node)
        if not users:
            slurm.undrain(node)
        elif problem or is_ours or passed.get(node) != fingerprint or force:
            results.append(admit_node(slurm, node, users, problem))
            passed[node] = fingerprint if results[-1]["status"] == "passed" else None
    records.save(RECORD, nodes=passed)
    note = f"{list_names(local)}: the users' homes are not shared, so a job finds only the files that are on its node"
    changed = any(before.get(node, state).reason != state.reason for node, state in other_nodes(slurm).items())
    return {"changed": changed, "checks": results, "notes": [note] * bool(local)}


def examine(slurm: Slurm, local_users: Collection[str]) -> list[CheckResult]:
    """Run the same checks as `admit` for the report, without draining or resuming any node."""
    users, results = submitters(slurm, local_users), []
    for node, state in other_nodes(slurm).items() if users else ():
        found = probe(slurm, node, users)
        if found is None:
            results.append(checks.not_provable(f"the accounts on {node}, because no task could be started there"))
        elif account_problems(users, found):
            results.append(checks.failed(f"The node {node} has {account_problems(users, found)}.", FIX))
        elif state.takes_jobs:
            results.append(run_job(slurm, node, users[0]))
    return results
