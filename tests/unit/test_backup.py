"""Archives, the plan of the timer, and what a restore refuses."""

import base64
import contextlib
import gzip
import io
import json
import pwd
import sqlite3
import struct
import tarfile
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml
from fake_slurm import FakeSlurm, job_row

from plugins.module_utils.app.backup import contents
from plugins.module_utils.app.monitor import store
from plugins.module_utils.backup import fresh_host, restore, timer
from plugins.module_utils.errors import Refusal
from plugins.module_utils.slurm import archive, details
from plugins.module_utils.system import managed
from plugins.plugin_utils import shipped
from plugins.plugin_utils.backup import copies, settings
from plugins.plugin_utils.backup import timer as planner

SAMPLE = Path(__file__).parents[1] / "fixtures/backup-format-1.tar.gz"
HOST = {"systemd": True, "is_controller": True, "munge_key": "/etc/munge/munge.key", "files": {}, "is_started": False}


def repacked(tmp_path, change):
    """The sample as a well-formed tar file, after `change` has edited its members."""
    with tarfile.open(SAMPLE) as tar:
        members = {member.name: tar.extractfile(member).read() for member in tar}
    members[archive.MANIFEST] = json.loads(members[archive.MANIFEST])
    change(members)
    with tarfile.open(tmp_path / "changed.tar.gz", "w:gz") as tar:
        for name, content in members.items():
            header, data = tarfile.TarInfo(name), json.dumps(content).encode() if isinstance(content, dict) else content
            header.type, header.size = (tarfile.SYMTYPE, 0) if data is None else (tarfile.REGTYPE, len(data))
            tar.addfile(header, io.BytesIO(data or b""))
    return tmp_path / "changed.tar.gz"


def action(**variables):
    calls = []
    return SimpleNamespace(
        host="gpu1",
        task_vars={"hostvars": {"gpu1": variables}},
        variable=variables.get,
        check_mode=False,
        calls=calls,
        call_module=lambda _name, arguments: calls.append(arguments) or {},
    )


def test_format_1_can_be_read(tmp_path):
    manifest = archive.read(SAMPLE, tmp_path)
    assert (manifest["host"], manifest["accounts"][0]["uid"]) == ("gpu1", 21500)
    assert archive.next_job_id(tmp_path / "state") == 42
    assert (tmp_path / "state/hash.1/job.41/script").stat().st_mode & 0o777 == 0o700


def test_no_cut_and_no_flipped_bit_goes_unnoticed(tmp_path):
    whole, path = SAMPLE.read_bytes(), tmp_path / "damaged"
    for at in range(len(whole)):
        for data in (whole[:at], whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :]):
            path.write_bytes(data)
            try:
                archive.read(path)
            except Refusal:
                continue
            assert gzip.decompress(data) == gzip.decompress(whole)


def escape(members):
    members["../outside"] = members[archive.KEY]
    members[archive.MANIFEST]["files"]["../outside"] = members[archive.MANIFEST]["files"][archive.KEY]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda members: members.update({archive.MANIFEST: {"format": 2}}), "from a later release"),
        (lambda members: members.update({archive.MANIFEST: b"[]"}), "is damaged"),
        (lambda members: members.pop(archive.MANIFEST), "does not begin with manifest.json"),
        (lambda members: members[archive.MANIFEST].pop("accounts"), "lacks accounts"),
        (lambda members: members.pop(archive.DUMP), "lacks accounting.sql.gz"),
        (lambda members: members.update({archive.KEY: b"other"}), "munge.key has the wrong checksum"),
        (lambda members: members.update({archive.KEY: None}), "'munge.key' does not belong"),
        (lambda members: members.update(extra=b""), "'extra' does not belong"),
        (escape, "'../outside' does not belong"),
    ],
)
def test_a_wrong_archive_is_refused(tmp_path, change, message):
    with pytest.raises(Refusal, match=message):
        archive.read(repacked(tmp_path, change), tmp_path / "into")
    assert not (tmp_path / "outside").exists()


