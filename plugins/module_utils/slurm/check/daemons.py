"""Check that Slurm's daemons answer, and that the node takes jobs."""

from __future__ import annotations

import os
import re
import socket

from ...errors import Fault, Refusal
from ...system import network, process
from ...system.services import log_tail
from .. import paths, services
from ..install import Install
from . import verdict

NODE_SECONDS = 90


class DrainedError(Fault):
    """An admin has drained the node. This does not mean that its configuration is wrong."""


class AwaitsUsersError(DrainedError):
    """The controller has drained the node, and resumes it once its users' jobs can run there."""


class Checker:
    def __init__(self, slurm: Install) -> None:
        self.slurm, self.config = slurm, slurm.config()
        self.settings, self.daemons = self.config.settings, self.config.daemons
        self.ports = {daemon: services.port(self.settings, daemon) for daemon in paths.DAEMONS}
        self.node = self.config.node or network.short_hostname()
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
                "Open that port in the firewalls between them, or name another address in slurm_cluster_address. "
                "With firewalld, run on each host: firewall-cmd --permanent --zone=trusted --add-source=OTHER_HOST; "
                "firewall-cmd --reload",
            )

    def open_ports(self) -> list[str]:
        """Return a warning if the daemons of a single node listen on other addresses than loopback."""
        for_accounting = [services.port(self.settings, "slurmdbd"), paths.DATABASE_PORT]
        own = [*self.ports.values(), *(for_accounting if self.slurm.slurmdbd_conf() == "ours" else [])]
        ports = [port for port in own if not all(map(network.is_loopback, network.listeners(port)))]
        fix = f"map {socket.gethostname()} to 127.0.0.1 in /etc/hosts and run again, or use a firewall"
        warning = (
            f"TCP {' and '.join(map(str, ports))} accept connections from the network. To close them, "
            f"{fix if set(ports) <= set(self.ports.values()) else 'use a firewall'}."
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
                fix = "Check that munged is running. If it is, stop the daemon that does not answer, and run site.yml."
                if self.config.in_cluster:
                    fix = "Check that this host has the same munge key and the same time as the controller."
                raise self.failure(f"{daemon} does not answer.", fix, daemon, answer.text)

    def node_state(self) -> tuple[str, str]:
        shown = self.slurm.run("scontrol", "show", "node", self.node)
        state, reason = (re.search(pattern, shown.stdout) for pattern in (r"\bState=(\S+)", r"\bReason=(.*)"))
        # Before 22.05 a node that does not respond is marked with a star.
        flags = state[1].replace("*", "+NOT_RESPONDING") if state else ""
        return (flags, verdict.reason_in_force(flags, reason[1] if reason else "")) if state else ("", shown.text)

    def await_node(self, may_resume: bool, undone: bool = False) -> bool:
        """Wait until the node accepts jobs, and return whether it had to be resumed.

        `undone` is true after a rollback, when a drain for a failed prolog or epilog is cleared too.
        """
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
            if reason.startswith(paths.USERS_MARK):
                raise AwaitsUsersError(said, "Correct that, and run cluster.yml.")
            if verdict.held_by_admin(state, reason):
                raise DrainedError(said, f"It stays so until: scontrol update NodeName={self.node} State=RESUME")
            raise self.failure(said, "Remove the cause, and run site.yml or resume the node.", "slurmctld")
        return resumed
