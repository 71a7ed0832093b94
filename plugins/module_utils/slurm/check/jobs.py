"""Run test jobs on this node the way its users do, with srun and with sbatch."""

from __future__ import annotations

import glob
import inspect
import json
import re

from ... import checks
from ...app import interface as app
from ...checks import CheckResult
from ...errors import Fault
from ...hardware import probe
from ...system import process
from .. import config, confinement, folders, paths, syntax
from ..apply import protection
from ..client import Slurm, SlurmError, unless_down
from ..paths import TEST_JOB
from . import verdict
from .daemons import NODE_SECONDS, Checker

JOB_SECONDS = 150
FULL = checks.not_provable("a job, because other jobs fill the node", "The next run tries again.", retry=True)
RESERVED = checks.not_provable("a job, because the node is reserved", "The next run tries again.", retry=True)
NO_ROOM = checks.not_provable(
    "a job, because the queue has reached MaxJobCount", "The next run tries again.", retry=True
)
UNUSABLE = checks.not_provable(
    "a job, because its GPU is offline or in use outside Slurm", "The next run tries again.", retry=True
)
BUSY = re.compile(r"nodes are busy|Immediate execution impossible|Required node not available")
DENIED = re.compile(r"not permitted|(permission|access) denied|invalid account|invalid qos", re.IGNORECASE)
FIX = "Fix the error that Slurm reports, and run again."
UNKNOWN_STATE = "unknown to squeue"


def job_state(slurm: Slurm, number: int) -> str:
    """The state is empty if Slurm has forgotten the job."""
    try:
        job = slurm.job(number)
    except SlurmError:
        return UNKNOWN_STATE
    return job.state if job else ""


def await_job(slurm: Slurm, job: int, start_seconds: int) -> str:
    """Wait for a batch job to start and then to end, and return its last state."""
    if not process.wait_until(lambda: job_state(slurm, job) != "PENDING", start_seconds):
        return "PENDING"
    process.wait_until(lambda: job_state(slurm, job) not in ("CONFIGURING", "RUNNING", "COMPLETING"), JOB_SECONDS)
    return job_state(slurm, job)