def test_the_state_is_copied_while_slurmctld_replaces_a_file(tmp_path):
    for name in ("job_state.old", "job_state.new", "assoc_usage", "assoc_usage.old", "hash.1/job.1/script", "notes"):
        (tmp_path / "state" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "state" / name).write_text(name)
    contents.copy_state(tmp_path / "state", tmp_path / "copy")
    found = {path.name: path.read_text() for path in (tmp_path / "copy").rglob("*") if path.is_file()}
    assert found == {"job_state": "job_state.old", "assoc_usage": "assoc_usage", "script": "hash.1/job.1/script"}


def plan(host=None, daemons=(), **variables):
    return planner.plan(shipped.short_defaults("backup") | variables, HOST | (host or {}), daemons)


def test_the_timer_is_set_up_once_and_can_be_removed():
    first = plan(keep="3", host_dir="/data/backups/")
    assert "--folder=/data/backups --keep=3 " in first["files"][0]["content"]
    written = {file["path"]: {"content": file["content"], "owner": "root", "mode": "0644"} for file in first["files"]}
    assert plan({"files": written, "is_started": True}, keep=3, host_dir="/data/backups")["changes"] == []
    assert plan({"files": written}, keep=3, host_dir="/data/backups")["changes"] == ["Start the timer for backups"]
    assert plan({"files": written}, enabled="No")["obsolete"] == [timer.SERVICE_FILE, timer.TIMER_FILE]


def test_a_compute_node_and_a_host_without_systemd_get_no_timer():
    node, bare = plan(daemons=["slurmd"]), plan({"systemd": False})
    assert (node["changes"], node["summary"]["notes"], bare["changes"]) == ([], [], [])
    assert "No timer" in bare["summary"]["notes"][0]


@pytest.mark.parametrize("variables", [{"keep": 0}, {"host_dir": "backups"}, {"host_dir": "/a b"}, {"enabled": "x"}])
def test_a_wrong_variable_is_named(variables):
    with pytest.raises(Refusal, match=f"backup_{next(iter(variables))} is"):
        plan(**variables)


def test_settings_go_to_the_host_only_when_they_differ():
    run = action(backup_keep=3, munge_key="secret", slurm_single_node_force=True, ansible_password="x", other=1)
    settings.store(run, managed.digest({"backup_keep": 3}))
    assert run.calls == []
    settings.store(run, managed.digest({}))
    assert [json.loads(call["settings"]) for call in run.calls] == [{"backup_keep": 3}]


def test_the_runs_own_variables_win_and_the_others_are_written_down(tmp_path):
    (tmp_path / "a.tar.gz").write_bytes(SAMPLE.read_bytes())
    found = copies.variables(action(slurm_single_node_max_time="1d"), str(tmp_path / "a.tar.gz"))["variables"]
    assert base64.b64decode(found.pop("munge_key")).startswith(b"a sample")
    assert found == {"lab_users": ["ann"], "slurm_single_node_accounting": True, "munge_replace_key": True}
    assert yaml.safe_load((tmp_path / "a-settings.yml").read_text()) == {"lab_users": ["ann"]}
    assert (tmp_path / "a-settings.yml").stat().st_mode & 0o777 == 0o600


def test_an_archive_sets_only_the_collections_variables_and_no_templates():
    manifest = archive.read(SAMPLE) | {"files": {}, "retention_days": 900}
    assert copies.missing_variables(manifest, {"ansible_host": "elsewhere"}, []) == {
        "slurm_single_node_accounting": False,
        "gpu_monitor_retention_days": 900,
    }
    assert "!unsafe" in yaml.dump({"name": "{{ 1 }}"}, Dumper=copies.SettingsDumper)


