"""Gather the state of the accounting database."""

from __future__ import annotations

from ...system import host, network, packages, process
from ...system import services as system_services
from .. import config, paths
from ..apply import database
from ..client import Slurm, unless_down
from ..model import Accounting


def obstacle() -> str | None:
    missing = packages.missing([paths.DATABASE_PACKAGE])
    lost = packages.lost_by_install(missing)
    if lost:
        return f"installing MariaDB would remove {', '.join(lost)}"
    if not network.listeners(paths.DATABASE_PORT):
        return None
    if missing:
        return f"another database server uses the port {paths.DATABASE_PORT}"
    is_open = process.run(["mariadb", "--user=root", "--execute=SELECT 1"], env={"HOME": "/root"}).ok
    return None if is_open else "root cannot run mariadb without a prompt (see /root/.my.cnf)"


def gather(slurm: Slurm, in_use: bool) -> Accounting:
    listens = "slurmdbd" in slurm.daemons() and network.listeners(config.port(slurm.config().settings, "slurmdbd"))
    users = (unless_down(slurm.default_qos) if listens else None) or {}
    is_ready = {*host.people(), "nobody"} <= set(users) and database.conf_is_current(slurm)
    return Accounting(
        obstacle=None if in_use or "slurmctld" not in slurm.daemons() else obstacle(),
        is_ready=is_ready and system_services.is_current(database.SERVER),
        default_qos=users,
    )
