"""The command gpunode, called through main() against the stand-in for Slurm."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from datetime import datetime

import pytest
from fake_slurm import job_row, node_record
from monitored import node, sample

from plugins.module_utils import text
from plugins.module_utils.app import main
from plugins.module_utils.app.monitor import ended, sharing, state
from plugins.module_utils.hardware.readings import Reading
from plugins.module_utils.slurm.details import Details
from plugins.module_utils.system import records
from plugins.module_utils.system.process import Outcome
from plugins.plugin_utils import command


def states(gpunode):
    return [gpu["state"] for gpu in json.loads(gpunode("--json"))["gpus"]]


def test_status_is_the_default_and_shows_jobs_without_a_sample(slurm, gpunode):
    slurm.job_rows = [job_row(7, "gpu:h100:1(IDX:2)"), job_row(8, State="PENDING", Reason="Resources", UserName="bob")]
    assert states(gpunode) == ["free", "free", "allocated", "free"]
    lines = gpunode().splitlines()
    assert lines[0].startswith("dgx: 3 of 4 GPUs free")
    assert lines[7].split() == ["2", "h100", "-", "-", "-", "-", "7", "alice"]
    assert lines[11].split() == ["7", "alice", "train", "2", "-", "-", "1h", "0m"]
    assert lines[-2].split()[:4] == ["8", "bob", "train", "1"]


def test_an_array_counts_as_its_elements_and_has_the_ids_of_squeue(slurm, gpunode):
    waiting = job_row(9, State="PENDING", JobArrayID="9_[14-513]", Reason="Resources", StartTime="N/A")
    slurm.job_rows = [waiting, job_row(22, "gpu:h100:4(IDX:0-3)", JobArrayID="9_13", **{"tres-per-job": "gres:gpu:4"})]
    slurm.job_rows.append(job_row(21, JobArrayID="9_12", State="FAILED"))
    slurm.node_records = [node_record(state="MIXED", held="gpu:h100:4(IDX:0-3)")]
    ended.append([Details(9 + at, f"9_{at}", "alice", "x", "gpu", "COMPLETED") for at in range(1, 12)], False)
    shown, (entry,) = gpunode(), json.loads(gpunode("--json"))["waiting"]
    assert (entry["id"], entry["label"], entry["elements"], entry["reason"]) == (9, "9_[14-513]", 500, "Resources")
    for phrase in ("Waiting for GPUs: 500 jobs", "9_13 alice", "12 of 513 done", "no free GPU"):
        assert phrase in shown
    assert abs(datetime.fromisoformat(entry["expected_start"]).timestamp() - time.time() - 3600) < 60


def test_a_stale_sample_does_not_hide_the_jobs(slurm, gpunode, monkeypatch):
    monkeypatch.setattr(state, "latest_sample", lambda: sample(node(4), {}, now=time.time() - 3600))
    slurm.job_rows = [job_row(7, "gpu:h100:4(IDX:0-3)")]
    shown = gpunode()
    assert (shown.startswith("dgx: 0 of 4 GPUs free, STALE"), shown.count("7 alice")) == (True, 4)


@pytest.mark.parametrize("no_colour", ["", "1"])
def test_a_terminal_gets_bars_and_colour_in_80_columns(slurm, gpunode, monkeypatch, no_colour):
    long = {"UserName": "u" * 32, "Name": "\u754c\x1b[2J" * 30}
    slurm.job_rows = [job_row(7, "gpu:h100:1(IDX:0)", **long), job_row(8, State="PENDING", Reason="x" * 99, **long)]
    busy = {0: Reading(utilization=50, memory_used_mib=80000, temperature=71, power_w=650)}
    monkeypatch.setattr(state, "latest_sample", lambda: sample(node(4), {}, busy, now=time.time()))
    assert not re.search("[\x1b\u25a0]", gpunode())
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setattr(os, "environ", {"NO_COLOR": no_colour, "TERM": "xterm"})
    shown = gpunode()
    plain = re.sub(r"\x1b\[\d+m", "", shown)
    assert (plain == shown, "\x1b" in plain) == (bool(no_colour), False)
    assert "71C   650W  50%  " + "\u25a0" * 4 + "\u00b7" * 4 in plain
    assert max(map(text.columns, plain.splitlines())) <= 80


def test_watching_goes_on_while_slurm_is_down(slurm, gpunode, monkeypatch, capsys):
    slurm.failing = {"squeue": Outcome(1, "", "Unable to contact slurm controller")}
    monkeypatch.setattr(time, "sleep", lambda _seconds: slurm.failing.pop("squeue"))
    with pytest.raises(KeyError):
        gpunode("status", "--watch", "--json")
    assert ["gpus" in json.loads(line) for line in capsys.readouterr().out.splitlines()] == [False, True]


def test_a_killed_munged_is_named_at_once(slurm, gpunode, tmp_path):
    slurm.first_settings = {"authinfo": f"socket={tmp_path}/munge"}
    with socket.socket(socket.AF_UNIX) as munged:
        munged.bind(f"{tmp_path}/munge")
    assert gpunode(status=1).startswith("gpunode: munged does not answer")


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


def test_the_guide_states_only_what_this_server_has(slurm, gpunode, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda _name: None)
    assert not re.search(r"shard|container\.sbatch|two-nodes|preemptible|unknown|^\[", gpunode("help"), re.MULTILINE)
    monkeypatch.setattr(shutil, "which", lambda name: name)
    slurm.node_records = [node_record(gres="gpu:h100:4(S:0),shard:h100:12(S:0)"), node_record("other")]
    slurm.first_settings["accountingstorageenforce"] = "limits"
    slurm.failing = {"sacctmgr": Outcome(1, "", "Connection refused")}
    shown = gpunode("help")
    for phrase in ("--gres=shard:1", "3 shards", "container.sbatch", "two-nodes", "2d 0h         unknown"):
        assert phrase in shown
    assert max(map(len, shown.splitlines())) <= 80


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
    for name, source in command.code()["sources"].items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(source)
    shown = subprocess.check_output([sys.executable, "-I", "-S", tmp_path, "--help"], text=True)
    listed = [line.split()[0] for line in shown.splitlines() if line.startswith("    ") and line[4] != " "]
    assert listed == [
        "boost",
        "disk",
        "editor",
        "examples",
        "gpu",
        "help",
        "job",
        "jupyter",
        "log",
        "maintenance",
        "notify",
        "shell",
        "status",
        "tunnel",
        "usage",
    ]
