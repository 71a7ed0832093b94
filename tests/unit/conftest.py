"""Call the command gpunode through main(), against the stand-in for Slurm."""

import signal

import pytest
from hosts.playbook import ROOT
from monitored import fake_slurm

from plugins.module_utils.app import main
from plugins.module_utils.app.monitor import disks, ended, state
from plugins.module_utils.app.shared import cli
from plugins.module_utils.slurm.client import Slurm


@pytest.fixture
def slurm(monkeypatch, tmp_path):
    found = fake_slurm()
    monkeypatch.setattr(Slurm, "find", lambda: found)
    monkeypatch.setattr(state, "MONITOR_FOLDER", str(tmp_path))
    monkeypatch.setattr(cli, "data_file", (ROOT / "roles/gpunode_command/files").joinpath)
    monkeypatch.setattr(signal, "signal", lambda *_arguments: None)
    monkeypatch.setattr(ended, "folder", lambda: tmp_path / "jobs")
    monkeypatch.setattr(disks, "filling", lambda *_settings: [])
    return found


@pytest.fixture
def gpunode(slurm, capsys):
    def run(*words, status=0):
        assert main.main(words) == status
        return "".join(capsys.readouterr())

    return run