def test_the_newest_archive_of_the_right_host_is_chosen(tmp_path):
    older, newer, other = (
        tmp_path / f"gpunode-{name}T033000Z.tar.gz" for name in ("gpu-1-20261231", "gpu-1-20270101", "gpu-20270102")
    )
    older.touch(), newer.touch()
    assert (copies.find(tmp_path, "renamed", True), copies.find(older, "gpu-1", True)) == (newer, older)
    with pytest.raises(Refusal, match="no archive of renamed"):
        copies.find(tmp_path, "renamed", False)
    other.touch()
    assert copies.find(tmp_path, "gpu-1", False) == newer
    with pytest.raises(Refusal, match="It has those of gpu-1, gpu"):
        copies.find(tmp_path, "renamed", True)


@pytest.mark.parametrize(
    ("version", "cluster", "accounting", "message"),
    [
        ("21.08.5", "gpunode", True, "cannot read it"),
        ("26.05.5", "gpunode", True, "slurm_single_node_version=23.02.7"),
        ("23.11.4", "other", True, "ClusterName"),
        ("22.05.8", "GPUnode", False, "accounting database, which would be lost"),
    ],
)
def test_a_slurm_that_cannot_use_the_archive_is_refused(version, cluster, accounting, message):
    with pytest.raises(Refusal, match=message):
        fresh_host.refuse_misfit(archive.read(SAMPLE), version, cluster, accounting)


@pytest.fixture
def slurm(tmp_path, monkeypatch):
    """A running Slurm with the sample's state, whose next job id is 42."""
    archive.read(SAMPLE, tmp_path)
    monkeypatch.setattr(fresh_host.app, "DATABASE", str(tmp_path / "usage.sqlite"))
    monkeypatch.setattr(fresh_host.records, "load", lambda _name: {})
    conf = f"StateSaveLocation={tmp_path}/state\nAccountingStorageType=accounting_storage/slurmdbd\nNodeName=dgx\n"
    fake = FakeSlurm({"/etc/slurm/slurm.conf": conf}, slurmdbd_conf="ours")
    fake.controller_runs_here = lambda: True
    with contextlib.closing(sqlite3.connect(fresh_host.app.DATABASE)) as connection:
        connection.executescript(store.SCHEMA)
    for add in PLACES:
        add(fake, 1, "nobody", "gpunode-proof", 5)
        add(fake, 2, "root", "gpunode-offline", 9000)
    return fake


def queue_a_job(slurm, number, user, name, seconds):
    times = {"StartTime": "1000", "EndTime": str(1000 + seconds)}
    slurm.job_rows.append(job_row(number, UserName=user, Name=name, State="COMPLETED", **times))


def account_a_job(slurm, number, user, name, seconds):
    job = {"JobIDRaw": str(number), "JobID": str(number), "User": user, "JobName": name, "State": "COMPLETED"}
    slurm.sacct_rows.append(job | {"NodeList": "dgx", "Start": "1000", "End": str(1000 + seconds)})


def record_a_job(_slurm, number, user, name, seconds):
    with contextlib.closing(sqlite3.connect(fresh_host.app.DATABASE, isolation_level=None)) as connection:
        insert = "INSERT INTO runs (job, start, gpu, user, name, last) VALUES (?, 1000, 0, ?, ?, ?)"
        connection.execute(insert, (number, user, name, 1000 + seconds))


PLACES = {queue_a_job: "its queue has jobs", account_a_job: "its accounting has jobs", record_a_job: "records of jobs"}


@pytest.mark.parametrize(("add", "message"), PLACES.items())
@pytest.mark.parametrize(("name", "seconds"), [("train", 5), ("gpunode-offline", 5), ("gpunode-proof", 9000)])
def test_a_users_job_is_history_under_any_name(slurm, add, message, name, seconds):
    fresh_host.refuse_history(slurm)
    add(slurm, 5, "ann", name, seconds)
    with pytest.raises(Refusal, match=message):
        fresh_host.plan(slurm, archive.read(SAMPLE))


