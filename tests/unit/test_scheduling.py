"""Accounting by default, and the bound on passing, as they are planned."""

import re

import pytest
from builders import Planned

from plugins.module_utils.errors import Refusal

READY = {"obstacle": None, "is_ready": True, "default_qos": {"alice": "", "bob": "long"}}


def parameters(variables=None, **system):
    return set(Planned(variables, **system).conf["schedulerparameters"].split(","))


def test_a_new_host_gets_accounting_and_may_do_without_its_packages():
    missing = ["mariadb-server", "slurmctld", "slurmdbd"]
    planned = Planned(missing_packages=missing)
    assert ("slurmdbd" in planned.plan["daemons"], "Accounting" in planned.notes) == (True, False)
    assert planned.plan["optional_packages"] == ["mariadb-server", "slurmdbd"]
    for variables in ({"accounting": True}, {"gpu_limit": 1}):
        assert Planned(variables, missing_packages=missing).plan["optional_packages"] == []


@pytest.mark.parametrize(
    ("system", "cause"),
    [
        ({"run": {"database_failed": True}}, "could not be installed"),
        ({"accounting": READY | {"obstacle": "another database server uses the port 3306"}}, "port 3306"),
        ({"prefix": "/opt/slurm"}, "in /opt/slurm"),
        ({"slurmdbd_conf": "foreign"}, "the site's own"),
    ],
)
def test_where_accounting_cannot_be_had_the_summary_says_what_is_lost(system, cause):
    planned = Planned(**system)
    assert "accountingstoragetype" not in planned.conf
    assert cause in planned.notes
    assert "no fair share" in planned.notes


def test_a_host_in_use_keeps_its_choice_and_is_offered_accounting():
    before = Planned({"accounting": False})
    kept = Planned(**before.applied())
    assert (kept.files, "Accounting is off" in before.notes) == ({}, False)
    assert "set slurm_single_node_accounting=true" in kept.notes


def test_the_sites_own_accounting_server_is_used():
    planned = Planned(
        {"config": {"AccountingStorageType": "accounting_storage/slurmdbd", "AccountingStorageHost": "db"}}
    )
    assert ("slurmdbd" in planned.plan["daemons"], "Accounting is off" in planned.notes) == (False, False)


def test_a_run_looks_after_the_database_only_if_it_has_work_there():
    daemons = ["slurmctld", "slurmd", "slurmdbd"]
    first = Planned()
    folders = {each["path"]: each["owner"] for each in first.plan["folders"]}
    settled = first.applied() | {"current_daemons": daemons, "folders": folders}
    assert not Planned(accounting=READY, **settled).plan["start"]
    assert Planned({"users": ["carol"]}, accounting=READY, **settled).plan["start"]
    assert Planned(accounting=READY | {"is_ready": False}, **settled).plan["start"]


def test_slurmdbd_is_closed_to_the_network_where_it_cannot_listen_on_loopback():
    unit = "/etc/systemd/system/slurmdbd.service.d/gpunode.conf"
    assert "IPAddressDeny=any" in Planned(address="192.0.2.7").files[unit]


@pytest.mark.parametrize(("given", "seconds"), [("1m", 60), ("2 Days", 172800), ("45s", 45), (0, 0)])
def test_without_time_limits_backfill_lets_no_job_pass(given, seconds):
    assert {f"bf_min_age_reserve={seconds}", "bf_max_job_test=1"} <= parameters({"overtake_for": given})


def test_backfill_plans_as_far_as_the_time_limits_reach():
    limited = parameters({"max_time": "3d", "preemptible_queue": {"max_time": "unlimited"}})
    assert ("bf_window=8640" in limited, "bf_max_job_test=1" in limited) == (True, False)
    assert "bf_max_job_test=1" in parameters({"max_time": "40d"})
    open_queue = {"name": "more.conf", "content": "PartitionName=open Nodes=ALL", "include": True}
    assert "bf_max_job_test=1" in parameters({"max_time": "3d", "files": [open_queue]})


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"overtake_for": "unlimited"}, None),
        ({"accounting": False}, "this release of Slurm needs"),
        ({"config": {"SchedulerParameters": "defer"}}, "sets SchedulerParameters"),
    ],
)
def test_a_host_without_a_bound_is_told_why(variables, cause):
    planned = Planned(variables, version="23.11.4")
    assert "bf_m" not in planned.conf["schedulerparameters"]
    assert cause in planned.notes if cause else "without end" not in planned.notes


def test_the_script_lists_the_resources_in_a_fixed_order():
    names = re.findall(r'\["(.*)"\] = \{least', Planned().files["/etc/slurm/job_submit.lua"])
    assert names == ["cpu", "gpu", "gpu:h100", "memory", "node"]


def test_a_short_partition_does_not_inherit_a_longer_default_time():
    planned = Planned({"default_time": "1d", "partitions": [{"name": "a"}, {"name": "b", "MaxTime": "1:00:00"}]})
    assert [planned.partitions[name].get("defaulttime") for name in "ab"] == ["1440", None]


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"max_time": "1d", "default_time": "3d"}, r"default_time is '3d': it is longer than \w+max_time \(1d\)"),
        ({"max_time": "1d", "partitions": [{"name": "a", "defaulttime": "3-0"}]}, "longer than its MaxTime"),
        ({"overtake_for": "31d"}, "overtake_for is '31d': give at most 30d"),
        ({"overtake_for": 12}, "overtake_for is 12: give a time with its unit"),
    ],
)
def test_wrong_times(variables, message):
    with pytest.raises(Refusal, match=message):
        Planned(variables)
