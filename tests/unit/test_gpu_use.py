"""Attributing the GPUs' work to jobs, recording it, and acting on idle jobs."""

import contextlib
import os
import sqlite3

import pytest
from builders import gpu, mig
from monitored import NOW, job, node, sample

from plugins.module_utils import text
from plugins.module_utils.app.commands import usage
from plugins.module_utils.app.explain import efficiency
from plugins.module_utils.app.monitor import metrics, sampler, sharing, store
from plugins.module_utils.app.monitor.allocations import Allocation, Allocations
from plugins.module_utils.app.monitor.idle import IdlePolicy
from plugins.module_utils.app.monitor.settings import Settings
from plugins.module_utils.errors import Refusal
from plugins.module_utils.hardware.readings import GpuProcess, Reading

HOUR, DAY = 3600, 86400


def working(utilization, *pids, instance=(None, None)):
    return Reading(utilization=utilization, processes=tuple(GpuProcess(pid, 1000, instance, False) for pid in pids))


def uses(taken):
    return [
        (each["id"], each["utilization"], bool(each["idle_since"])) for card in taken["gpus"] for each in card["jobs"]
    ]


@pytest.mark.parametrize(
    ("gres", "devices", "shards"),
    [
        ("gpu:h100:3(IDX:0,2-3)", [0, 2, 3], {}),
        ("shard:3(IDX:1)", [], {1: 3}),
        ("shard:h100:3(0/4,3/4,0/4,0/4)", [], {1: 3}),
        ("", [], {}),
    ],
)
def test_an_allocation_is_read_in_each_of_slurms_spellings(gres, devices, shards):
    shown = "JobId=7 JobName=train\n     Nodes=other CPU_IDs=0 Mem=1 GRES=gpu:1(IDX:1)\n"
    shown += f"     Nodes=dgx CPU_IDs=0 Mem=1 GRES={gres}\n"
    on = node(shards=4)
    on.slurm.scontrol_show = lambda *_words: shown
    assert Allocations().of(on, [job(7)]) == {job(7): (devices, shards)}


def test_a_process_outside_slurm_is_not_the_work_of_the_job_that_holds_the_gpu():
    taken = sample(node(1), {job(7): Allocation([0], {})}, {0: working(80, os.getpid())}, {99: 7})
    assert uses(taken) == [(7, 0, False)]
    assert [each["pid"] for each in taken["gpus"][0]["outside"]] == [os.getpid()]


def test_jobs_on_shards_divide_the_utilization_among_those_with_a_process():
    held = {job(number): Allocation([], {0: 1}) for number in (7, 8, 9)}
    taken = sample(node(1, shards=4), held, {0: working(30, 70, 80)}, {70: 7, 80: 8})
    assert uses(taken) == [(7, 60, False), (8, 60, False), (9, 0, True)]


def test_a_mig_device_is_busy_while_it_has_a_process():
    on, held = node([gpu(0, mig=mig("3g.40gb", "3g.40gb"))]), {job(7): Allocation([0], {}), job(8): Allocation([1], {})}
    assert uses(sample(on, held, {0: working(None, 70, instance=(1, 0))}, {70: 7})) == [(7, 100, False), (8, 0, True)]


def actions(readings_by_minute, held, exempt=()):
    on, policy, before, done = node(2), IdlePolicy(Settings(60, 1, "", 120, 300, list(exempt))), None, []
    for minute, readings in enumerate(readings_by_minute):
        taken = sample(on, held, readings, now=NOW + 60 * minute)
        sampler.carry_idle_times(before or taken, taken)
        done += [(minute, action) for action, *_ in policy.due(taken, {each.id: each for each in held})]
        before = taken
    return done


def test_a_job_is_warned_once_and_cancelled_only_if_all_of_its_gpus_stay_idle():
    held, idle, half = {job(7): Allocation([0, 1], {})}, [{}], [{0: working(50)}]
    assert actions(idle * 6, held) == [(2, "warn"), (5, "cancel")]
    assert actions(half * 9, held) == [(2, "warn")]
    assert actions(idle * 4 + half + idle * 5, held) == [(2, "warn")]
    assert actions(idle * 9, held, exempt=["alice"]) == []
    assert actions(idle * 9, {job(7, nodes=("dgx", "other")): Allocation([0], {})}) == [(2, "warn")]


def test_a_job_is_not_idle_while_the_driver_gives_no_figure():
    assert actions([{0: Reading()}] * 9, {job(7): Allocation([0], {})}) == []


def record(path, *hours, user="alice", retention=400):
    """For each time, the job 7 has held two GPUs for an hour, and used half of one."""
    writer, held = store.Writer(retention, str(path)), {job(7, user, start=0): Allocation([0, 1], {})}
    for now in hours:
        writer.add(sample(node(2), held, {0: working(50, 70)}, {70: 7}, now), HOUR, {7: next(iter(held))}, {7: 2048})
    return writer, writer.flush(hours[-1], is_private=False)