def test_a_restore_forgets_only_the_test_jobs(slurm):
    record_a_job(slurm, 5, "ann", "gpunode-proof", 9000)
    restore.forget_test_jobs()
    with contextlib.closing(sqlite3.connect(fresh_host.app.DATABASE)) as connection:
        assert connection.execute("SELECT job FROM runs").fetchall() == [(2,), (5,)]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda slurm: setattr(slurm, "slurmdbd_conf", lambda: None), "job ids up to 41"),
        (lambda slurm: setattr(slurm, "controller_runs_here", lambda: False), "has a saved queue"),
    ],
)
def test_history_whose_jobs_cannot_be_listed_is_refused(slurm, change, message):
    fresh_host.refuse_history(slurm)
    change(slurm)
    with pytest.raises(Refusal, match=message):
        fresh_host.plan(slurm, archive.read(SAMPLE))


def test_accounts_keep_their_ids_and_a_conflict_is_refused(slurm, monkeypatch):
    planned = fresh_host.plan(slurm, archive.read(SAMPLE))
    assert planned["groups"] == {"ann": 21500, "vision": 21600}
    assert [(each["uid"], each["group"], each["groups"]) for each in planned["accounts"]] == [
        (21500, "ann", ["vision"])
    ]
    monkeypatch.setattr(pwd, "getpwuid", lambda _uid: SimpleNamespace(pw_name="ben"))
    with pytest.raises(Refusal, match="ann had the id 21500, which ben has here"):
        fresh_host.plan(slurm, archive.read(SAMPLE))
    monkeypatch.setattr(pwd, "getpwnam", lambda _name: SimpleNamespace(pw_uid=1000))
    with pytest.raises(Refusal, match="usermod --uid 21500 ann"):
        fresh_host.plan(slurm, archive.read(SAMPLE))


@pytest.mark.parametrize(
    ("saved", "conf", "first"), [(42, {}, 200000), (199999, {}, 300000), (42, {"maxjobid": "99999"}, 42)]
)
def test_ids_that_the_old_server_may_have_used_are_skipped(saved, conf, first):
    assert restore.first_job_id(saved, conf) == first


@pytest.mark.parametrize(("has_database", "cluster"), [(True, "gpunode"), (False, "new")])
def test_the_state_is_replaced_except_for_what_belongs_to_the_new_host(tmp_path, has_database, cluster):
    archive.read(SAMPLE, tmp_path)
    new = tmp_path / "new"
    (new / "hash.2/job.2").mkdir(parents=True)
    for name in ("job_state", "job_state.old", "node_state", "clustername", "notes"):
        (new / name).write_text("new")
    restore.replace_state(tmp_path / "state", str(new), 200000, has_database)
    assert [(new / name).read_text() for name in ("node_state", "notes", "clustername")] == ["new", "new", cluster]
    assert [path.name for path in (*new.glob("hash.*/*"), *new.glob("*.old"))] == ["job.41"]
    assert archive.next_job_id(new) == 200000
    last_ran, last_reset = struct.unpack(">qq", (new / "priority_last_decay_ran").read_bytes())
    assert (last_ran != 1799000000, last_reset) == (True, 7)


def test_a_job_that_may_have_run_or_would_fail_at_once_is_unsafe_to_start(tmp_path):
    (tmp_path / "[a]-9_2.out").touch()
    cases = [
        {"output": f"{tmp_path}/new.out"},
        {"output": "/dev/null"},
        {"output": f"{tmp_path}/[a]-9_{restore.NO_INDEX}.out"},
        {"restarts": 1},
        {"work_dir": f"{tmp_path}/gone"},
    ]
    job = details.Details(0, "", "ann", "train", "gpu", "PENDING", work_dir=str(tmp_path))
    assert restore.unsafe_to_start([job._replace(id=at, **case) for at, case in enumerate(cases)])["ids"] == [2, 3, 4]
