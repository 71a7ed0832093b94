"""What bash is offered when a user presses Tab."""

import signal

import pytest
from fake_slurm import FakeSlurm

from plugins.module_utils.app import main
from plugins.module_utils.slurm.client import Slurm
from plugins.module_utils.system.process import Outcome


@pytest.fixture
def offered(monkeypatch, capsys):
    monkeypatch.setattr(signal, "signal", lambda *_arguments: None)

    def complete(line, squeue=None, after=""):
        slurm = FakeSlurm()
        slurm.failing = {"squeue": squeue or Outcome(0, "12\n13_1\n13_[2-9%2]\n20\n", "")}
        monkeypatch.setattr(Slurm, "find", lambda: slurm)
        monkeypatch.setenv("COMP_LINE", line + after)
        monkeypatch.setenv("COMP_POINT", str(len(line)))
        assert main.main(["complete", "--", "gpunode", line.rpartition(" ")[2], "--help"]) == 0
        return capsys.readouterr().out.split()

    return complete


def test_the_subcommands_are_those_of_the_help(offered, capsys):
    with pytest.raises(SystemExit):
        main.main(["--help"])
    shown = capsys.readouterr().out.splitlines()
    assert offered("gpunode ") == [line.split()[0] for line in shown if line.startswith("    ") and line[4] != " "]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("gpunode --json ju", ["jupyter"]),
        ("gpunode prol", []),
        ("gpunode usage --since 7d --h", ["--help", "--html"]),
        ("gpunode usage --html ", []),
        ("gpunode gpu o", ["offline", "online"]),
        ("gpunode gpu offline 2 --r", ["--reason"]),
        ("gpunode job 1", ["12", "13", "13_1"]),
        ("gpunode job --json 2", ["20"]),
        ("gpunode job 12 ", []),
        ("gpunode log -f 2", ["20"]),
        ("gpunode shell --node gpu2 2", ["20"]),
        ("gpunode tunnel 6006 2", ["20"]),
        ("gpunode nosuch ", []),
        ("gpunode 'job \"", []),
    ],
)
def test_options_actions_and_jobs_are_completed(offered, line, words):
    assert offered(line) == words


def test_only_the_text_before_the_cursor_counts(offered):
    assert offered("gpunode usa", after=" --csv") == ["usage"]


def test_a_dead_slurm_offers_no_job(offered):
    assert offered("gpunode job ", Outcome(None, "", "")) == []