def test_usage_and_job_agree_with_what_was_sampled(tmp_path, monkeypatch):
    path = tmp_path / "usage"
    record(path, NOW - 3 * DAY, NOW - HOUR, NOW)
    (alice,) = usage.gather("1d", None, None, NOW, str(path))["users"]
    assert alice.items() >= {"user": "alice", "held_gpu_hours": 4, "used_gpu_hours": 1, "outside_gpu_hours": 0}.items()
    assert usage.gather("1w", "2d", "alice", NOW, str(path))["users"][0]["held_gpu_hours"] == 2
    assert usage.chart(usage.gather("1d", None, None, NOW, str(path)))[1] == f"alice  {'#' * 10}{'.' * 30}  1.0 of 4.0"
    monkeypatch.setattr(efficiency.settings, "DATABASE", str(path))
    measured = efficiency.from_measurements(7)
    use = efficiency.gather(measured)
    assert [(each["utilization"], each["idle_seconds"]) for each in use["gpus"]] == [(50, 0), (0, 3 * HOUR)]
    assert "The job hardly used GPU 1." in efficiency.lines(measured, use, "dgx")


def test_old_records_are_deleted(tmp_path):
    record(tmp_path / "usage", NOW - 3 * DAY, NOW, retention=2)
    assert usage.gather("52w", None, None, NOW, str(tmp_path / "usage"))["users"][0]["held_gpu_hours"] == 2


def test_a_later_format_is_neither_read_nor_changed(tmp_path):
    path = tmp_path / "usage"
    connection = sqlite3.connect(path)
    connection.execute("PRAGMA user_version = 2")
    connection.close()
    before = path.read_bytes()
    assert ("has format 2" in record(path, NOW)[1], path.read_bytes()) == (True, before)
    with pytest.raises(Refusal, match="has format 2"):
        efficiency.read_runs(7, str(path))


def test_a_damaged_file_is_kept_and_the_samples_in_memory_go_into_a_new_one(tmp_path):
    path = tmp_path / "usage"
    path.write_bytes(b"damaged" * 999)
    writer, problem = record(path, NOW)
    assert ("damaged" in problem, (tmp_path / "usage.damaged").stat().st_size) == (True, 6993)
    assert writer.flush(NOW, is_private=True) is None
    assert (path.stat().st_mode & 0o777, len(efficiency.read_runs(7, str(path)))) == (0o600, 2)


@pytest.mark.parametrize(("since", "until", "words"), [("soon", None, "--since.*soon"), ("1d", "2d", "before 2d")])
def test_a_wrong_period_is_refused(since, until, words):
    with pytest.raises(Refusal, match=words):
        usage.gather(since, until, None, NOW)


def test_names_stay_text(tmp_path):
    name = '=a"\\\n\x1b[2J'
    record(tmp_path / "usage", NOW, user=name)
    assert usage.as_csv(usage.gather("1d", None, None, NOW, str(tmp_path / "usage")))[1].startswith('"\'=a""\\??[2J",')
    owner = job(7, name)
    taken = sample(node(1), {owner: Allocation([0], {})})
    assert 'user="=a\\"\\\\\\n' in metrics.render(taken, {7: owner}, is_private=False)
    assert "user=" not in metrics.render(taken, {7: owner}, is_private=True)
    assert [text.columns(line) for line in text.table([[1, "\u754c" * 99, "x" * 99]])] == [80]


def test_a_sample_travels_through_slurm_and_a_sites_own_text_is_not_taken_for_one():
    taken = sample(node(), {job(7): Allocation([0], {})})
    assert sharing.decode(sharing.encode(taken))["gpus"] == taken["gpus"]
    assert [sharing.decode(each) for each in ("rack 4", sharing.encode(taken)[:40])] == [None, None]


def test_a_suspended_job_is_not_idle_and_a_heterogeneous_one_is_not_cancelled():
    assert actions([{}] * 9, {job(7, state="SUSPENDED"): Allocation([0], {})}) == []
    assert actions([{}] * 9, {job(7, label="7+0"): Allocation([0], {})}) == [(2, "warn")]


def hours_in(path):
    with contextlib.closing(sqlite3.connect(path)) as connection:
        return connection.execute("SELECT count(DISTINCT hour) FROM hours").fetchone()[0]


def test_a_clock_that_is_years_ahead_deletes_nothing(tmp_path):
    path = tmp_path / "usage"
    record(path, *range(NOW - 399 * DAY, NOW + 1, DAY))
    for restart in range(2):
        record(path, NOW + 730 * DAY + restart * HOUR)
    assert hours_in(path) == 402
    record(path, NOW + 3 * DAY)
    assert hours_in(path) == 401


def test_what_can_be_read_of_a_damaged_file_is_saved_and_each_damaged_file_is_kept(tmp_path):
    path = tmp_path / "usage"
    record(path, *range(NOW - 2000 * HOUR, NOW, HOUR))
    for page in (9, 15):
        before = hours_in(path)
        with open(path, "r+b") as damaged:
            damaged.seek(4096 * page)
            damaged.write(bytes(4096))
        assert "damaged" in record(path, NOW)[1]
        assert before - 150 < hours_in(path) < before
    assert sorted(each.name for each in tmp_path.iterdir()) == ["usage", "usage.damaged", "usage.damaged.2"]


def test_a_reader_does_not_stop_the_recording(tmp_path):
    path = tmp_path / "usage"
    record(path, NOW - 2 * HOUR, NOW - HOUR)
    with store.reading(str(path)) as reader:
        cursor = reader.execute("SELECT * FROM hours")
        cursor.fetchone()
        assert (record(path, NOW)[1], hours_in(path), path.stat().st_mode & 0o777) == (None, 3, 0o644)
