"""The names of Slurm's files, folders, daemons and packages."""

from __future__ import annotations

from collections.abc import Container, Iterable

ROLE = "slurm_single_node"
ACCOUNT = "slurm"
# The id that Debian gives that account. It must be the same on all hosts of a cluster.
ACCOUNT_ID = 64030
# The account in Slurm's accounting to which the role adds all users.
USERS_ACCOUNT = "users"
DATABASE, DATABASE_PORT = "slurm_acct_db", 3306
# Enterprise Linux's MariaDB listens on every address unless a file in this folder says otherwise.
DATABASE_ON_LOOPBACK = "/etc/my.cnf.d/gpunode.cnf"
DATABASE_PACKAGE = "mariadb-server"
# This line of slurmdbd's unit closes its port where it cannot listen on loopback alone.
LOCAL_ONLY = "IPAddressDeny=any"
ACCOUNTING_STORAGE = "accounting_storage/slurmdbd"
# The value with which sacctmgr clears a limit.
NO_LIMIT = -1
# A QOS without a limit would fall back on the partition's, so "unlimited" is written as this number.
UNLIMITED = 1000000
# The QOS of the ordinary partitions, and the name prefixes of the QOS for one queue and for one user.
ORDINARY_QOS, QUEUE_QOS, USER_QOS = "gpunode", "gpunode-queue-", "gpunode-user-"
# The name prefix of the QOS that `gpunode boost` gives its users. The rest of the name is the limit.
BOOST_QOS = "gpunode-boost-"
CPU_PARTITION = "cpu"
# With this in SchedulerParameters, backfill lets no job pass another, and cannot start a heterogeneous job.
FIRST_JOB_ONLY = "bf_max_job_test=1"
LOG_FOLDER = "/var/log/slurm"
STATE_FOLDER = "/var/lib/slurm/slurmctld"
SPOOL_FOLDER = "/var/lib/slurm/slurmd"
# Slurm's own defaults for the keys that say where its state is stored and who owns it.
STATE_DEFAULTS = {"statesavelocation": "/var/spool", "slurmdspooldir": "/var/spool/slurmd", "slurmuser": "root"}
DAEMONS = ("slurmctld", "slurmd")
PORTS = {"slurmctld": "6817", "slurmd": "6818", "slurmdbd": "6819"}
ALL_DAEMONS = ("slurmdbd", *DAEMONS)
# The pid file and the log of slurmdbd, which slurm.conf does not name.
SLURMDBD = {"slurmdbdpidfile": "/run/slurmdbd/slurmdbd.pid", "slurmdbdlogfile": f"{LOG_FOLDER}/slurmdbd.log"}
# The ports on which srun listens, where a firewall needs to know them.
SRUN_PORTS = "60001-63000"
MUNGE_SOCKET = "/run/munge/munge.socket.2"
TEST_JOB, TEST_JOB_SECONDS = "gpunode-proof", 600
# The name of the jobs with which root keeps a GPU offline, and the QOS that frees them from the GPU limits.
PLACEHOLDER_JOB, PLACEHOLDER_QOS, PLACEHOLDER_MIB = "gpunode-offline", "offline-gpus", 200
OWN_JOBS = (TEST_JOB, PLACEHOLDER_JOB)
COMMAND = "/usr/local/bin/gpunode"
WAIT_SCRIPT = "gpunode-wait-for-gpus.sh"
HEALTH_SCRIPT = "gpunode-health.sh"
# The prefix of the drain reason that the GPU health check sets.
HEALTH_MARK = "gpunode health:"
# The prefix of the drain reason for a node on which users' jobs cannot run yet.
USERS_MARK = "gpunode users:"
# Slurm may keep the reason of a drain that has ended. It cannot be cleared, so it is overwritten with this text.
NO_REASON = "(resumed)"
BACKUP_SCRIPT = "gpunode-backup.sh"
PROLOG, EPILOG, TASK_PROLOG = "gpunode-prolog.sh", "gpunode-epilog.sh", "gpunode-task-prolog.sh"
# While a GPU is offline or occupied, this file exists. It spares the epilog from starting Python otherwise.
BLOCKED_FLAG = "/run/gpunode-monitor/blocked"
# A job that must not start on its GPUs has a file with its id in this folder. Its tasks wait while that exists.
REFUSED_FOLDER = "/run/gpunode-monitor/refused"
# The beginning of the message that such a job gets.
REFUSED_MARK = "gpunode: This job cannot start"
# The beginnings of the comments on a job whose GPU had a fault, and on one that a restart of its node has killed.
FAULT_MARK, REBOOT_MARK = "gpunode: A fault", "gpunode: The job was killed when its node crashed or lost power."
# The keys of slurm.conf that name a script, and the daemon that runs it.
SCRIPT_KEYS = {
    **dict.fromkeys(("Prolog", "Epilog", "TaskProlog", "TaskEpilog", "HealthCheckProgram"), "slurmd"),
    **dict.fromkeys(("PrologSlurmctld", "EpilogSlurmctld"), "slurmctld"),
}
KEY_VALUE_FILES = ("slurm.conf", "cgroup.conf", "gres.conf")
# The daemons restart when one of these changes.
CONFIG_FILES = (*KEY_VALUE_FILES, "job_submit.lua", WAIT_SCRIPT)
BACKUPS = "/var/backups/gpunode"
LOGROTATE = "/etc/logrotate.d/gpunode-slurm"
PROFILE = "/etc/profile.d/gpunode-slurm.sh"


def packages_for(daemons: Container[str], packages: Iterable[str]) -> list[str]:
    """Leave out the packages that only another daemon needs."""
    own = {"slurmctld": ["slurmctld"], "slurmd": ["slurmd"], "slurmdbd": ["slurmdbd", DATABASE_PACKAGE]}
    spared = tuple(name for daemon, names in own.items() if daemon not in daemons for name in names)
    return [name for name in packages if not name.endswith(spared)]


def combined_script(key: str) -> str:
    """The name of the script that runs several scripts for one of the SCRIPT_KEYS."""
    return f"gpunode-every-{key.lower()}.sh"


def unit(daemon: str) -> str:
    return f"/etc/systemd/system/{daemon}.service"


def drop_in(daemon: str) -> str:
    return f"{unit(daemon)}.d/gpunode.conf"


def scope_drop_ins(node: str) -> list[str]:
    """Return the drop-ins for the jobs' systemd scope. Some builds, such as Debian's, prefix it with the node name."""
    return [f"/etc/systemd/system/{prefix}slurmstepd.scope.d/gpunode.conf" for prefix in ("", f"{node}_")]


def all_files(config_dir: str, node: str) -> list[str]:
    """Every file that the role may generate, except slurmdbd.conf, whose secret never leaves the host."""
    in_folder = [
        f"{config_dir}/{name}" for name in (*CONFIG_FILES, HEALTH_SCRIPT, BACKUP_SCRIPT, PROLOG, EPILOG, TASK_PROLOG)
    ]
    units = [*map(unit, ALL_DAEMONS), *map(drop_in, ALL_DAEMONS), *scope_drop_ins(node)]
    return [*in_folder, *units, LOGROTATE, PROFILE]
