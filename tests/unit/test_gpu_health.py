"""Reading the GPUs' state, judging their health, and keeping jobs off a faulty one."""

from pathlib import Path

import pytest
from builders import SHARED, needs_shared
from hosts import standin
from hosts.standin import activity
from monitored import job, node, placeholder

from plugins.module_utils.app.monitor import health, placeholders, state
from plugins.module_utils.app.monitor.allocations import Allocation
from plugins.module_utils.app.monitor.placeholders import Group
from plugins.module_utils.hardware import readings, smi, xid
from plugins.module_utils.hardware.readings import Reading, Readings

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


def test_placeholders_search_until_the_right_gpu_is_held():
    on = node()
    assert placeholders.plan(on, {"GPU-2"}, {}, []).submit == {Group("h100", 0): 4}
    found = placeholders.plan(on, {"GPU-2"}, {placeholder(1): on_gpu(0)}, [placeholder(2, comment="h100 after 0")])
    assert (found.submit, found.cancel) == ({Group("h100", 0): 2}, [])
    held = {placeholder(1): on_gpu(0), placeholder(2): on_gpu(2)}
    assert placeholders.plan(on, {"GPU-2"}, held, [placeholder(3, comment="h100 after 0")]) == ({}, [1, 3], None)
    assert placeholders.plan(on, set(), held, []).cancel == [1, 2]


def test_placeholders_wait_for_the_job_on_the_gpu_and_preempt_no_other():
    held = {job(7): on_gpu(2), job(8): on_gpu(0)}
    assert placeholders.plan(node(), {"GPU-2"}, held, []).submit == {Group("h100", 7): 4}
    assert placeholders.plan(node(preemptible_queue=True), {"GPU-2"}, held, []).submit == {Group("h100", 7): 3}


def test_what_keeps_a_placeholder_from_its_gpu_is_named():
    assert "shards" in placeholders.plan(node(shards=2), {"GPU-1"}, {job(7): Allocation([], {1: 1})}, []).obstacle
    waiting = [placeholder(2, comment="h100 after 0", reason="PartitionDown")]
    assert "PartitionDown" in placeholders.plan(node(), {"GPU-1"}, {}, waiting).obstacle
