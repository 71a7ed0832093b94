"""Reading the GPUs' state, judging their health, and keeping jobs off a faulty one."""

import os
from pathlib import Path

import pytest
from builders import SHARED, needs_shared
from hosts import standin
from hosts.standin import activity
from monitored import job, node, placeholder

from plugins.module_utils.app.monitor import health, placeholders, state
from plugins.module_utils.app.monitor.allocations import Allocation
from plugins.module_utils.hardware import occupants, readings, smi, xid
from plugins.module_utils.hardware.readings import GpuProcess, Reading, Readings

UUIDS = [f"GPU-{at}" for at in range(4)]


def test_a_real_h200():
    (reading,) = readings.parse((Path(__file__).parents[1] / "fixtures/h200/nvidia-smi.xml").read_text()).values()
    assert (reading.utilization, reading.memory_mib, reading.faults, reading.lost) == (0, 143771, (), False)
    assert reading.temperature
    assert reading.power_w


@needs_shared
def test_the_public_captures_show_no_fault():
    for path in SHARED.glob("*/*.xml"):
        found = readings.parse(path.read_text())
        assert set(found) == {gpu["uuid"] or "" for gpu in smi.parse_report(path.read_text()).gpus}, path
        assert [reading.faults for reading in found.values() if reading.faults] == [], path


@pytest.mark.parametrize(
    ("shown", "fault"),
    [
        (activity(ecc=3), "uncorrectable ECC errors: 3"),
        (activity(more="<remapped_rows><remapped_row_pending>Yes</remapped_row_pending></remapped_rows>"), "pending"),
        (activity(more="<gpu_recovery_action>Reset</gpu_recovery_action>"), "this action: Reset"),
    ],
)
def test_faults(shown, fault):
    healthy, faulty = readings.parse(standin.busy_report(2, {1: shown})).values()
    assert (healthy.faults, [fault in each for each in faulty.faults]) == ((), [True])


def test_a_driver_that_hangs_is_given_up_on(tmp_path, monkeypatch):
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\nexec sleep 600\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:/usr/bin:/bin")
    monkeypatch.setattr(readings, "SECONDS", 0.2)
    assert readings.take(UUIDS).problem == "nvidia-smi hangs"


def test_only_the_kernels_own_serious_xid_codes_count():
    line = "{},{},9,-;NVRM: Xid (PCI:0000:41:00): {}, pid=7, name=a\n"
    log = line.format(4, 1, 31) + line.format(4, 2, 79) + line.format(12, 3, 48)
    assert xid.parse(log) == [xid.Xid(2, "0000:41:00.0", 79)]


def seen(faults=(), gone=()):
    present = [uuid for uuid in UUIDS if uuid not in gone]
    return Readings(
        {uuid: Reading(faults=faults if uuid == "GPU-1" else ()) for uuid in present}, {*present}, True, None
    )


def offline_after(*steps, **variables):
    on, known = node(**variables), state.health()
    for reading, logged in steps:
        health.judge(on, reading, logged, known)
    return health.offline_reasons(on, known), known["driver_fault"]


def test_one_faulty_gpu_is_no_fault_of_the_driver():
    assert offline_after((seen(gone=["GPU-2"]), [])) == ({"GPU-2": "the driver has lost it"}, None)
    assert offline_after((seen(["ECC"]), []), (readings.failed("hangs"), [])) == ({"GPU-1": "ECC"}, "hangs")
    assert offline_after((seen(["ECC"]), []), health_interval=0) == ({}, None)


def test_an_xid_is_remembered_until_the_gpu_has_been_reset():
    logged = [xid.Xid(5, "0000:41:00.0", 79)]
    assert offline_after((seen(), logged), (seen(), []))[0] == {"GPU-1": "Xid 79 in the kernel's log"}
    assert offline_after((seen(gone=["GPU-1"]), logged), (seen(), logged))[0] == {}


def on_gpu(index):
    return Allocation([index], {})


def plan(blocked, held=None, waiting=(), room=9, **variables):
    return placeholders.plan(node(**variables), blocked, held or {}, list(waiting), room)


def test_placeholders_search_until_the_right_gpu_is_held():
    assert plan([2]).submit == {"h100": 4}
    found = plan([2], {placeholder(1): on_gpu(0)}, [placeholder(2, comment="h100")])
    assert (found.submit, found.cancel) == ({"h100": 2}, [])
    held = {placeholder(1): on_gpu(0), placeholder(2): on_gpu(2)}
    assert plan([2], held, [placeholder(3, comment="h100")]) == ({}, [1, 3], None)
    assert plan([], held).cancel == [1, 2]


def test_there_are_never_more_placeholders_than_fit_without_preempting_a_job():
    waiting = [placeholder(number, comment="h100") for number in (1, 2, 3)]
    assert plan([2], {job(7): on_gpu(2), job(8): on_gpu(0)}, waiting) == ({}, [1, 2, 3], None)
    assert plan([2], {job(7): on_gpu(1), job(8): on_gpu(0)}, waiting) == ({}, [3], None)
    assert plan([1], room=2).submit == {"h100": 2}


def test_what_keeps_a_placeholder_from_its_gpu_is_named():
    assert "shards" in plan([1], {job(7): Allocation([], {1: 1})}, shards=2).obstacle
    assert "PartitionDown" in plan([1], waiting=[placeholder(2, comment="h100", reason="PartitionDown")]).obstacle
    assert "no core or memory" in plan([2], room=2).obstacle


def test_only_the_faults_since_the_driver_was_loaded_count():
    fault = "4,{},9,-;NVRM: Xid (PCI:0000:4{}:00 GPU-I:05): 119, pid=7, name=a\n"
    loaded = "4,2,9,-;NVRM: loading NVIDIA UNIX Open Kernel Module for x86_64  580.105.08\n"
    before, after = xid.parse(fault.format(1, 1)), xid.parse(fault.format(1, 1) + loaded + fault.format(3, 2))
    assert list(offline_after((seen(), before))[0]) == ["GPU-1"]
    assert (
        list(offline_after((seen(), before), (seen(), after))[0])
        == list(offline_after((seen(), after))[0])
        == ["GPU-2"]
    )


def using(mib, pid=None, draws=False):
    return GpuProcess(pid or os.getpid(), mib, (None, None), draws)


@pytest.mark.parametrize(
    ("used_mib", "processes", "has_job", "said"),
    [
        (500, [using(400)], False, "has 0.4 GiB"),
        (40000, [using(39900, draws=True)], False, "has 39 GiB"),
        (900, [using(700, draws=True)], False, ""),
        (70000, [], False, "68 GiB belong to no job"),
        (700, [using(600, pid=3999999)], False, "0.7 GiB belong to no job"),
        (70000, [using(69000, pid=3999999)], True, ""),
        (70000, [using(69900, pid=77)], False, ""),
        (300, [], False, ""),
    ],
)
def test_what_counts_as_use_outside_slurm(used_mib, processes, has_job, said):
    reading = Reading(memory_used_mib=used_mib, memory_mib=81559, processes=tuple(processes))
    found = occupants.find(reading, {77}, has_job).describe()
    assert said in found if said else not found


@needs_shared
@pytest.mark.parametrize(("case", "in_use"), [("compute-and-graphics", [0]), ("memory-without-process", [0, 1])])
def test_the_known_reports_of_use_outside_slurm(case, in_use):
    report = (SHARED.parent / "cases" / case / "nvidia-smi.xml").read_text().replace(">PID<", f">{os.getpid()}<")
    found = [occupants.find(each, (), False).describe() for each in readings.parse(report).values()]
    assert [at for at, each in enumerate(found) if each] == in_use
