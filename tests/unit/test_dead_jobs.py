"""Which jobs count as dead after a crash, and what is done with them."""

from types import SimpleNamespace

import pytest
from monitored import NOW, job

from plugins.module_utils.app.monitor import dead_jobs

BOOT = NOW - 60


@pytest.fixture
def commands_for(monkeypatch):
    def clear(listed, row, alive=()):
        ran = []
        monkeypatch.setattr(dead_jobs.files, "read_stripped", lambda path: f"ctxt 5\nbtime {BOOT}\n")
        monkeypatch.setattr(dead_jobs.host, "jobs_with_processes", lambda: set(alive))
        monkeypatch.setattr(dead_jobs.jobs, "listed", lambda slurm: listed and [listed])
        monkeypatch.setattr(dead_jobs.job_rows, "read", lambda *words: [row.split(), ["8", "8", "dgx", "1", "1"]])
        dead_jobs.clear(SimpleNamespace(name="dgx", slurm=SimpleNamespace(run=lambda *words: ran.append(words))))
        return [" ".join(words) for words in ran]

    return clear


@pytest.mark.parametrize(
    ("listed", "row", "command"),
    [
        (job(7), "7 7 dgx 1 1", "scontrol requeue 7"),
        (job(7), "7 7_3 dgx 1 1", "scontrol requeue 7_3"),
        (job(7), "7 7 dgx 1 0", "scancel 7"),
        (job(7), "7 7 localhost 0 1", "scancel 7"),
        (job(7, nodes=("dgx", "other")), "7 7 dgx 1 1", "scontrol requeue 7"),
    ],
)
def test_a_dead_job_is_requeued_if_it_allows_that_and_otherwise_cancelled(commands_for, listed, row, command):
    assert commands_for(listed, row) == [command]


@pytest.mark.parametrize(
    "listed",
    [
        job(7, start=BOOT + 1),
        job(7, state="PENDING"),
        job(7, nodes=("other",)),
        job(7, nodes=("other", "dgx")),
        None,
    ],
    ids=["started since", "waiting", "on another node", "its script is on another node", "slurmctld is down"],
)
def test_other_jobs_are_left_alone(commands_for, listed):
    assert commands_for(listed, "7 7 other 1 1") == []


def test_a_job_with_processes_is_alive_whatever_the_clock_says(commands_for):
    assert commands_for(job(7), "7 7 dgx 1 1", alive=[7]) == []
