"""Start and stop the daemons of a Slurm controller, together with its accounting."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ...system import process
from ...system import services as system_services
from .. import services
from ..client import Slurm, unless_down
from . import database, limits

# This reservation keeps jobs from starting right after a pause. It ends by itself if the run is killed.
PAUSE, PAUSE_MINUTES = "gpunode-pause", 5
REGISTER_SECONDS = 15


def start(
    slurm: Slurm, daemons: Sequence[str], may_reload: bool, users: Sequence[str], qos_limits: Mapping[str, int] | None
) -> dict[str, bool]:
    """Start MariaDB and slurmdbd if they are wanted, then slurmctld and slurmd, and finally set the GPU limits."""
    settings, changes = slurm.config().settings, []
    if "slurmdbd" in daemons:
        cluster, state_folder = settings["clustername"].lower(), settings["statesavelocation"]
        database.keep_on_loopback(slurm)
        changes += [system_services.start([database.SERVER])["changed"], database.grant_access(slurm)]
        changes.append(system_services.start([services.describe(slurm)["slurmdbd"]])["changed"])
        known = database.await_users(slurm, cluster)
        changes.append(not known and database.add_cluster(slurm, cluster, state_folder))
        changes.append(database.add_users(slurm, cluster, users, known or ["root"]))
        changes.append(limits.add_qos(slurm, qos_limits or ()))
    started = services.start(slurm, daemons, may_reload)
    if started["changed"]:
        unless_down(end_pause, slurm)
    changes += [started["changed"], isinstance(qos_limits, Mapping) and limits.apply(slurm, qos_limits)]
    if "slurmdbd" in daemons and "accountingstorageenforce" in settings:
        changes.append(database.adopt_jobs(slurm))
    return {**started, "restarted": started["changed"], "changed": any(changes)}


def pause(slurm: Slurm) -> dict[str, bool]:
    """Stop slurmctld. Running jobs continue, and jobs that finish keep trying to report their result."""
    if slurm.controller_runs_here():
        unless_down(slurm.reserve, PAUSE, PAUSE_MINUTES, "ALL", "root")
    return {"changed": system_services.stop(services.describe(slurm)["slurmctld"])}


def end_pause(slurm: Slurm) -> None:
    """Let jobs start once the nodes have registered again.

    Before 24.11.1, slurmctld never gets back the GPU of a job that starts on a node which has not registered yet.
    """

    def have_registered() -> bool:
        return all(node.has_registered or not node.takes_jobs for node in slurm.nodes())

    if any(keys["reservationname"] == PAUSE for keys in slurm.show("reservations")):
        process.wait_until(have_registered, REGISTER_SECONDS)
        slurm.end_reservation(PAUSE)


def resume(slurm: Slurm) -> dict[str, bool]:
    """Start the daemons that the installed configuration needs."""
    daemons = slurm.daemons()
    if "slurmdbd" in daemons:
        system_services.start([database.SERVER, services.describe(slurm)["slurmdbd"]])
    started = services.start(slurm, daemons, may_reload=False)
    if "slurmctld" in daemons:
        unless_down(end_pause, slurm)
    return started
