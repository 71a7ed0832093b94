"""`gpunode usage`, called through main() against the stand-in for Slurm."""

import csv
import json
import os
import pwd
import random
import signal
import statistics
import time
from types import SimpleNamespace

import pytest
from monitored import job, node, sample
from recorded import AccountingSlurm, at, run, write_samples

from plugins.module_utils.app import main
from plugins.module_utils.app.commands import usage
from plugins.module_utils.app.monitor import store
from plugins.module_utils.app.monitor.allocations import Allocation
from plugins.module_utils.app.usage import figures
from plugins.module_utils.slurm.client import Slurm
from plugins.module_utils.system.process import Outcome

WEEK = 168
TWO_NODES = "NodeName=dgx Gres=gpu:h100:2\nNodeName=other Gres=gpu:h100:2"


@pytest.fixture
def gpunode(monkeypatch, tmp_path, capsys):
    """Run the command as root, `now` hours after the first Monday. Without words, return its JSON."""
    monkeypatch.setattr(usage, "DATABASE", str(tmp_path / "usage"))
    monkeypatch.setattr(signal, "signal", lambda *_arguments: None)
    monkeypatch.setattr(pwd, "getpwuid", lambda _uid: SimpleNamespace(pw_name="alice"))

    def call(slurm, *words, samples=(), now=100, uid=0, status=0):
        monkeypatch.setattr(Slurm, "find", lambda: slurm)
        monkeypatch.setattr(time, "time", lambda: at(now) - 1)
        monkeypatch.setattr(os, "getuid", lambda: uid)
        if samples:
            write_samples(tmp_path / "usage", *samples)
        assert main.main(["usage", *(words or ["--json"])]) == status
        printed = "".join(capsys.readouterr())
        return json.loads(printed) if not status and (not words or "--json" in words) else printed

    return call


def column(found, key="held_gpu_hours"):
    return {each["user"]: each[key] for each in found["users"]}


def test_the_figures_cover_every_node_and_each_run_of_a_requeued_job(gpunode):
    runs = [
        run("alice", 0, 10, gres="gpu=2"),
        run("bob", 2, 6, gres="gpu=2", node="other"),
        run("bob", 9, 12, eligible=7, gres="gpu=2", node="other"),
        run("cai", None, 5, eligible=3),
        run("dev", 9, 50, eligible=0, gres=""),
        run("alice", 90, None, eligible=86),
    ]
    found = gpunode(AccountingSlurm(runs, TWO_NODES, [(0, None, "gpu=4")]), samples=[(1, "alice", 2, 0.5, 0)])
    assert (column(found), column(found, "capacity_percent")) == ({"alice": 30, "bob": 14}, {"alice": 7.5, "bob": 3.5})
    assert (found["capacity_gpu_hours"], found["full_hours"], found["total"]["started_jobs"]) == (400, 2, 4)
    assert (column(found, "median_wait_seconds"), found["total"]["longest_wait_seconds"]) == (
        {"alice": 7200, "bob": 3600},
        14400,
    )
    assert found["notes"] == [
        "The used hours and those outside Slurm are from the node dgx only, because each node keeps its own records."
    ]


def test_the_share_that_was_used_is_of_the_hours_that_were_measured(gpunode):
    slurm = AccountingSlurm([run("alice", 0, 8, eligible=-1), run("bob", 0, 4)])
    lines = gpunode(slurm, "--since", "2026-11-02", samples=[(1, "alice", 2, 1, 0.5)]).splitlines()
    assert lines[1:5] == [
        "USER    HELD  USED  USED/HELD  OUTSIDE SLURM  CAPACITY",
        "alice   8.00  1.00        50%           0.50        4%",
        "bob     4.00     -          -           0.00        2%",
        "(all)  12.00  1.00        50%           0.50        6%",
    ]
    assert lines[7].split() == ["alice", "1", "1h", "0m", "1h", "0m"]
    assert gpunode(slurm, "--chart").splitlines()[1] == f"alice  {'#' * 5}{'.' * 5}{'?' * 30}  1.0 of 8.0"
    header, alice, *_others = csv.reader(gpunode(slurm, "--csv", "--user", "alice").splitlines())
    assert dict(zip(header[:4], alice, strict=False)) == {
        "user": "alice",
        "held_gpu_hours": "8.0",
        "used_gpu_hours": "1.0",
        "outside_gpu_hours": "0.5",
    }


