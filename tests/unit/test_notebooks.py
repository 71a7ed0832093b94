"""Detached notebooks and tunnels, called through main() against the stand-in for Slurm."""

import getpass
import json
import os
import signal
import socket
import subprocess

import pytest
from fake_slurm import FakeSlurm, job_row

from plugins.module_utils.app.commands import jupyter
from plugins.module_utils.slurm.client import Slurm

CONF = """SlurmctldHost=dgx
NodeName=dgx Gres=gpu:2
NodeName=other NodeAddr=192.0.2.2 Gres=gpu:2
PartitionName=gpu MaxTime=2-0 Default=YES
PartitionName=debug MaxTime=30
"""
URL = "http://127.0.0.1:4000/lab?token=abc123"


@pytest.fixture
def slurm(monkeypatch, tmp_path):
    found = FakeSlurm({"/etc/slurm/slurm.conf": CONF})
    found.programs["sbatch"] = "sbatch"
    (tmp_path / "jupyter-lab").touch(0o755)
    environment = {"HOME": f"{tmp_path}/50%", "PATH": str(tmp_path), "SSH_CONNECTION": "192.0.2.9 5000 192.0.2.1 22"}
    monkeypatch.setattr(os, "environ", environment)
    monkeypatch.setattr(Slurm, "find", lambda: found)
    monkeypatch.setattr(signal, "signal", lambda *_arguments: None)
    monkeypatch.setattr(getpass, "getuser", lambda: "alice")
    monkeypatch.setattr(socket, "gethostname", lambda: "dgx.example.org")
    monkeypatch.setattr(jupyter, "WAIT_SECONDS", 0)
    return found


@pytest.fixture
def submitted(slurm, monkeypatch):
    """The options that sbatch got, of which the last of each name counts. The job 7 then waits."""
    options = {}

    def sbatch(words, **_more):
        options.update(word.partition("=")[::2] for word in words)
        return subprocess.CompletedProcess(words, 0, b"" if "--wrong" in words else b"7;lab\n")

    monkeypatch.setattr(subprocess, "run", sbatch)
    slurm.job_rows = [job_row(7, State="PENDING"), job_row(8)]
    return options


@pytest.mark.parametrize(
    ("options", "limit"),
    [([], "480"), (["-p", "debug"], "30"), (["--partition=gpu,debug"], "30"), (["--time=1-0"], "1-0")],
)
def test_a_detached_notebook_has_a_time_limit_that_its_queue_allows(gpunode, submitted, options, limit):
    gpunode("jupyter", "--detach", *options)
    assert (submitted["--time"], submitted["--gpus"]) == (limit, "1")


def test_the_log_is_in_a_private_folder_whatever_the_options_say(gpunode, submitted, tmp_path):
    jupyter.log_of(1).parent.mkdir(0o755, parents=True)
    gpunode("jupyter", "--detach", "--output=/tmp/open", "--error=/tmp/open")
    assert submitted["--output"] == submitted["--error"] == f"{tmp_path}/50%%/.local/state/gpunode/jupyter-%j.log"
    assert jupyter.log_of(7).parent.stat().st_mode & 0o777 == 0o700


def test_the_link_is_printed_once_the_job_runs_and_for_the_present_connection(slurm, gpunode, submitted):
    assert "has not started yet. To see why, run: gpunode job 7" in gpunode("jupyter", "--detach")
    jupyter.log_of(7).write_text(f"  ssh -N old\n  {URL}\n")
    assert "token" not in gpunode("jupyter", "--link")
    slurm.job_rows[0] = job_row(7, NodeList="other")
    (notebook,) = json.loads(gpunode("jupyter", "--link", "--json"))["notebooks"]
    assert notebook["link"] == {"ssh": "ssh -N -L 4000:127.0.0.1:4000 -J alice@192.0.2.1 alice@192.0.2.2", "url": URL}
    assert gpunode("jupyter", "--link").startswith("JupyterLab runs in job 7, for another 1h 0m.")
    del slurm.job_rows[0]
    assert "You have no detached JupyterLab" in gpunode("jupyter", "--link", status=1)


def test_a_job_that_is_refused_or_ends_at_once_is_an_error(slurm, gpunode, submitted):
    assert "No job was submitted" in gpunode("jupyter", "--detach", "--wrong", status=1)
    slurm.job_rows = []
    assert f"Job 7 has ended. Its output is in {jupyter.log_of(7)}" in gpunode("jupyter", "--detach", status=1)


def test_the_token_is_in_no_command_line_and_only_its_user_can_read_the_log(slurm, gpunode, monkeypatch):
    started, modes = [], []
    monkeypatch.setattr(os, "execve", lambda _program, *rest: started.extend(rest))
    monkeypatch.setattr(os, "fchmod", lambda *given: modes.append(given))
    os.environ.update(SLURM_JOB_ID="7", SLURMD_NODENAME="dgx")
    logged = gpunode("jupyter-in-job", "--detached")
    words, environment = started
    assert jupyter.LINK.search(logged)[2] == f"/lab?token={environment['JUPYTER_TOKEN']}"
    assert (environment["JUPYTER_TOKEN"] in " ".join(words), modes) == (False, [(1, 0o600)])


@pytest.mark.parametrize(
    ("words", "environment", "route"),
    [
        ([], {}, "alice@192.0.2.1"),
        ([], {"SSH_CONNECTION": "::2 5000 2001:db8::1 2222"}, "-p 2222 alice@2001:db8::1"),
        (["9_1"], {"SSH_CONNECTION": "::2 5000 2001:db8::1 2222"}, "-J alice@[2001:db8::1]:2222 alice@192.0.2.2"),
        ([], {"SLURMD_NODENAME": "other", "SLURM_SUBMIT_HOST": "dgx"}, "-J alice@192.0.2.1 alice@192.0.2.2"),
        ([], {"SSH_CONNECTION": "UNKNOWN 65535 UNKNOWN 65535"}, "alice@dgx.example.org"),
    ],
)
def test_any_web_program_gets_a_tunnel(slurm, gpunode, words, environment, route):
    slurm.job_rows = [job_row(10, JobArrayID="9_1", NodeList="other", BatchHost="other")]
    os.environ.update(environment)
    assert f"  ssh -N -L 6006:127.0.0.1:6006 {route}\n" in gpunode("tunnel", "6006", *words)


@pytest.mark.parametrize(("words", "message"), [(["65536"], "PORT is 65536"), (["80", "5"], "ID is '5'")])
def test_a_wrong_port_or_job_is_named(gpunode, words, message):
    assert message in gpunode("tunnel", *words, status=1)
