"""The timer, and backups that go wrong. The tests depend on their order."""

import json

import pytest
from hosts import disk
from hosts.base import wait_for
from hosts.playbook import IN_CLONE, play

FOLDER, RECORDS = "/srv/backups", "/var/lib/gpunode"
BACKUP = f"gpunode backup --folder={FOLDER} --keep=2"
# The backup's script finds this program before the real one.
DUMP = "/usr/sbin/mariadb-dump"


def archives(target):
    return target.run(f"sha256sum {FOLDER}/gpunode-*").stdout.splitlines()


def error(target):
    return json.loads(target.run(f"cat {RECORDS}/backup.json", user="alice").stdout)["error"]


@pytest.fixture
def stalled_dump(target):
    target.write(DUMP, "#!/bin/sh\necho $$ >/run/dump.pid; exec sleep 600\n", "755")
    yield lambda: wait_for(lambda: target.run("test -s /run/dump.pid", check=False).returncode == 0, 120, "the dump")
    target.run(f"rm {DUMP}; kill $(cat /run/dump.pid) || true; rm /run/dump.pid")


def test_only_root_can_read_an_archive(target):
    path = target.run(BACKUP).stdout.strip()
    assert target.run(f"stat -c '%a %U' {FOLDER} {path}").stdout.split() == ["700", "root", "600", "root"]
    assert {"state/job_state", "accounting.sql.gz", "munge.key"} <= set(target.run(f"tar -tf {path}").stdout.split())
    assert error(target) is None
    assert "backup" not in target.run("sinfo --all").stdout


def test_a_killed_backup_is_recorded_and_leaves_the_earlier_ones(target, stalled_dump, tmp_path):
    before = archives(target)
    target.run(f"setsid {BACKUP} >/dev/null 2>&1 & echo $! >/run/backup.pid")
    stalled_dump()
    assert error(target) is None
    target.run("kill -KILL -$(cat /run/backup.pid)")
    assert "killed" in wait_for(lambda: error(target), 60, "the record")
    assert archives(target) == before
    play(target, playbook="playbooks/verify.yml", env=IN_CLONE, host_report_dir=str(tmp_path)).failed(
        "Failed: host.backup."
    )


def test_a_full_disk_is_recorded_and_leaves_the_earlier_ones(target):
    before = archives(target)
    for folder in (FOLDER, RECORDS):
        target.run(f"cp -a {folder} {folder}.copy")
        disk.mount_small(target, folder)
        target.run(f"cp -a {folder}.copy/. {folder}; rm -r {folder}.copy")
        disk.fill(target, folder)
    try:
        assert "too full" in target.run(BACKUP, check=False).stderr
        assert "too full" in error(target)
        assert archives(target) == before
    finally:
        target.run(f"umount {FOLDER} {RECORDS}")


def test_the_next_backup_ends_the_failure_and_removes_unfinished_work(target):
    target.run(BACKUP)
    assert error(target) is None
    assert len(target.run(f"ls -A {FOLDER}").stdout.split()) == 2


def test_the_timer_makes_a_backup_in_place_of_the_oldest(target, systemd):
    before = archives(target)
    target.run("systemctl is-enabled gpunode-backup.timer; systemctl is-active gpunode-backup.timer")
    target.run("systemctl start gpunode-backup.service")
    kept, new = archives(target)
    assert (kept, new in before, error(target)) == (before[1], False, None)


def test_a_service_whose_processes_are_all_killed_is_recorded(target, systemd, stalled_dump):
    target.run("systemctl start --no-block gpunode-backup.service")
    stalled_dump()
    target.run("systemctl kill --signal=KILL gpunode-backup.service")
    assert "killed" in wait_for(lambda: error(target), 60, "the record")


def test_uninstall_keeps_the_archives_and_a_purge_deletes_only_them(target, tmp_path):
    (tmp_path / "play.yml").write_text(
        "- {hosts: all, become: true, gather_facts: false,"
        " tasks: [{import_role: {name: gpunode.hpc.backup, tasks_from: uninstall}}]}"
    )
    options = {"playbook": tmp_path / "play.yml", "env": IN_CLONE}
    before = archives(target)
    target.run(f"touch {FOLDER}/notes.txt")
    target.run(f"install -D /etc/munge/munge.key {FOLDER}/.unfinished@$(hostname -s)@killed/content/munge.key")
    play(target, **options, backup_host_dir=FOLDER).passed()
    assert archives(target) == before
    assert target.run(f"find /etc/systemd {RECORDS} -name '*backup*' ! -name 'dpkg-*'").stdout == ""
    play(target, **options, backup_host_dir=FOLDER, gpunode_purge=True).passed()
    assert target.run(f"ls -A {FOLDER}").stdout == "notes.txt\n"
