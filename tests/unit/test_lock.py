import os
import shutil
import subprocess

import pytest

from plugins.module_utils.steps import lock
from plugins.module_utils.system import process

ELSEWHERE = lock.Run(machine="another machine", process="1 1", description="ann on laptop")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(lock, "FOLDER", str(tmp_path))


def test_a_run_on_this_machine_holds_it_exactly_while_it_lives():
    own = lock.describe_run(os.getpid())
    with subprocess.Popen(["sleep", "60"]) as other:
        assert lock.acquire(lock.describe_run(other.pid)) is None
        lock.release(own)
        assert f"process {other.pid}" in lock.acquire(own)["run"]["description"]
        other.kill()
    assert [lock.acquire(own), lock.acquire(own)] == [None, None]


def test_a_run_elsewhere_holds_it_while_its_connection_lives(monkeypatch):
    own = lock.describe_run(os.getpid())
    with subprocess.Popen(["sleep", "60"]) as connection:
        monkeypatch.setattr(lock, "ssh_connection", lambda: lock.identify(connection.pid))
        lock.acquire(ELSEWHERE)
        monkeypatch.setattr(lock, "GRACE_SECONDS", 0)
        assert lock.acquire(own)["run"] == ELSEWHERE
        connection.kill()
    assert lock.acquire(own) is None


def test_the_holders_own_machine_can_declare_it_dead():
    second = ELSEWHERE | {"process": "2 2"}
    lock.acquire(ELSEWHERE)
    assert lock.acquire(second)["run"] == ELSEWHERE
    assert lock.acquire(second, ended=ELSEWHERE) is None


def test_a_process_name_may_contain_spaces_and_parentheses(tmp_path):
    program = tmp_path / "a) Z (b"
    program.symlink_to(shutil.which("sh"))
    with subprocess.Popen([program], stdin=subprocess.PIPE) as child:
        assert process.wait_until(lambda: process.stat(child.pid).state == "S", 30)
        found = process.stat(child.pid)
    assert (found.name, found.parent) == (program.name, os.getpid())
    assert found.start_time >= process.stat(os.getpid()).start_time > 0
    assert process.stat(child.pid) is None
