"""Which processes give way when memory runs out, and what their owners are told."""

import pytest

from plugins.module_utils.app.monitor import login_memory, oom_kills, oom_scores
from plugins.module_utils.errors import Refusal
from plugins.module_utils.system.process import Outcome
from plugins.plugin_utils import logins

HOST = {"systemd": True, "files": {}, "folders": {}, "is_current": False, "is_active": False}
KILLED = (
    "3,9,9,-;Out of memory: Killed process 77 ({}) total-vm:9kB, anon-rss:1331200kB, file-rss:0kB, shmem-rss:0kB, "
    "UID:1001 pgtables:9kB oom_score_adj:{}\n"
)


@pytest.mark.parametrize(
    ("cgroups", "score"),
    [
        ("0::/user.slice/user-1001.slice/session-3.scope", 1000),
        ("0::/user.slice/user-1002.slice/session-4.scope", 300),
        ("0::/user.slice/user-1002.slice/user@1002.service/slurmstepd.scope/job_1", 300),
        ("0::/system.slice/cron.service", 300),
        ("0::/system.slice/dgx_slurmstepd.scope/job_7/step_batch/user/task_0", -900),
        ("4:memory:/slurm/uid_1001/job_7/step_0\n1:name=systemd:/system.slice/slurmd.service", -900),
        ("0::/system.slice/slurmctld.service", -950),
        ("0::/system.slice/docker-1f.scope", None),
    ],
)
def test_scores(cgroups, score):
    assert oom_scores.score_for(cgroups, {"1001": 1000}) == score


@pytest.mark.parametrize(("greedy_process", "greedy_total"), [(90, 1800), (1800, 0)], ids=["many", "too fast to see"])
def test_under_the_logins_limit_the_kernel_ranks_the_greedy_user_above_an_editor(greedy_process, greedy_total):
    def badness(process, total):
        return process + oom_scores.user_score(total, 2200) * 2200 // 1000

    assert badness(greedy_process, greedy_total) > badness(400, 400)
    assert oom_scores.user_score(9000, 2200) == 1000


def test_only_the_kernels_report_on_a_login_counts():
    kill = oom_kills.parse(KILLED.format("a) UID:0 (b", 1000), 0)
    assert (kill["user_id"], kill["name"], kill["memory_mib"]) == (1001, "a) UID:0 (b", 1300)
    assert oom_kills.parse(KILLED.format("job", -900), 0) is None
    assert oom_kills.parse(f"1{KILLED.format('forged', 1000)}", 0) is None


def test_the_limits_are_on_by_default_where_there_is_systemd():
    assert any("RemoveIPC=no" in file["content"] for file in logins.plan({"enabled": "auto"}, HOST)["files"])
    assert logins.plan({"enabled": "auto"}, HOST | {"systemd": False})["changes"] == []
    with pytest.raises(Refusal, match="login_limits_enabled is True: this needs systemd"):
        logins.plan({"enabled": True}, HOST | {"systemd": False})


@pytest.mark.parametrize(
    ("available", "zfs", "expected"),
    [(50, {}, 59), (0.5, {}, 9.5), (0.5, {"size": 30 << 30, "c_min": 4 << 30}, 35.5)],
)
def test_logins_may_take_what_is_available_but_for_a_margin(available, zfs, expected):
    host, logins = {"MemTotal": 256 << 30, "MemAvailable": int(available * 2**30)}, {"inactive_file": 20 << 30}
    assert login_memory.limit(host, zfs, login_memory.unreclaimable(logins, 30 << 30)) == expected * 2**30
    assert login_memory.limit(host | {"MemAvailable": 0}, {}, 0) == 1 << 30


@pytest.mark.parametrize("hard", [64 << 20, 2 << 30, 900 << 30])
def test_the_soft_limit_stays_ahead_of_the_logins_until_it_meets_the_hard_one(hard):
    for held in range(0, hard, hard // 100):
        assert min(hard, held + hard // 16) <= login_memory.soft_limit(hard, held) <= hard
    assert login_memory.soft_limit(hard, 0) == hard * 7 // 8


def test_the_sites_own_limits_are_never_exceeded(tmp_path, monkeypatch):
    for name, content in {"current": "0", "max": "max", "high": "max"}.items():
        (tmp_path / f"memory.{name}").write_text(content)
    site = {"--property=MemoryMax": "1073741824\n", "--property=MemoryHigh": "infinity\n"}
    monkeypatch.setattr(login_memory, "SLICE", str(tmp_path))
    monkeypatch.setattr(login_memory, "limit", lambda *_amounts: 64 << 30)
    monkeypatch.setattr(login_memory.process, "run", lambda words, _seconds: Outcome(0, site[words[3]], ""))

    def in_force():
        login_memory.Limiter().step()
        return [int((tmp_path / f"memory.{name}").read_text()) >> 20 for name in ("max", "high")]

    assert in_force() == [1024, 896]
    site["--property=MemoryHigh"] = "524288000\n"
    assert in_force() == [1024, 500]


def test_the_kernels_tables_of_memory_are_read(tmp_path):
    (tmp_path / "table").write_text("MemTotal:  16 kB\nActive(anon): 2 kB\nsize   4    1234\nanon 7\n")
    assert login_memory.amounts(str(tmp_path / "table")) == {"MemTotal": 16, "Active": 2, "size": 1234, "anon": 7}
