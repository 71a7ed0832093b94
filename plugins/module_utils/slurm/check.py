"""Check Slurm: both daemons answer, the node takes jobs, and a test job runs."""

from __future__ import annotations

import glob
import inspect
import json
import os
import re
import socket
import sys
from collections.abc import Sequence

from .. import checks, values
from ..checks import CheckResult
from ..errors import Fault, Refusal
from ..hardware import probe
from ..system import network, process, records
from ..system.services import log_tail
from . import config, confinement, gres, paths, services, syntax, verdict
from .install import Install

RECORD = "proof-slurm"
NODE_SECONDS = 90
JOB_SECONDS = 150
FULL = checks.not_provable("a job, as other jobs fill the node", "The next run tries again.", retry=True)
BUSY = re.compile(r"nodes are busy|Immediate execution impossible")
DENIED = re.compile(r"not permitted|permission denied|invalid account|invalid qos", re.IGNORECASE)


class DrainedError(Fault):
    """An admin has taken the node out of service, which says nothing about its configuration."""


class Checker:
    def __init__(self, slurm: Install) -> None:
        self.slurm, self.config = slurm, slurm.config()
        self.settings, self.daemons = self.config.settings, self.config.daemons
        self.ports = {daemon: services.port(self.settings, daemon) for daemon in paths.DAEMONS}
        self.node = self.config.node or syntax.short_name(socket.gethostname())
        if not (slurm.installed and self.config.nodes and self.daemons):
            raise Refusal(f"No Slurm is set up in {slurm.config_dir}. Run site.yml first, with the same variables.")

    def failure(self, cause: str, fix: str, daemon: str, output: str = "") -> Fault:
        log = self.settings.get(f"{daemon}logfile")
        tail = log_tail(log)
        return Fault(cause, fix, "\n".join(filter(None, [output, tail and f"The end of {log}:", tail])))

    def reach(self, daemon: str, name: str, address: str) -> None:
        if not network.answers(address, self.ports[daemon]):
            raise Fault(
                f"{self.node} cannot reach {daemon} on {name}, at {address} port {self.ports[daemon]}.",
                "Open that port in the firewalls between them, or name another address in slurm_cluster_address.",
            )

    def open_ports(self) -> list[str]:
        """A warning for a single node whose daemons listen beyond loopback."""
        ports = [port for port in self.ports.values() if not all(map(network.is_loopback, network.listeners(port)))]
        warning = (
            f"TCP {' and '.join(map(str, ports))} accept connections from the network. To close them, "
            f"map {socket.gethostname()} to 127.0.0.1 in /etc/hosts and run again, or use a firewall."
        )
        return [warning] if ports and not self.config.in_cluster else []

    def check_daemons(self) -> None:
        if "slurmctld" not in self.daemons:
            self.reach("slurmctld", *self.config.controller)
        questions = {"slurmctld": ["ping"], **({"slurmd": ["show", "slurmd"]} if "slurmd" in self.daemons else {})}
        for daemon, question in questions.items():
            if daemon in self.daemons and not network.listeners(self.ports[daemon]):
                raise self.failure(f"{daemon} is not running.", f"Run site.yml, or: systemctl start {daemon}", daemon)
            answer = self.slurm.run("scontrol", *question, node=self.node)
            if not answer.ok or re.search(r" is DOWN", answer.stdout):
                fix = "Check that munged runs; if it does, end the daemon and run site.yml."
                if self.config.in_cluster:
                    fix = "Check that this host has the controller's munge key and time."
                raise self.failure(f"{daemon} does not answer.", fix, daemon, answer.text)

    def node_state(self) -> tuple[str, str]:
        shown = self.slurm.run("scontrol", "show", "node", self.node)
        state, reason = (re.search(pattern, shown.stdout) for pattern in (r"\bState=(\S+)", r"\bReason=(.*)"))
        # Before 22.05 a node that does not respond is marked with a star.
        return (state[1].replace("*", "+NOT_RESPONDING"), reason[1] if reason else "") if state else ("", shown.text)

    def await_node(self, may_resume: bool, undone: bool = False) -> bool:
        """Wait until the node takes jobs; say whether it had to be resumed."""
        if "slurmd" not in self.daemons:
            return False
        resumed = False

        def settled() -> bool:
            nonlocal resumed
            state, reason = self.node_state()
            if may_resume and not resumed and reason.startswith(paths.HEALTH_MARK):
                script = f"{self.slurm.config_dir}/{paths.HEALTH_SCRIPT}"
                if os.path.exists(script):
                    process.run([script], NODE_SECONDS)
                else:
                    self.slurm.run("scontrol", "update", f"NodeName={self.node}", "State=RESUME")
                resumed = True
                return False
            if may_resume and not resumed and verdict.drained_by_slurm(state, reason, undone):
                resumed = self.slurm.run("scontrol", "update", f"NodeName={self.node}", "State=RESUME").ok
                return False
            return verdict.takes_jobs(state) or "DRAIN" in state or verdict.held_by_admin(state, reason)

        process.wait_until(settled, NODE_SECONDS)
        state, reason = self.node_state()
        if not verdict.takes_jobs(state):
            said = f"The node {self.node} takes no jobs: it is {state}, for the reason: {reason}."
            if verdict.held_by_admin(state, reason):
                raise DrainedError(said, f"It stays so until: scontrol update NodeName={self.node} State=RESUME")
            raise self.failure(said, "Remove the cause, and run site.yml or resume the node.", "slurmctld")
        return resumed

    def placement(self) -> list[str]:
        """In a cluster, this very node, which the default partition may lack."""
        if not self.config.in_cluster:
            return []
        listed = self.slurm.run("sinfo", "--noheader", "--Node", f"--nodes={self.node}", "--format=%R").stdout.split()
        return [f"--nodelist={self.node}", f"--partition={','.join(listed)}"]

    def srun(self, user: str, device_files: list[str], patience: int) -> process.Outcome:
        pythons = ("/usr/bin/python3", os.path.realpath(sys.executable))
        check = "import sys, ctypes; sys.exit(sys.version_info < (3, 8))"
        python = next((path for path in pythons if process.run([path, "-c", check], user=user).ok), None)
        if python is None:
            return process.Outcome(1, "", f"no Python 3.8 that {user} may run: permission denied")
        one_gpu = "--gpus=1" if "cons_tres" in self.settings.get("selecttype", "") else "--gres=gpu:1"
        request = ["--job-name=gpunode-proof", f"--immediate={patience}", *([one_gpu] if device_files else [])]
        request += self.placement()
        job = [python, "-I", "-c", inspect.getsource(probe), *device_files]
        return self.slurm.run("srun", *request, *job, seconds=JOB_SECONDS, user=user)

    def check_record(self, job: str) -> list[CheckResult]:
        if self.settings.get("accountingstoragetype") != paths.ACCOUNTING_STORAGE:
            return []

        def ask() -> process.Outcome:
            return self.slurm.run("sacct", "--noheader", "--allusers", "--format=JobName%20", f"--jobs={job}")

        if not process.wait_until(lambda: "gpunode-proof" in ask().stdout, NODE_SECONDS):
            raise self.failure(f"sacct does not know the test job {job}.", "Check slurmdbd.", "slurmctld", ask().text)
        return [checks.passed("sacct has that job")]

    def run_job(self) -> list[CheckResult]:
        device_files = list(gres.listed(self.slurm.read("gres.conf"), self.node))
        # With AutoDetect, gres.conf names none.
        if gres.counted(self.config.nodes[self.node]) and not device_files:
            device_files = sorted(glob.glob("/dev/nvidia[0-9]*"))
        busy = bool(self.slurm.run("squeue", "--noheader", "--states=RUNNING,COMPLETING").stdout.strip())
        # An ordinary user's job proves more than root's, but the site's rules may shut this one out.
        for user in ("nobody", "root"):
            done = self.srun(user, device_files, 2 if busy else 60)
            if done.ok or not DENIED.search(done.stderr):
                break
        report = re.search(r"^proof (\{.*\})$", done.stdout, re.MULTILINE)
        if done.ok and report:
            job, cgroup_conf = (
                json.loads(report[1]),
                config.settings(syntax.parse_lines(self.slurm.read("cgroup.conf"))),
            )
            confined = confinement.confines_devices(self.settings, cgroup_conf)
            return [*verdict.judge_job(job, user, confined), *self.check_record(job["job"])]
        if busy and BUSY.search(done.stderr):
            return [FULL]
        raise self.failure(
            "The test job failed.", "Remove the cause that Slurm names, and run again.", "slurmd", done.text
        )


