"""The command gpunode, called through main() against the stand-in for Slurm."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest
from fake_slurm import job_row, node_record
from hosts.playbook import ROOT
from monitored import fake_slurm, node, sample

from plugins.module_utils.app import main
from plugins.module_utils.app.monitor import sharing, state
from plugins.module_utils.app.shared import cli
from plugins.module_utils.slurm.client import Slurm
from plugins.module_utils.system import records
from plugins.module_utils.system.process import Outcome
from plugins.plugin_utils import command


@pytest.fixture
def slurm(monkeypatch, tmp_path):
    found = fake_slurm()
    monkeypatch.setattr(Slurm, "find", lambda: found)
    monkeypatch.setattr(state, "MONITOR_FOLDER", str(tmp_path))
    monkeypatch.setattr(cli, "data_file", (ROOT / "roles/gpunode_command/files").joinpath)
    monkeypatch.setattr(signal, "signal", lambda *_arguments: None)
    return found


@pytest.fixture
def gpunode(slurm, capsys):
    def run(*words, status=0):
        assert main.main(words) == status
        return "".join(capsys.readouterr())

    return run


def states(gpunode):
    return [gpu["state"] for gpu in json.loads(gpunode("--json"))["gpus"]]


def test_status_is_the_default_and_shows_jobs_without_a_sample(slurm, gpunode):
    slurm.job_rows = [job_row(7, "gpu:h100:1(IDX:2)"), job_row(8, State="PENDING", Reason="Resources", UserName="bob")]
    assert states(gpunode) == ["free", "free", "allocated", "free"]
    lines = gpunode().splitlines()
    assert lines[0].startswith("dgx: 3 of 4 GPUs free")
    assert lines[4].split() == ["2", "h100", "-", "-", "7", "alice", "1h", "0m"]
    assert lines[-1].split() == ["8", "bob", "1", "gpu", "Resources", "train"]


def test_a_drained_node_has_no_free_gpu(slurm, gpunode):
    slurm.node_records = [node_record(state="IDLE+DRAIN", reason="new fans")]
    assert states(gpunode) == ["unavailable"] * 4
    assert "takes no new jobs (idle+drain: new fans)" in gpunode("status")


def test_records_that_cannot_be_read_are_not_shown_as_free_gpus(gpunode, monkeypatch, tmp_path):
    monkeypatch.setattr(records, "FOLDER", str(tmp_path))
    monkeypatch.setattr(os, "access", lambda *_arguments: False)
    assert gpunode(status=1).startswith(f"gpunode: You may not read {tmp_path}")


def test_gpus_that_hidden_jobs_may_hold_are_not_shown_as_free(slurm, gpunode):
    slurm.files["/etc/slurm/slurm.conf"] += "PrivateData=jobs\n"
    assert states(gpunode) == ["free"] * 4
    slurm.node_records = [node_record(state="MIXED")]
    assert states(gpunode) == ["unknown"] * 4


@pytest.mark.parametrize(("age", "shown"), [(0, "free"), (3600, "unknown")])
def test_a_busy_nodes_old_sample_is_not_trusted(slurm, gpunode, age, shown):
    extra = sharing.encode(sample(node(1), {}, now=time.time() - age))
    slurm.node_records.append(node_record("other", "MIXED", extra=extra))
    assert states(gpunode)[4:] == [shown]


def test_an_error_is_one_line_that_names_the_daemon(slurm, gpunode):
    slurm.failing = {"squeue": Outcome(1, "", "Unable to contact slurm controller")}
    assert gpunode(status=1) == "gpunode: slurmctld does not answer. The admin can start it, or run site.yml.\n"


def test_the_guide_has_the_nodes_and_queues(gpunode):
    rows = [line.split() for line in gpunode("help").splitlines()]
    assert ["dgx", "4", "x", "h100", "224", "1984"] in rows
    assert ["gpu", "2d", "0h", "2d", "0h", "no", "limit", "the", "default"] in rows


def test_an_edited_example_is_kept(gpunode, tmp_path):
    (tmp_path / "train.py").write_text("mine")
    assert "one-gpu.sbatch" in gpunode("examples", str(tmp_path))
    assert (tmp_path / "train.py").read_text() == "mine"


@pytest.mark.parametrize(
    ("given", "passed"),
    [([], ["--gpus=1"]), (["-G2", "--time", "5", "--comment=a b"], []), (["--job-name=x", "-p", "gpu"], ["--gpus=1"])],
)
def test_a_session_passes_its_options_to_srun(gpunode, monkeypatch, given, passed):
    started = []
    monkeypatch.setattr(os, "execve", lambda _program, words, _environment: started.extend(words))
    gpunode("editor", *given)
    rest = ["--nodes=1", "--ntasks=1", "/usr/local/bin/gpunode", "editor-in-job"]
    assert started == ["srun", "--job-name=editor", *passed, "--unbuffered", *given, *rest]


@pytest.mark.parametrize("words", [["stauts"], ["status", "--wacth"], ["--wacth"]])
def test_an_unknown_word_is_refused(slurm, words):
    with pytest.raises(SystemExit, match="2"):
        main.main(words)


def test_the_shipped_files_run_by_themselves_and_list_only_the_users_commands(tmp_path):
    for name, text in command.code()["sources"].items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    shown = subprocess.check_output([sys.executable, "-I", "-S", tmp_path, "--help"], text=True)
    listed = [line.split()[0] for line in shown.splitlines() if line.startswith("    ") and line[4] != " "]
    assert listed == ["boost", "editor", "examples", "gpu", "help", "job", "jupyter", "maintenance", "status", "usage"]
