"""The warnings about filling disks, in the metrics, in verify and in gpunode disk."""

import json
import os
import signal
import threading
import time
from types import SimpleNamespace

import pytest
from fake_slurm import node_record
from monitored import job, node, sample

from plugins.module_utils.app import main
from plugins.module_utils.app.monitor import disk_care, disks, metrics
from plugins.module_utils.app.storage import scan, settings
from plugins.module_utils.report import disks as report
from plugins.module_utils.slurm import answers
from plugins.module_utils.system import process, records

GIB = 1024


@pytest.fixture
def disk(monkeypatch):
    """One disk of 100 GiB, in blocks of 1 MiB."""
    found = SimpleNamespace(
        f_frsize=1 << 20, f_blocks=100 * GIB, f_bavail=50 * GIB, f_files=1000, f_favail=900, f_flag=0
    )
    monkeypatch.setattr(disks, "watched", lambda _keys: {"/no/homes": "the homes", "/no/logs": "Slurm's logs"})
    monkeypatch.setattr(os, "statvfs", lambda _path: found)
    return found


@pytest.mark.parametrize(
    ("state", "status", "words"),
    [
        ({}, "passed", None),
        ({"f_bavail": 5 * GIB}, "not_provable", "is nearly full: 5.0 of 100 GiB are free."),
        ({"f_bavail": 0}, "failed", "is full: 0 of 100 GiB are free."),
        ({"f_favail": 50}, "not_provable", "is nearly full: it has room for 50 more files (inodes)."),
        ({"f_favail": 0}, "failed", "is full: it has room for 0 more files (inodes)."),
        ({"f_files": 0, "f_favail": 0}, "passed", None),
        ({"f_blocks": 100_000 * GIB, "f_bavail": 2000 * GIB}, "passed", None),
        ({"f_blocks": 16, "f_bavail": 15}, "passed", None),
    ],
)
def test_a_filling_disk_warns_and_a_full_one_fails(disk, state, status, words):
    vars(disk).update(state)
    expected = [f"The disk /, with the homes and Slurm's logs, {words}"] if words else []
    assert list(map(disks.describe, disks.filling())) == expected
    assert [each["status"] for each in report.examine()] == [status]


def test_a_read_only_disk_is_not_watched(disk):
    disk.f_bavail, disk.f_flag = 0, os.ST_RDONLY
    assert disks.measure() == []


def test_a_dead_server_is_asked_once_and_hides_no_other_disk(disk, monkeypatch):
    is_back, asked = threading.Event(), []

    def mount_point(folder):
        asked.append(folder)
        if folder == "/no/homes":
            is_back.wait()
        return "/"

    monkeypatch.setattr(disks.disks, "mount_point", mount_point)
    try:
        assert [each["holds"] for each in disks.measure() + disks.measure()] == [["Slurm's logs"]] * 2
        assert asked.count("/no/homes") == 1
    finally:
        is_back.set()
        disks.QUERIES["/no/homes"].join()


def test_the_usual_folders_and_the_storage_folder_are_watched(monkeypatch):
    monkeypatch.setattr(settings, "load", lambda: settings.Settings("/data", 0, None, {}))
    assert {"/home", "/tmp", "/data", "/var/lib/slurm/slurmctld", "/var/log/slurm"} <= set(disks.watched())


@pytest.mark.parametrize(("state", "value"), [("IDLE", 0), ("MIXED+DRAIN", 1), ("DOWN*", 1)])
def test_the_metrics_show_a_drain_a_filling_disk_and_each_waiting_element(disk, state, value):
    disk.f_bavail = GIB
    waiting = {9: job(9, state="PENDING", label="9_[1-500]"), 10: job(10, state="PENDING")}
    in_slurm = answers.node(node_record(state=state))
    lines = metrics.render(sample(node(1), {}), waiting, False, in_slurm, disks.measure()).splitlines()
    assert {
        f"gpunode_node_drained {value}",
        "gpunode_waiting_gpu_jobs 501",
        'gpunode_disk_filling{mountpoint="/"} 1',
        'gpunode_disk_free_bytes{mountpoint="/"} 1073741824',
    } <= set(lines)


def test_the_command_shows_the_latest_scan(disk, monkeypatch, tmp_path, capsys):
    monkeypatch.setattr(records, "MONITOR_FOLDER", str(tmp_path))
    monkeypatch.setattr(signal, "signal", lambda *_arguments: None)

    def gpunode(*words):
        assert main.main(["disk", *words]) == 0
        return capsys.readouterr().out

    assert "No use by user" in gpunode()
    bob = scan.UserUse(user="bob\x1b", used_mib=30 * GIB, files=12, limit_mib=40 * GIB)
    scan.save({"/": scan.DiskUse(time=0, source="quotas", users=[bob])}, is_private=False)
    heading, _columns, row, _source = gpunode().splitlines()
    assert heading == "/: 50 of 100 GiB free (the homes, Slurm's logs)"
    assert row.split() == ["bob?", "30", "12", "40"]
    assert json.loads(gpunode("--json"))["disks"][0]["use"]["users"] == [bob]


def test_the_care_starts_daily_or_hourly_and_never_twice_at_once(monkeypatch, tmp_path):
    started = []
    monkeypatch.setattr(process, "run", started.append)
    monkeypatch.setattr(disk_care, "STAMP", str(tmp_path / "stamp"))
    monkeypatch.setattr(disk_care, "LOCK", str(tmp_path / "lock"))

    def starts(hours_later, is_filling=False):
        started.clear()
        disk_care.start_if_due(is_filling, time.time() + hours_later * 3600)
        return bool(started)

    assert [starts(0), starts(2), starts(0.5, True), starts(2, True), starts(25)] == [True, False, False, True, True]
    with disk_care.alone():
        assert not starts(25)
