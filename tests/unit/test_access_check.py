"""The check of gpu_access reads an errno, because tools word the error differently."""

import errno
import subprocess

import pytest

from plugins.module_utils.access import rules
from plugins.module_utils.errors import Fault
from plugins.module_utils.system.process import Outcome


def test_the_errno_comes_back_without_a_pipe(monkeypatch):
    def outside_systemd(command):
        assert "--pipe" not in command
        return Outcome(subprocess.call(command[command.index(f"--slice={rules.TEST_SLICE}") + 1 :]), "", "")

    monkeypatch.setattr(rules.process, "run", outside_systemd)
    assert [rules.open_as_login(path) for path in ("/dev/null", "/dev/absent")] == [0, errno.ENOENT]


@pytest.mark.parametrize("status", [0, 1, None, rules.ERRNO_OFFSET + errno.ENXIO])
def test_no_other_outcome_counts_as_a_refusal(monkeypatch, status):
    statuses = {"/dev/ptmx": 0, "/dev/nvidia0": rules.ERRNO_OFFSET + errno.EPERM}
    monkeypatch.setattr(rules.record, "stored", lambda: {"devices": [{"gpu_file": "/dev/nvidia0"}]})
    monkeypatch.setattr(rules.process, "run", lambda command: Outcome(statuses[command[-1]], "", ""))
    assert rules.check()[0]["status"] == "passed"
    statuses["/dev/nvidia0"] = status
    with pytest.raises(Fault, match="was refused nothing"):
        rules.check()
