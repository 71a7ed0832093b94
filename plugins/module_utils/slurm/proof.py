"""Prove Slurm: both daemons answer, the node takes jobs, and a job runs."""

from __future__ import annotations

import glob
import inspect
import ipaddress
import json
import os
import re
import socket
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from .. import values
from ..errors import Fault, Refusal
from ..hardware import probe
from ..system import daemons, host, network, process, records
from . import accounting, confinement, gres, layout, paths, scripts, services, syntax, verdict
from .install import Install

RECORD = "proof-slurm"
NODE_SECONDS = 90
JOB_SECONDS = 150
FULL = "a job, as other jobs fill the node. The next run tries again."
BUSY = re.compile(r"nodes are busy|Immediate execution impossible")
DENIED = re.compile(r"not permitted|permission denied|invalid account|invalid qos", re.IGNORECASE)


class HeldError(Fault):
    """An admin has taken the node out of service, which says nothing of its configuration."""


class Proof:
    def __init__(self, slurm: Install) -> None:
        self.slurm = slurm
        self.layout = place = layout.read(slurm.read("slurm.conf"), socket.gethostname())
        self.conf, self.nodes, self.in_cluster, self.duties = (
            place.settings,
            place.nodes,
            place.in_cluster,
            place.duties,
        )
        self.node = place.node or syntax.short_name(socket.gethostname())
        if not (slurm.installed and self.nodes and self.duties):
            raise Refusal(f"No Slurm is set up in {slurm.config_dir}. Run site.yml first, with the same variables.")

    def failure(self, cause: str, cure: str, daemon: str, output: str = "") -> Fault:
        log = self.conf.get(f"{daemon}logfile")
        tail = daemons.log_tail(log)
        return Fault(cause, cure, "\n".join(filter(None, [output, tail and f"The end of {log}:", tail])))

    def port(self, daemon: str) -> int:
        return services.first_port(self.conf.get(f"{daemon}port", services.PORTS[daemon]), daemon)

    def listeners(self, daemon: str) -> tuple[int, list[str]]:
        return self.port(daemon), network.listeners(self.port(daemon))

    def reach(self, daemon: str, name: str, address: str) -> None:
        if not network.answers(address, self.port(daemon)):
            raise Fault(
                f"{self.node} cannot reach {daemon} on {name}, at {address} port {self.port(daemon)}.",
                "Open that port in the firewalls between them, or name another address in slurm_cluster_address.",
            )

    def open_ports(self) -> list[int]:
        listening = map(self.listeners, paths.DAEMONS)
        return [port for port, at in listening if not all(ipaddress.ip_address(one).is_loopback for one in at)]

    def check_daemons(self) -> None:
        if "slurmctld" not in self.duties:
            self.reach("slurmctld", *self.layout.controller)
        questions = {"slurmctld": ["ping"], **({"slurmd": ["show", "slurmd"]} if "slurmd" in self.duties else {})}
        for daemon, question in questions.items():
            if daemon in self.duties and not self.listeners(daemon)[1]:
                raise self.failure(f"{daemon} is not running.", f"Run site.yml, or: systemctl start {daemon}", daemon)
            answer = self.slurm.run("scontrol", *question, node=self.node)
            if not answer.ok or re.search(r" is DOWN", answer.stdout):
                cure = "Check that munged runs; if it does, end the daemon and run site.yml."
                cure = "Check that this host has the controller's munge key and time." if self.in_cluster else cure
                raise self.failure(f"{daemon} does not answer.", cure, daemon, answer.text)

    def node_state(self) -> tuple[str, str]:
        shown = self.slurm.run("scontrol", "show", "node", self.node)
        state, reason = (re.search(pattern, shown.stdout) for pattern in (r"\bState=(\S+)", r"\bReason=(.*)"))
        # Before 22.05 a node that does not respond is marked with a star.
        return (state[1].replace("*", "+NOT_RESPONDING"), reason[1] if reason else "") if state else ("", shown.text)

    def await_node(self, may_resume: bool, undone: bool = False) -> bool:
        """Wait until the node takes jobs; say whether it had to be resumed."""
        if "slurmd" not in self.duties:
            return False
        resumed = False

        def settled() -> bool:
            nonlocal resumed
            state, reason = self.node_state()
            if may_resume and not resumed and reason.startswith(scripts.HEALTH_MARK):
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
                raise HeldError(said, f"It stays so until: scontrol update NodeName={self.node} State=RESUME")
            raise self.failure(said, "Remove the cause, and run site.yml or resume the node.", "slurmctld")
        return resumed

    def placement(self) -> list[str]:
        """In a cluster, this very node, which the default partition may lack."""
        if not self.in_cluster:
            return []
        listed = self.slurm.run("sinfo", "--noheader", "--Node", f"--nodes={self.node}", "--format=%R").stdout.split()
        return [f"--nodelist={self.node}", f"--partition={','.join(listed)}"]

    def srun(self, user: str, device_files: list[str], patience: int) -> process.Outcome:
        pythons = ("/usr/bin/python3", os.path.realpath(sys.executable))
        check = "import sys, ctypes; sys.exit(sys.version_info < (3, 8))"
        python = next((path for path in pythons if process.run([path, "-c", check], user=user).ok), None)
        if python is None:
            return process.Outcome(1, "", f"no Python 3.8 that {user} may run: permission denied")
        one_gpu = "--gpus=1" if "cons_tres" in self.conf.get("selecttype", "") else "--gres=gpu:1"
        request = ["--job-name=gpunode-proof", f"--immediate={patience}", *([one_gpu] if device_files else [])]
        request += self.placement()
        job = [python, "-I", "-c", inspect.getsource(probe), *device_files]
        return self.slurm.run("srun", *request, *job, seconds=JOB_SECONDS, user=user)

    def check_record(self, job: str) -> list[str]:
        if self.conf.get("accountingstoragetype") != accounting.STORAGE:
            return []

        def ask() -> process.Outcome:
            return self.slurm.run("sacct", "--noheader", "--allusers", "--format=JobName%20", f"--jobs={job}")

        if not process.wait_until(lambda: "gpunode-proof" in ask().stdout, NODE_SECONDS):
            raise self.failure(f"sacct does not know the proof job {job}.", "Check slurmdbd.", "slurmctld", ask().text)
        return ["sacct has that job"]

    def run_job(self) -> dict[str, list[str]] | None:
        """None: other jobs leave no room for one now."""
        device_files = list(gres.listed(self.slurm.read("gres.conf"), self.node))
        # With AutoDetect, gres.conf names none.
        if gres.counted(self.nodes[self.node]) and not device_files:
            device_files = sorted(glob.glob("/dev/nvidia[0-9]*"))
        busy = bool(self.slurm.run("squeue", "--noheader", "--states=RUNNING,COMPLETING").stdout.strip())
        # An ordinary user's job proves more than root's, but the site's rules may shut this one out.
        for user in ("nobody", "root"):
            done = self.srun(user, device_files, 2 if busy else 60)
            if done.ok or not DENIED.search(done.stderr):
                break
        report = re.search(r"^proof (\{.*\})$", done.stdout, re.MULTILINE)
        if done.ok and report:
            confined = confinement.confines_devices(self.conf, syntax.parse(self.slurm.read("cgroup.conf")))
            found = verdict.judge_job(json.loads(report[1]), user, confined)
            found["proved"] += self.check_record(json.loads(report[1])["job"])
            return found
        if busy and BUSY.search(done.stderr):
            return None
        raise self.failure(
            "The proof job failed.", "Remove the cause that Slurm names, and run again.", "slurmd", done.text
        )


