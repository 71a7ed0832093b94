"""Set up accounting: the MariaDB database, slurmdbd.conf, and the cluster and its users in slurmdbd."""

from __future__ import annotations

import os
import pwd
import re
import secrets
from collections.abc import Sequence

from ...errors import Refusal
from ...system import files, host, managed, packages, process
from ...system import services as system_services
from .. import config, paths, syntax
from ..client import Slurm, unless_down
from ..paths import DATABASE, USERS_ACCOUNT

SERVER = system_services.Service(
    name="mariadb",
    command=["setsid", "--fork", "mariadbd", "--user=mysql", "--pid-file=/run/mysqld/mysqld.pid"],
    pid_files=["/run/mysqld/mysqld.pid"],
    account="mysql",
    port=paths.DATABASE_PORT,
    shared=True,
    pid_seconds=90,
)
GRANT = f"""
CREATE DATABASE IF NOT EXISTS {DATABASE};
CREATE OR REPLACE USER {DATABASE}@localhost IDENTIFIED BY '{{secret}}';
GRANT ALL ON {DATABASE}.* TO {DATABASE}@localhost;
"""


def sql(statements: str) -> None:
    """Run SQL as MariaDB's root. Errors are cut at the first quote, because the rest may contain the password."""
    done = process.run(["mariadb", "--user=root"], 600, env={"HOME": "/root"}, stdin=statements)
    if not done.ok:
        said = re.search(r"^ERROR [^']*", done.stderr, re.MULTILINE)
        fix = "Root must be able to run mariadb without a prompt. Put root's password into /root/.my.cnf."
        raise Refusal(f"MariaDB rejected a statement for {DATABASE}: {said[0] if said else 'no answer'}\n{fix}")


def restore(backup: str) -> None:
    """Replace the database with a compressed dump."""
    system_services.start([SERVER])
    script = f'gzip -t "$0"; {{ echo "DROP DATABASE IF EXISTS {DATABASE};"; gzip -dc "$0"; }} | mariadb --user=root'
    done = process.run(["sh", "-ec", script, backup], system_services.PREPARE_SECONDS, env={"HOME": "/root"})
    if not done.ok:
        raise Refusal(f"{backup} cannot be loaded. Load it by hand, with the command mariadb:\n{done.text}")


def keep_on_loopback(slurm: Slurm) -> None:
    """Bind a MariaDB that the role has just installed to loopback. An existing one may have remote clients."""
    is_new = paths.DATABASE_PACKAGE in packages.brought() and not slurm.slurmdbd_conf()
    if is_new and os.path.isdir(os.path.dirname(paths.DATABASE_ON_LOOPBACK)):
        text = managed.with_header(["[mysqld]", "bind-address=127.0.0.1"])
        files.write(paths.DATABASE_ON_LOOPBACK, text.encode(), 0o644)


def slurmdbd_conf(slurm: Slurm, secret: str) -> str:
    current = slurm.config()
    shared = ("AuthType", "AuthInfo", "PluginDir", "CommunicationParameters")
    keys = syntax.Keys(
        DbdHost=current.controller[0],
        DbdAddr=current.settings.get("accountingstoragehost"),
        SlurmUser=current.settings.get("slurmuser", "root"),
        PidFile=paths.SLURMDBD["slurmdbdpidfile"],
        LogFile=paths.SLURMDBD["slurmdbdlogfile"],
        **{key: current.settings.get(key.lower()) for key in shared},
        Parameters="PreserveCaseUser",
        # The database has each job's command line, which may hold a secret. squeue still shows everyone's jobs.
        PrivateData="jobs",
        StorageType="accounting_storage/mysql",
        StorageHost="localhost",
        StorageLoc=DATABASE,
        StorageUser=DATABASE,
        StoragePass=secret,
    )
    return managed.with_header(keys.lines())


def stored_secret(slurm: Slurm) -> str:
    text = slurm.read("slurmdbd.conf") if slurm.slurmdbd_conf() else ""
    return config.settings(syntax.parse_lines(text)).get("storagepass", "")


