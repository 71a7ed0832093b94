"""Accounting is enabled on a host that has jobs, and the host is later uninstalled."""

from hosts import Sandbox, jobs
from hosts.base import wait_for

UNINSTALL = "playbooks/uninstall.yml"
SECRET = "sed -n s/StoragePass=//p /etc/slurm/slurmdbd.conf"
KEY = "sha256sum /etc/munge/munge.key"


def history(host):
    return jobs.history(host, "ElapsedRaw,AllocTRES")


def test_enabling_accounting_loses_no_job_and_hides_the_database_password(host, site):
    site(accounting=False).passed()
    site().passed().said("Accounting is off")
    site(gpu_limit=1).failed("slurm_single_node_accounting=true")
    with jobs.none_lost(host, options="--gpus=1 --account=physics") as ids:
        site("--check", accounting=True).passed().said("Install mariadb-server")
        run = site("-vvv", "--diff", accounting="yes", gpu_limit=2).passed()
    assert [ids[-1], "COMPLETED", "users"] in jobs.history(host, "Account")
    assert host.run(SECRET).stdout.strip() not in run.output
    assert host.run("stat -c '%a %U' /etc/slurm/slurmdbd.conf").stdout == "600 slurm\n"
    # Release 0.3.0 registered a name with a capital letter in lower case.
    host.run("useradd -m Carol; sacctmgr -i add user carol account=users")
    site(gpu_limit=2).passed().said("sacct has that job")
    host.run("srun --immediate=30 true", user="Carol")
    assert site(gpu_limit=2).passed().changed == 0


def test_the_backup_works_with_a_password_for_mariadbs_root_and_open_ports_are_named(host, site):
    host.run("""mariadb -e "ALTER USER root@localhost IDENTIFIED BY 'word'\"""")
    host.write("/root/.my.cnf", "[client]\npassword=word\n", "600")
    # As under systemd, the script gets no HOME.
    host.run("echo 1.0 >/var/backups/gpunode/slurmdbd.version; env -i sh /etc/slurm/gpunode-backup.sh slurmdbd")
    assert "CREATE TABLE" in host.run("zcat /var/backups/gpunode/slurmdbd-1.0-*.sql.gz").stdout
    is_open = not host.run("ss -ltnH sport = 6819").stdout.split()[3].startswith("127.")
    assert ("6819" in site(gpu_limit=2).passed().words) == is_open


def test_a_job_past_the_limit_waits_and_sacct_shows_gpu_time(host, site):
    site(gpu_limit=1).passed()
    with jobs.none_lost(host, running=1) as ids:
        wait_for(lambda: jobs.queue(host, "%r")[1] == "QOSMaxGRESPerUser", 60, "the reason")
        host.run("srun --immediate=30 --gpus=1 sleep 2", user="operator1")
    _job, state, seconds, held = next(row for row in history(host) if row[0] == ids[0])
    assert state == "COMPLETED"
    assert int(seconds) >= 2
    assert "gres/gpu=1" in held
    assert int(host.run("sshare -nP --users=alice --format=User,RawUsage | sed -n 's/^alice|//p'").stdout) >= 200


def test_unsetting_the_variable_removes_the_limit(host, site):
    site().passed().said("GPUs that one user may hold: 1 -> no limit", "The last run set slurm_single_node_gpu_limit")
    assert host.run("sacctmgr -nP list qos normal format=MaxTRESPerUser").stdout.strip() == ""


def test_the_database_is_saved_before_another_version_starts(host, site):
    host.run("echo 21.08.5 >/var/backups/gpunode/slurmdbd.version; touch $(command -v slurmdbd)")
    site().passed()
    host.run("zgrep -q 'INSERT INTO `gpunode_job_table`' /var/backups/gpunode/slurmdbd-21.08.5-*.sql.gz")


def test_uninstall_refuses_while_jobs_run(host, site):
    with jobs.none_lost(host):
        assert site(playbook=UNINSTALL).failed("Jobs are running on gpu-test").changed == 0


def test_uninstall_then_install_gives_the_host_its_queue_history_and_key_again(host, site):
    before, key, held = history(host), host.run(KEY).stdout, jobs.submit(host, "--hold")
    assert {row[1] for row in before} == {"COMPLETED"}
    site("--check", playbook=UNINSTALL).passed().said("Stop slurmctld", "Remove the packages")
    assert jobs.queue(host, "%i") == held
    site(playbook=UNINSTALL).passed().said("Kept: /var/lib/slurm/slurmctld")
    left = (
        "pgrep -l 'slurm|munge|mariadb' || true; command -v srun munged mariadbd || true; grep -rl gpunode /etc || true"
    )
    assert host.run(left).stdout == ""
    assert site(playbook=UNINSTALL).passed().changed == 0
    site(accounting=True).passed().said("srun ran job")
    assert (jobs.queue(host, "%i"), host.run(KEY).stdout) == (held, key)
    assert history(host)[: len(before)] == before


def test_a_purge_removes_the_queue_history_and_key(host, site):
    key = host.run(KEY).stdout
    site("-e", "gpunode_purge=true", playbook=UNINSTALL).passed()
    site(accounting=True).passed()
    assert (jobs.queue(host), history(host)) == ([], [])
    assert host.run(KEY).stdout != key


def test_a_purge_after_an_uninstall_removes_the_database(host, site):
    site(playbook=UNINSTALL).passed()
    site("-e", "gpunode_purge=true", playbook=UNINSTALL).passed().said("the database slurm_acct_db")
    assert host.run("find /var/lib -name slurm_acct_db; pgrep mariadbd || true").stdout == ""
    site(accounting=True).passed().said("sacct has that job")


def test_a_new_host_that_cannot_install_mariadb_goes_on_without_it(site):
    with Sandbox.temporary() as bare:
        bare.write("/etc/apt/preferences.d/none", "Package: mariadb-server\nPin: version *\nPin-Priority: -1\n")
        site(on=bare).passed().said("srun ran job", "MariaDB or slurmdbd could not be installed", "no fair share")
        assert "mariadb" not in bare.run("cat /var/lib/gpunode/packages.json").stdout
        assert site(on=bare).passed().changed == 0