def prove_together(proof: Proof, names: Sequence[str]) -> dict[str, Any]:
    """From the controller: it reaches each of these nodes, and one job spans those that are idle."""
    for name in (name for name in names if name in proof.nodes):
        proof.reach("slurmd", name, proof.nodes[name]["nodeaddr"])
    listed = proof.slurm.run("sinfo", "--noheader", "--Node", "--format=%N %T %P").stdout
    idle = sorted(set(re.findall(r"^(\S+) idle \S+\*$", listed, re.MULTILINE)) & set(names))
    proved = [f"the controller reaches {values.plural(len(set(names) & set(proof.nodes)), 'node')}"]
    if not set(idle) - {proof.node}:
        return {"proved": proved, "unproved": ["a job across nodes, as no other is idle"]}
    request = ["--job-name=gpunode-proof", "--immediate=20", f"--nodelist={','.join(idle)}", f"--ntasks={len(idle)}"]
    done = proof.slurm.run("srun", *request, "printenv", "SLURMD_NODENAME", seconds=JOB_SECONDS)
    if BUSY.search(done.stderr):
        return {"proved": proved, "unproved": ["a job across nodes, as other jobs came first"]}
    if sorted(done.stdout.split()) != idle:
        cure = "srun listens on ports of its own: let the hosts reach each other on all, or set SrunPortRange."
        raise Refusal(f"A job on {', '.join(idle)} failed. {cure}\n{done.text}")
    return {"proved": [*proved, f"one job ran on {values.plural(len(idle), 'node')}"], "unproved": []}


def prove(options: Mapping[str, Any]) -> dict[str, Any]:
    host.require_root()
    proof = Proof(Install(options["prefix"], options["config_dir"]))
    if options["nodes"]:
        return prove_together(proof, options["nodes"])
    record = records.load(RECORD)
    try:
        proof.check_daemons()
        resumed = proof.await_node(options["resume"])
    except Refusal as refusal:
        records.forget(RECORD)
        if isinstance(refusal, HeldError) and options["resume"]:
            return {"held": str(refusal)}
        raise
    if "slurmd" not in proof.duties:
        return {"ran_job": False, "proved": ["slurmctld answers"], "unproved": [], "open_ports": []}
    fingerprint = options["fingerprint"]
    passed = fingerprint and record.get("fingerprint") == fingerprint
    if passed and not (resumed or options["restarted"] or values.flag("gpunode_force_proof", options["force"])):
        ran = None
        proved = [f"{line} (in an earlier run, on this same configuration)" for line in record["proved"]]
        unproved = record["unproved"]
    else:
        # Forgotten first, so that a job that fails or is cut short leaves no pass behind.
        records.forget(RECORD)
        ran = proof.run_job()
        proved, unproved = (ran["proved"], ran["unproved"]) if ran else ([], [FULL])
        if ran and (fingerprint or record):
            records.save(RECORD, records.FOLDER, fingerprint=fingerprint or record["fingerprint"], **ran)
    return {
        "changed": resumed,
        "ran_job": bool(ran),
        "proved": ["both daemons answer, and the node takes jobs", *proved],
        "unproved": unproved,
        "open_ports": proof.open_ports(),
    }