@pytest.mark.parametrize("seed", range(5))
def test_random_weeks_agree_with_counting_hour_by_hour(gpunode, seed):
    chance, runs = random.Random(seed), []
    for _gpu in range(2):
        end = 0
        while end < 3 * WEEK:
            start = end + chance.choice([0, 0, 5])
            end = start + chance.choice([0, 1, 7, 30, 200])
            runs.append((chance.choice(["alice", "bob"]), start, end, max(0, start - chance.choice([0, 3, 40]))))
    slurm = AccountingSlurm(run(*each) for each in runs)
    found = gpunode(slurm, "--json", "--since", "2026-11-03", "--until", "2026-11-20", now=1000)
    assert [week["week"] for week in found["weeks"]] == ["2026-11-02", "2026-11-09", "2026-11-16"]
    spans = [range(24, 432), range(24, WEEK), range(WEEK, 2 * WEEK), range(2 * WEEK, 432)]
    for span, hours in zip([found, *found["weeks"]], spans, strict=True):
        holders = {hour: [user for user, start, end, _since in runs if start <= hour < end] for hour in hours}
        waited = [hour for hour in hours if any(since <= hour < start for _user, start, _end, since in runs)]
        waits = [3600 * (start - since) for _user, start, _end, since in runs if start in hours]
        assert column(span) == {user: sum(each.count(user) for each in holders.values()) for user in column(span)}
        assert span["total"]["held_gpu_hours"] == sum(map(len, holders.values()))
        assert span["full_hours"] == sum(len(holders[hour]) == 2 for hour in waited)
        assert span["total"]["started_jobs"] == len(waits)
        assert span["total"]["median_wait_seconds"] == (statistics.median(waits) if waits else None)


def test_placeholders_and_test_jobs_are_left_out_but_their_names_hide_no_work(gpunode):
    runs = [
        run("root", 0, 50, name="gpunode-offline"),
        run("root", None, 50, eligible=0, name="gpunode-offline"),
        run("nobody", 60, 60.01, eligible=55, name="gpunode-proof"),
        run("alice", 0, 10, name="a|b\n1|2|"),
        run("bob", 10, 14, eligible=7, name="gpunode-proof"),
        run("bob", 20, 21, name="gpunode-offline"),
    ]
    found = gpunode(AccountingSlurm(runs))
    assert (column(found), found["total"]["started_jobs"], found["full_hours"]) == ({"alice": 10, "bob": 5}, 3, 3)


def test_the_sampler_does_not_count_a_test_job():
    writer, test_job = store.Writer(400), job(7, "nobody", name="gpunode-proof", start=at(0) - 5)
    writer.add(sample(node(1), {test_job: Allocation([0], {})}, now=at(0)), 10, {7: test_job}, {})
    assert [statement for statement, _row in writer.pending] == [store.ADD_RUN]


def test_shards_and_mig_devices_count_as_their_part_of_a_gpu(gpunode):
    nodes = "NodeName=dgx Gres=gpu:3g.40gb:1,gpu:1g.10gb:4,gpu:h100:1,shard:4"
    periods = [(0, 50, "gpu=2 shard=16"), (50, None, "gpu=6 gpu:1g.10gb=4 gpu:3g.40gb=1 shard=4")]
    runs = [
        run("alice", 0, 8, gres="shard=2"),
        run("alice", 50, 58, gres="shard=4"),
        run("bob", 50, 57, gres="gpu:3g.40gb=1 gpu=1"),
        run("cai", 51, 65, gres="gpu:1g.10gb=4 gpu=4"),
        run("dev", None, None, eligible=40, gres="shard=1"),
    ]
    found = gpunode(AccountingSlurm(runs, nodes, periods))
    assert column(found) == {"alice": 10, "cai": 8, "bob": 3}
    assert (found["capacity_gpu_hours"], found["full_hours"]) == (200, 6)


def test_a_shard_is_a_part_of_its_own_nodes_gpu(gpunode):
    nodes = "NodeName=dgx Gres=gpu:h100:1,shard:2\nNodeName=other Gres=gpu:h100:1,shard:8\nNodeName=b Gres=gpu:h100:1"
    runs = [run("alice", 0, 8, gres="shard=1"), run("bob", 0, 8, gres="shard=1", node="other")]
    assert column(gpunode(AccountingSlurm(runs, nodes, [(0, None, "gpu=3 shard=10")]))) == {"alice": 4, "bob": 1}


def test_mig_devices_that_accounting_took_for_gpus_are_counted_from_the_samples(gpunode):
    slurm = AccountingSlurm([run("alice", 0, 7)], "NodeName=dgx Gres=gpu:1g.10gb:7", [(0, None, "gpu=7")])
    found = gpunode(slurm, samples=[(0, "alice", 1, 1, 0)])
    assert (column(found), "types of the MIG devices" in found["notes"][0]) == ({"alice": 1}, True)
    slurm.periods = [(0, 50, "gpu=7"), (50, None, "gpu=7 gpu:1g.10gb=7")]
    assert (column(gpunode(slurm)), gpunode(slurm)["capacity_gpu_hours"]) == ({"alice": 1}, 100)


def test_the_capacity_follows_the_cluster_and_the_samples_cover_the_time_before_accounting(gpunode):
    slurm = AccountingSlurm([run("alice", 10, 20)], TWO_NODES, [(0, 50, "gpu=2"), (50, None, "gpu=4")])
    found = gpunode(slurm, samples=[(-20, "alice", 2, 1, 0), (12, "alice", 1, 1, 0)])
    assert (column(found), found["capacity_gpu_hours"]) == ({"alice": 12}, 40 + 100 + 200)
    assert [week["full_hours"] for week in found["weeks"]] == [None, 0]
    assert found["notes"][0].startswith("Accounting has recorded the GPUs since 2026-11-02 00:00")