def conf_is_current(slurm: Slurm) -> bool:
    secret = stored_secret(slurm)
    if not secret or slurm.read("slurmdbd.conf") != slurmdbd_conf(slurm, secret):
        return False
    file, owner = os.stat(f"{slurm.config_dir}/slurmdbd.conf"), pwd.getpwnam(slurm.config().settings["slurmuser"])
    return (file.st_uid, file.st_mode & 0o777) == (owner.pw_uid, 0o600)


def grant_access(slurm: Slurm) -> bool:
    """Create the database user and write slurmdbd.conf. The password is generated on the host and stays there."""
    secret, is_current = stored_secret(slurm) or secrets.token_hex(24), conf_is_current(slurm)
    login = ["mariadb", "--no-defaults", f"--user={DATABASE}", DATABASE]
    can_log_in = process.run(login, env={"MYSQL_PWD": secret}).ok
    if not can_log_in:
        sql(GRANT.format(secret=secret))
    if not is_current:
        path, owner = f"{slurm.config_dir}/slurmdbd.conf", pwd.getpwnam(slurm.config().settings["slurmuser"])
        files.write(path, slurmdbd_conf(slurm, secret).encode(), 0o600, owner.pw_uid, owner.pw_gid)
    return not (can_log_in and is_current)


def await_users(slurm: Slurm, cluster: str) -> list[str]:
    """Return the cluster's registered users. slurmdbd listens before it has created its tables, so wait for those."""
    rows: list[str] = []

    def has_answered() -> bool:
        answer = unless_down(slurm.accounting, "list", "association", "format=Cluster,User")
        rows.extend(answer or ())
        return answer is not None

    process.wait_until(has_answered, 120)
    return [user for own, _bar, user in (row.partition("|") for row in rows) if own == cluster and user]


def add_cluster(slurm: Slurm, cluster: str, state_folder: str) -> bool:
    if cluster in slurm.accounting("list", "cluster", "format=Cluster"):
        return False
    # From 24.11, slurmctld does not start if its saved cluster id differs from the database's.
    # Removing the saved id makes slurmctld adopt the one in the database.
    path = f"{state_folder}/clustername"
    name, _separator, own_id = files.read_stripped(path).partition("|")
    if own_id:
        files.write(path, name.encode(), 0o644, os.stat(path).st_uid, os.stat(path).st_gid)
    slurm.accounting("add", "cluster", cluster)
    return True


def add_users(slurm: Slurm, cluster_name: str, users: Sequence[str], known: Sequence[str]) -> bool:
    """Register the users in accounting, including the user nobody, who runs the test job."""
    cluster = f"cluster={cluster_name}"
    missing = sorted({*host.people(), *users, "nobody"} - set(known))
    # Release 0.3.0 let sacctmgr put names into lower case.
    lowered = [name for name in missing if name.lower() in known and not host.has_account(name.lower())]
    for name in lowered:
        slurm.accounting("modify", "user", "where", f"name={name.lower()}", "set", f"NewName={name}")
        # A running slurmctld forgets the default account of a user who is renamed.
        (default,) = slurm.accounting("list", "user", name, "format=DefaultAccount")
        slurm.accounting("modify", "user", "where", f"name={name}", "set", f"DefaultAccount={default}")
    missing = [name for name in missing if name.lower() not in map(str.lower, known)]
    if missing and USERS_ACCOUNT not in slurm.accounting("list", "association", cluster, "format=Account"):
        slurm.accounting("add", "account", USERS_ACCOUNT, cluster)
    if missing:
        slurm.accounting("add", "user", f"names={','.join(missing)}", f"account={USERS_ACCOUNT}", cluster)
    return bool(missing or lowered)


def adopt_jobs(slurm: Slurm) -> bool:
    """Move pending jobs with an unknown account to the users' account.

    Slurm accepts any account name until limits are enforced. After that, such a job would never start.
    """
    stuck = [job for job in slurm.users_jobs("PENDING") if job.reason == "InvalidAccount"]
    moved = [job for job in stuck if slurm.update_job(job.id, Account=USERS_ACCOUNT)]
    return bool(moved)
