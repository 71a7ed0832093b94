"""Which jobs count as dead after a crash, and what is done with them."""

import pytest
from fake_slurm import job_row
from monitored import NOW, node

from plugins.module_utils.app.monitor import dead_jobs
from plugins.module_utils.slurm.paths import REBOOT_MARK

BOOT = NOW - 60


@pytest.fixture
def commands_for(monkeypatch):
    def clear(alive=(), **fields):
        on = node()
        monkeypatch.setattr(dead_jobs.kernel.files, "read_stripped", lambda path: f"ctxt 5\nbtime {BOOT}\n")
        monkeypatch.setattr(dead_jobs.host, "jobs_with_processes", lambda: set(alive))
        on.slurm.job_rows = [job_row(7, **fields), job_row(8, StartTime=str(NOW))]
        dead_jobs.clear(on, on.slurm.jobs())
        return on.slurm.requests

    return clear


@pytest.mark.parametrize(
    ("fields", "command"),
    [
        ({}, "scontrol requeue 7"),
        ({"JobArrayID": "7_3"}, "scontrol requeue 7_3"),
        ({"Requeue": "0"}, "scancel 7"),
        ({"BatchHost": "localhost", "BatchFlag": "0"}, "scancel 7"),
        ({"NodeList": "dgx,other"}, "scontrol requeue 7"),
    ],
)
def test_a_dead_job_is_requeued_if_it_allows_that_and_otherwise_cancelled(commands_for, fields, command):
    label = fields.get("JobArrayID", "7")
    assert commands_for(**fields) == [f"scontrol update JobId={label} AdminComment={REBOOT_MARK}", command]


@pytest.mark.parametrize(
    "fields",
    [{"StartTime": str(BOOT + 1)}, {"State": "PENDING"}, {"NodeList": "other"}, {"NodeList": "other,dgx"}],
    ids=["started since", "waiting", "on another node", "its script is on another node"],
)
def test_other_jobs_are_left_alone(commands_for, fields):
    assert commands_for(BatchHost="other", **fields) == []


def test_a_job_with_processes_is_alive_whatever_the_clock_says(commands_for):
    assert commands_for(alive=[7]) == []