def check_host(
    slurm: Install, fingerprint: str = "", force: bool = True, may_resume: bool = False
) -> dict[str, object]:
    """With `may_resume`, a node that Slurm drained is resumed, and an admin's drain is a result instead of an error."""
    checker = Checker(slurm)
    try:
        checker.check_daemons()
        resumed = checker.await_node(may_resume)
    except Refusal as refusal:
        records.forget(RECORD)
        if isinstance(refusal, DrainedError) and may_resume:
            return {"checks": [refusal.result]}
        raise
    if "slurmd" not in checker.daemons:
        return {"checks": [checks.passed("slurmctld answers")]}
    fingerprint = fingerprint or records.load(RECORD).get("fingerprint", "")
    job = checks.run_once(RECORD, fingerprint, force or resumed, checker.run_job) if fingerprint else checker.run_job()
    results = [checks.passed("both daemons answer, and the node takes jobs"), *job]
    return {"changed": resumed, "checks": results, "notes": checker.open_ports()}


def run_across(slurm: Install, names: Sequence[str]) -> CheckResult:
    listed = slurm.run("sinfo", "--noheader", "--Node", "--format=%N %T %P").stdout
    idle = sorted(set(re.findall(r"^(\S+) idle \S+\*$", listed, re.MULTILINE)) & set(names))
    if not set(idle) - {slurm.config().node}:
        return checks.not_provable("a job across nodes, as no other node is idle")
    request = ["--job-name=gpunode-proof", "--immediate=20", f"--nodelist={','.join(idle)}", f"--ntasks={len(idle)}"]
    done = slurm.run("srun", *request, "printenv", "SLURMD_NODENAME", seconds=JOB_SECONDS)
    if BUSY.search(done.stderr):
        return checks.not_provable("a job across nodes, as other jobs came first")
    if sorted(done.stdout.split()) != idle:
        fix = "srun listens on ports of its own: let the hosts reach each other on all ports, or set SrunPortRange."
        raise Fault(f"A job on {', '.join(idle)} failed.", fix, done.text)
    return checks.passed(f"one job ran on {values.plural(len(idle), 'node')}")


def check_cluster(slurm: Install, names: Sequence[str]) -> dict[str, object]:
    """The controller reaches each of these nodes, and one job spans those that are idle."""
    checker = Checker(slurm)
    nodes = [name for name in names if name in checker.config.nodes]
    for name in nodes:
        checker.reach("slurmd", name, checker.config.nodes[name]["nodeaddr"])
    reached = checks.passed(f"the controller reaches {values.plural(len(nodes), 'node')}")
    return {"checks": [reached, run_across(slurm, nodes)]}
