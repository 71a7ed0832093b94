"""Start and stop Slurm's daemons as the files on the host describe them."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence

from ..system import managed, network, services
from ..system.services import Service
from . import built, config, folders, paths
from .install import Install
from .model import Line

# The keys that `scontrol reconfigure` applies in every release, besides the partitions.
RELOADABLE = re.compile(
    r"def(mem|cpu)per\w+|maxmemper\w+|killwait|unkillablesteptimeout|schedulerparameters|returntoservice|minjobage"
    r"|priority(weight\w+|decayhalflife|maxage)|(task|srun)?(pro|epi)log|mail(prog|domain)|slurm(ctl)?d(debug|timeout)"
    r"|healthcheck(program|interval)|enforcepartlimits|overtimelimit|inactivelimit"
)


def restart_digest(lines: Sequence[Line]) -> str:
    """A digest of the part of slurm.conf that only a restart applies."""
    lasting = (line for line in lines if "partitionname" not in line)
    return managed.digest([line for line in lasting if not RELOADABLE.fullmatch(next(iter(line)))])


def describe(slurm: Install) -> dict[str, Service]:
    """Describe the services slurmdbd, slurmctld and slurmd, whether or not this host runs them."""
    current, folder = slurm.config(), slurm.config_dir
    settings, previous = {**current.settings, **paths.SLURMDBD}, config.settings(slurm.checkpoint_lines())
    shared_files = [*(f"{folder}/{name}" for name in paths.CONFIG_FILES), *slurm.record()["site_files"]]
    backup = f"{folder}/{paths.BACKUP_SCRIPT}"
    before = {**{name: ["/bin/sh", backup, name] for name in paths.ALL_DAEMONS}, "slurmd": [paths.COMMAND, "boot"]}
    return {
        name: Service(
            name=name,
            command=[slurm.programs[name], *(slurm.stepd_option if name == "slurmd" else [])],
            pid_files=[each.get(f"{name}pidfile", f"/run/{name}.pid") for each in (settings, previous)],
            account="root" if name == "slurmd" else settings.get("slurmuser", "root"),
            environment={"SLURM_CONF": f"{folder}/slurm.conf"},
            before=before[name] if os.path.exists(paths.COMMAND if name == "slurmd" else backup) else [],
            log_file=settings.get(f"{name}logfile"),
            port=config.port(settings, name),
            watch=[
                *([f"{folder}/slurmdbd.conf"] if name == "slurmdbd" else shared_files),
                *(paths.unit(name), paths.drop_in(name)),
                *(paths.scope_drop_ins(network.short_hostname()) if name == "slurmd" else []),
            ],
            restart_digest=None if name == "slurmdbd" else restart_digest(current.lines),
            reload_command=[slurm.programs["scontrol"], "reconfigure"] if name == "slurmctld" else [],
        )
        for name in paths.ALL_DAEMONS
    }


def managed_daemons(slurm: Install) -> Sequence[str]:
    """A slurmdbd that somebody else configured is left alone."""
    return paths.ALL_DAEMONS if slurm.slurmdbd_conf() == "ours" else paths.DAEMONS


def start(slurm: Install, daemons: Sequence[str], may_reload: bool = True) -> dict[str, bool]:
    """Start slurmctld and slurmd if they are in `daemons`, and disable each managed daemon that is not."""
    known, current = describe(slurm), slurm.config()
    folders.prepare(current.settings, daemons, current.node)
    stopped = [services.disable(known[name]) for name in managed_daemons(slurm) if name not in daemons]
    linked = built.update_links(slurm.prefix if slurm.is_built else None)
    started = services.start([known[name] for name in paths.DAEMONS if name in daemons], may_reload)
    return {**started, "changed": started["changed"] or any(stopped) or linked}
