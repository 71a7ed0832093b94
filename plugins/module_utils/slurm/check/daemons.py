"""Check that Slurm's daemons answer, and that the node takes jobs."""

from __future__ import annotations

import os
import socket

from ...errors import Fault, Refusal
from ...system import network, process
from ...system.services import log_tail
from .. import config, paths
from ..answers import NodeState
from ..client import DaemonError, Slurm, SlurmError, unless_down
from . import verdict

NODE_SECONDS = 90


class DrainedError(Fault):
    """An admin has drained the node. This does not mean that its configuration is wrong."""


class AwaitsUsersError(DrainedError):
    """The controller has drained the node, and resumes it once its users' jobs can run there."""


class Checker:
    def __init__(self, slurm: Slurm) -> None:
        self.slurm, self.config = slurm, slurm.config()
        self.settings, self.daemons = self.config.settings, self.config.daemons
        self.ports = {daemon: config.port(self.settings, daemon) for daemon in paths.DAEMONS}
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
        is_filtered = paths.LOCAL_ONLY in self.slurm.file(paths.drop_in("slurmdbd"))
        for_accounting = [*[config.port(self.settings, "slurmdbd")] * (not is_filtered), paths.DATABASE_PORT]
        own = [*self.ports.values(), *(for_accounting if self.slurm.slurmdbd_conf() == "ours" else [])]
        ports = [port for port in own if not all(map(network.is_loopback, network.listeners(port)))]
        fix = f"map {socket.gethostname()} to 127.0.0.1 in /etc/hosts and run again, or use a firewall"
        listed = " and ".join(", ".join(map(str, ports)).rsplit(", ", 1))
        warning = (
            f"TCP {listed} accept connections from the network. To close them, "
            f"{fix if paths.DATABASE_PORT not in ports else 'use a firewall'}."
        )
        return [warning] if ports and not self.config.in_cluster else []

    def check_daemons(self) -> None:
        if "slurmctld" not in self.daemons:
            self.reach("slurmctld", *self.config.controller)
        for daemon in dict.fromkeys(["slurmctld", *self.daemons]):
            if daemon in self.daemons and not network.listeners(self.ports[daemon]):
                raise self.failure(f"{daemon} is not running.", f"Run site.yml, or: systemctl start {daemon}", daemon)
            try:
                self.slurm.ping(daemon, self.node)
            except SlurmError as error:
                silent = error.daemon if isinstance(error, DaemonError) else daemon
                fix = f"Stop {silent} if it is running, and run site.yml."
                if self.config.in_cluster and silent != "munged":
                    fix = "Check that this host has the same munge key and the same time as the controller."
                raise self.failure(f"{silent} does not answer.", fix, silent, error.output) from error

    def await_node(self, may_resume: bool, undone: bool = False) -> bool:
        """Wait until the node accepts jobs, and return whether it had to be resumed.

        `undone` is true after a rollback, when a drain for a failed prolog or epilog is cleared too.
        """
        if "slurmd" not in self.daemons:
            return False
        resumed = False

        def settled() -> bool:
            nonlocal resumed
            node = unless_down(self.slurm.node, self.node) or NodeState(self.node)
            if may_resume and not resumed and node.reason.startswith(paths.HEALTH_MARK):
                script = f"{self.slurm.config_dir}/{paths.HEALTH_SCRIPT}"
                if os.path.exists(script):
                    process.run([script], NODE_SECONDS)
                else:
                    self.slurm.resume(self.node)
                resumed = True
                return False
            if may_resume and not resumed and verdict.drained_by_slurm(node, undone):
                resumed = self.slurm.resume(self.node)
                return False
            return node.takes_jobs or node.has("DRAIN") or verdict.held_by_admin(node)

        process.wait_until(settled, NODE_SECONDS)
        node = self.slurm.node(self.node)
        if not node.takes_jobs:
            said = f"The node {self.node} takes no jobs: it is {node.state}, for the reason: {node.reason}."
            if node.reason.startswith(paths.USERS_MARK):
                raise AwaitsUsersError(said, "Correct that, and run cluster.yml.")
            if verdict.held_by_admin(node):
                raise DrainedError(said, f"It stays so until: scontrol update NodeName={self.node} State=RESUME")
            raise self.failure(said, "Remove the cause, and run site.yml or resume the node.", "slurmctld")
        return resumed