@pytest.mark.parametrize(("end", "since"), [(5, "2026-11-02 00:00"), (-5, "2026-11-01 14:00")])
def test_a_job_that_ran_when_accounting_began_is_no_sign_of_earlier_records(gpunode, end, since):
    assert gpunode(AccountingSlurm([run("alice", -10, end)]))["recorded_since"] == since


@pytest.mark.parametrize("cause", ["accounting is off", "slurmdbd does not answer", "slurmdbd stops halfway"])
def test_without_accounting_the_report_says_what_is_unknown(gpunode, cause):
    slurm, refused = AccountingSlurm([run("bob", 0, 9)], TWO_NODES), Outcome(1, "", "Connection refused")
    if "off" in cause:
        slurm.files["/etc/slurm/slurm.conf"] = TWO_NODES
    slurm.failing = {"sacct": refused} if "halfway" in cause else {"sacct": refused, "sacctmgr": refused}
    cause = cause.replace("stops halfway", "does not answer")
    assert cause in gpunode(slurm, status=1)
    found = gpunode(slurm, samples=[(0, "alice", 2, 1, 0)])
    assert (column(found), column(found, "capacity_percent")) == ({"alice": 2}, {"alice": 1})
    assert (found["full_hours"], found["total"]["started_jobs"]) == (None, None)
    for words in (["--since", "1w"], ["--chart"], ["--csv"], ["--html"]):
        said = " ".join(gpunode(slurm, *words).split())
        assert (cause in said, "the node dgx only, and waiting times are unknown" in said) == (True, True)


@pytest.fixture
def two_users():
    return AccountingSlurm([run("alice", 1, 9, eligible=0, node="other"), run("bob", 0, 4)], TWO_NODES)


def test_a_user_gets_only_their_own_jobs_from_accounting(gpunode, two_users):
    found = gpunode(two_users, uid=3000, samples=[(0, "bob", 1, 1, 0)])
    assert (column(found), column(found, "started_jobs")) == ({"alice": 8, "bob": 1}, {"alice": 1, "bob": None})
    assert column(found, "capacity_percent") == {"alice": 4, "bob": None}
    assert (found["full_hours"], found["total"]["capacity_percent"], found["total"]["started_jobs"]) == (None,) * 3
    assert "sudo gpunode usage" in found["notes"][0]


def test_private_records_of_the_sampler_stay_private(gpunode, two_users, monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_arguments: False)
    assert "bob" not in gpunode(two_users, "--html", uid=3000, samples=[(0, "bob", 1, 1, 0)])


@pytest.mark.parametrize("change", [{"admin_level": "Operator"}, {"private_data": "none"}])
def test_an_operator_sees_everything_and_so_does_anyone_without_private_data(gpunode, two_users, change):
    vars(two_users).update(change)
    assert column(gpunode(two_users, uid=3000)) == {"alice": 8, "bob": 4}


@pytest.mark.parametrize(
    ("option", "given"),
    [("--until", "9999-12-31T23:30"), ("--since", "0001-01-01"), ("--since", "\udcff"), ("--user", "caf\udce9")],
)
def test_a_bad_option_is_named(gpunode, option, given):
    assert gpunode(AccountingSlurm(), option, given, status=1).startswith(f"gpunode: {option} is {given!r}: give ")


@pytest.mark.parametrize(
    ("since", "until", "held"),
    [("9999w", "9998-12-31T23:30", {"alice": 2}), ("9999w", "9998w", {}), ("2030-01-01", "2031-01-01", {})],
)
def test_any_period_can_be_asked_for(gpunode, since, until, held):
    slurm, period = AccountingSlurm([run("alice", 0, 2)]), ("--since", since, "--until", until)
    assert column(gpunode(slurm, "--json", *period)) == held
    assert gpunode(slurm, "--html", *period).endswith("</html>\n")


@pytest.mark.parametrize("zone", ["Europe/Berlin", "Asia/Kolkata"])
def test_weeks_begin_on_mondays_in_any_time_zone(monkeypatch, zone):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", zone)
        time.tzset()
        starts = [time.localtime(first) for first, _last in figures.weeks(at(0), at(52 * WEEK))]
    time.tzset()
    assert {(each.tm_wday, each.tm_hour) for each in starts[1:]} == {(0, 0)}


def test_the_page_is_written_to_a_file(gpunode, tmp_path):
    slurm = AccountingSlurm([run("\u754c", 0, 2)])
    assert gpunode(slurm, "--html", str(tmp_path / "page.html")).startswith("Wrote ")
    assert (tmp_path / "page.html").read_text() == gpunode(slurm, "--html")
    assert "No such file" in gpunode(slurm, "--html", str(tmp_path / "none/page.html"), status=1)
