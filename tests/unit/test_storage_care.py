"""The scan, the expiry and the clean-up, on real folders."""

import os
import pwd
import shutil
import signal
import tempfile
import time
from pathlib import Path

import pytest
from fake_slurm import FakeSlurm, job_row

from plugins.module_utils.app import main
from plugins.module_utils.app.storage import expiry, folders, quotas, scan, settings, tree
from plugins.module_utils.errors import Refusal
from plugins.module_utils.slurm.client import DaemonError
from plugins.module_utils.system import disks, process
from plugins.module_utils.system.process import Outcome

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give folders to another user")
USER, DAYS = pwd.getpwnam("nobody"), 30


@pytest.fixture
def storage(monkeypatch):
    """Other users cannot enter pytest's own temporary folders."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        for name in (settings.SCRATCH, settings.EXPIRING, settings.JOB_TMP, settings.TRASH):
            os.mkdir(f"{folder}/{name}", 0o755)
        chosen = settings.Settings(os.path.realpath(folder), DAYS, None, {})
        folders.add_user(chosen, USER)
        monkeypatch.setattr(settings, "load", lambda: chosen)
        monkeypatch.setattr(os, "ST_NOATIME", 0)
        yield chosen


@pytest.fixture
def scratch(storage):
    return Path(storage.folder, "scratch/nobody")


def put(path, size=0):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(os.urandom(size))
    for each in (path, path.parent):
        os.chown(each, USER.pw_uid, USER.pw_gid)
    return path


def on_day(storage, day):
    return expiry.step(storage.folder, "nobody", DAYS, time.time() + day * expiry.DAY, rest=0)


def test_a_file_is_deleted_a_week_after_its_warning_unless_it_is_used(storage, scratch):
    old, read, cached = (put(scratch / name) for name in ("run/old \udcff", "read", ".cache/model"))
    assert not on_day(storage, 29)
    assert on_day(storage, 31)
    listed = Path(expiry.list_path(storage.folder, "nobody"))
    assert set(listed.read_bytes().splitlines()) == {bytes(old), bytes(read)}
    assert (listed.owner(), listed.stat().st_mode & 0o777) == ("nobody", 0o400)
    assert str(listed) in expiry.warning(storage.folder, "nobody")
    os.utime(read, (time.time() + 35 * expiry.DAY, 0))
    unwarned = put(scratch / "moved-in/file")
    assert (on_day(storage, 37), old.exists()) == (False, True)
    assert on_day(storage, 38.1)
    assert [each.exists() for each in (old, old.parent, read, cached, unwarned)] == [False, True, True, True, True]


def test_an_unpacked_archive_counts_as_new(storage, scratch):
    os.utime(put(scratch / "from-2001"), (1e9, 1e9))
    assert not on_day(storage, 1)


def test_a_wrong_clock_deletes_nothing(storage, scratch):
    file = put(scratch / "file")
    for day in (31, 730, 730.5, 32, 33):
        on_day(storage, day)
    assert file.exists()


def test_no_file_expires_where_reads_are_not_recorded(storage, monkeypatch):
    monkeypatch.setattr(os, "ST_NOATIME", -1)
    with pytest.raises(Refusal, match="noatime"):
        on_day(storage, 31)


def test_the_expiry_stays_in_its_folder_whatever_its_user_changes(storage, scratch):
    outside, roots = put(Path(storage.folder, "outside/file")), put(scratch / "roots/file")
    os.chown(roots.parent, 0, 0)
    put(scratch / "swapped/file")
    assert on_day(storage, 31)
    shutil.rmtree(scratch / "swapped")
    (scratch / "swapped").symlink_to(outside.parent)
    listed = Path(expiry.list_path(storage.folder, "nobody"))
    warned = listed.stat().st_mtime
    with listed.open("a") as lines:
        lines.write(f"{outside}\n{scratch}/../../outside/file\n{scratch}/{outside}\n{scratch}/\0\n")
    os.utime(listed, (warned, warned))
    on_day(storage, 38.1)
    assert outside.exists()
    assert roots.exists()
    assert os.geteuid() == 0


def test_a_folder_that_is_not_named_after_its_owner_does_not_expire(storage):
    put(Path(storage.folder, "scratch/project/file"))
    assert list(expiry.users(storage.folder)) == ["nobody"]


def test_the_dry_run_lists_the_files_and_changes_nothing(storage, scratch, monkeypatch, capsys):
    file, later = put(scratch / "file"), time.time() + 20 * expiry.DAY
    monkeypatch.setattr(signal, "signal", lambda *_arguments: None)
    monkeypatch.setattr(time, "time", lambda: later)
    assert [main.main(["disk", "--dry-run", *days]) for days in ([], ["10"], ["soon"])] == [0, 0, 1]
    assert capsys.readouterr().out == f"{file}\n"
    assert (file.exists(), expiry.due(storage.folder, "nobody")) == (True, None)


def test_a_walk_does_not_enter_a_folder_that_has_just_become_a_link(storage, scratch):
    put(scratch / "folder/file")
    outside, seen = put(Path(storage.folder, "outside/secret")), []
    for path, _status in tree.walk(str(scratch), rest=0):
        seen.append(os.path.basename(path))
        if seen[-1] == "folder":
            shutil.rmtree(path)
            os.symlink(outside.parent, path)
    assert sorted(seen) == [".cache", "folder"]


def test_the_scan_counts_real_space_once_and_skips_other_disks(storage, scratch, monkeypatch):
    os.link(put(scratch / "data", 4 << 20), scratch / "same")
    os.truncate(put(scratch / "sparse"), 1 << 30)
    put(scratch / "mounted/file", 2 << 20)
    monkeypatch.setattr(disks, "mount_points", lambda: [f"{scratch}/mounted"])
    assert scan.count(str(scratch), rest=0) == {USER.pw_uid: quotas.Use(mib=4, files=3)}


def test_quotas_replace_the_scan(monkeypatch):
    listed = (
        "User,BlockStatus,FileStatus,BlockUsed,BlockSoftLimit,BlockHardLimit,BlockGrace,FileUsed,FileSoftLimit,"
        f"FileHardLimit,FileGrace\n#0,ok,ok,20,0,0,,2,0,0,\n#{USER.pw_uid},ok,ok,4096,0,10240,,7,0,0,\n"
    )
    monkeypatch.setattr(process, "run", lambda _argv: Outcome(0, listed, ""))
    found = scan.measure("/no/disk", rest=0)
    assert found["source"] == "quotas"
    assert found["users"][0] == {"user": "nobody", "used_mib": 4, "files": 7, "limit_mib": 10}


def test_only_the_folders_of_ended_jobs_are_removed(storage):
    slurm, parent = FakeSlurm(), Path(storage.folder, "job-tmp")
    slurm.job_rows, slurm.failing = [job_row(7, State="SIGNALING")], {"squeue": Outcome(None, "", "")}
    for name in ("7", "8", ".trash/6.123"):
        put(parent / name / "file")
    with pytest.raises(DaemonError):
        folders.remove_leftovers(storage, slurm)
    assert (parent / "8/file").exists()
    slurm.failing = {}
    folders.remove_leftovers(storage, slurm)
    assert list(parent.rglob("file")) == [parent / "7/file"]


def test_root_does_not_work_in_a_folder_that_others_can_change(storage):
    os.chmod(f"{storage.folder}/scratch", 0o1777)
    with pytest.raises(Refusal, match="others than root"):
        folders.add_user(storage, pwd.getpwnam("daemon"))