class JobCheck:
    def __init__(self, checker: Checker) -> None:
        self.checker, self.slurm, self.node = checker, checker.slurm, checker.node
        self.reservations = self.slurm.reservations(self.node)
        self.request = [f"--job-name={TEST_JOB}", *self.placement(), *self.reservation()]

    def placement(self) -> list[str]:
        """Return the options that choose the test job's node and partitions.

        In a cluster, the default partition may not include this node. With preemption, only the partitions of the
        lowest tier are used, so that the test job preempts no other job.
        """
        preempts = "partition_prio" in self.checker.settings.get("preempttype", "")
        if not (self.checker.config.in_cluster or preempts):
            return []
        tiers = self.slurm.partition_tiers(self.node)
        listed = [name for name, tier in tiers.items() if not preempts or tier == min(tiers.values())]
        return [f"--nodelist={self.node}", f"--partition={','.join(listed)}"]

    def reservation(self) -> list[str]:
        """Return options that run the job in the active reservation, or make it end before the next one begins."""
        active = sorted((name for name, now in self.reservations.items() if now), key=protection.RESERVATION.__ne__)
        return [f"--reservation={active[0]}"] if active else ["--time=1"] * bool(self.reservations)

    def srun(self, user: str, device_files: list[str], patience: int) -> process.Outcome:
        python = process.python_for(user)
        if python is None:
            return process.Outcome(1, "", f"no Python 3.8 that {user} may run: permission denied")
        one_gpu = "--gpus=1" if "cons_tres" in self.checker.settings.get("selecttype", "") else "--gres=gpu:1"
        request = [*self.request, f"--immediate={patience}", *([one_gpu] if device_files else [])]
        job = [python, "-I", "-c", inspect.getsource(probe), *device_files]
        return self.slurm.srun(*request, *job, seconds=JOB_SECONDS, user=user)

    def sbatch(self, user: str, wait: bool) -> list[CheckResult]:
        """Unlike srun, sbatch needs slurmctld to store the script and slurmd to spool it."""
        options = [*self.request, "--no-requeue", "--output=/dev/null", *([] if wait else ["--hold"])]
        try:
            job = self.slurm.submit(*options, "--wrap=true", user=user)
        except SlurmError as error:
            raise self.checker.failure("sbatch did not accept a test job.", FIX, "slurmctld", error.output) from error
        # Slurm's default scheduler looks at a batch job after three seconds. Another job may take the place first.
        state = await_job(self.slurm, job, start_seconds=8) if wait else job_state(self.slurm, job)
        if state == "PENDING":
            self.slurm.cancel(job)
            return [checks.passed("sbatch accepted a job")]
        if state not in ("COMPLETED", ""):
            raise self.checker.failure(f"The batch job {job}, a test job, is {state}.", FIX, "slurmd")
        return [checks.passed(f"sbatch ran job {job}")]

    def accounted(self, job: int) -> list[CheckResult]:
        if self.checker.settings.get("accountingstoragetype") != paths.ACCOUNTING_STORAGE:
            return []

        if not process.wait_until(
            lambda: TEST_JOB in (unless_down(self.slurm.accounted_names, job) or ()), NODE_SECONDS
        ):
            raise self.checker.failure(f"sacct does not know the test job {job}.", "Check slurmdbd.", "slurmctld")
        return [checks.passed("sacct has that job")]

    def launch(self) -> list[CheckResult]:
        """Test the prologs and plugins on a full node, where root can still start a task without an allocation."""
        options = ["--no-allocate", f"--nodelist={self.node}", "--nodes=1", f"--job-name={TEST_JOB}"]
        done = self.slurm.srun(*options, "true", seconds=NODE_SECONDS)
        if not done.ok:
            fix = (
                "Fix the error that Slurm reports. If a prolog fails only because the task has no job of its own, "
                f"run again when the node has room, or with {paths.ROLE}_force=true."
            )
            raise self.checker.failure(
                "A test task, started beside the running jobs, failed.", fix, "slurmd", done.text
            )
        return [checks.passed("a task started beside the running jobs")]

    def judge(self, report: str, user: str) -> list[CheckResult]:
        job, cgroup_conf = json.loads(report), config.settings(syntax.parse_lines(self.slurm.read("cgroup.conf")))
        confined = confinement.confines_devices(self.checker.settings, cgroup_conf)
        # The first job's record reaches the database while the second one runs.
        results = [*verdict.judge_job(job, user, confined), *self.sbatch(user, wait=True)]
        results += self.accounted(int(job["job"]))
        reason = self.slurm.node(self.node).reason
        if verdict.SCRIPT_FAILED.match(reason):
            raise self.checker.failure(f"A test job left the node drained: {reason}.", FIX, "slurmd")
        return results

    def run(self, try_launch: bool = False) -> list[CheckResult]:
        full = folders.without_room(self.checker.settings, self.slurm.config_dir, self.checker.daemons)
        if full:
            raise Fault(f"The disk of {', '.join(full)} is full.", "Make room there before slurmctld restarts.")
        device_files = list(config.gres_devices(self.slurm.read("gres.conf"), self.node))
        # With AutoDetect, gres.conf lists no device files.
        if config.gpu_count(self.checker.config.nodes[self.node]) and not device_files:
            device_files = sorted(glob.glob("/dev/nvidia[0-9]*"))
        if self.slurm.room_in_queue() < 2:
            return [NO_ROOM]
        # The collection's own checks use the GPUs outside Slurm, and the sampler may have just seen that.
        if app.health()["occupied"]:
            process.run([paths.COMMAND, "health"], NODE_SECONDS)
        busy = bool(self.slurm.jobs("RUNNING,COMPLETING"))
        reserved = bool(set(self.reservations) - {protection.RESERVATION})
        # An ordinary user's job tests more than root's, but the site's rules may reject the user nobody.
        for user in ("nobody", "root"):
            done = self.srun(user, device_files, 2 if busy else 10 if reserved else 60)
            if done.ok or not DENIED.search(done.stderr):
                break
        if paths.REFUSED_MARK in done.stderr:
            return [*self.sbatch(user, wait=False), UNUSABLE]
        report = re.search(r"^proof (\{.*\})$", done.stdout, re.MULTILINE)
        if done.ok and report:
            return self.judge(report[1], user)
        if (busy or reserved) and BUSY.search(done.stderr):
            return [*self.sbatch(user, wait=False), *(self.launch() if try_launch else []), FULL if busy else RESERVED]
        if reserved and DENIED.search(done.stderr):
            return [RESERVED]
        raise self.checker.failure("The test job failed.", FIX, "slurmd", done.text)
