"""Hosts on which sudo needs more than a password: those with sudo-rs, and those whose homes root may not read."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hosts.sysfs import write_tree

from plugins.plugin_utils.gathering import no_root

ROOT = Path(__file__).parents[2]
SHOW = '#!/bin/sh\necho "exe=${ANSIBLE_BECOME_EXE:-} tmp=${ANSIBLE_REMOTE_TMP:-} $*"'


@pytest.fixture
def setup(tmp_path):
    """Runs a copy of bin/setup, with an ansible-playbook that shows what it was given."""
    files = {
        "bin/environment.sh": f"root={tmp_path}; ensure_environment() {{ :; }}",
        ".venv/bin/ansible-playbook": SHOW,
    }
    write_tree(tmp_path, {**files, "playbooks/site.yml": "become: true", "playbooks/mpi.yml": ""})
    for name in ("setup", "settings-file"):
        shutil.copy(ROOT / "bin" / name, tmp_path / "bin")
    (tmp_path / ".venv/bin/python").write_text(f'#!/bin/sh\nexec {sys.executable} "$@"')

    def run(programs, *arguments):
        write_tree(tmp_path / "path", {name: f"#!/bin/sh\necho {said}" for name, said in programs.items()})
        for path in (*tmp_path.glob("path/*"), *tmp_path.glob(".venv/bin/*")):
            path.chmod(0o755)
        environment = {"PATH": f"{tmp_path}/path:/usr/bin:/bin", "HOME": str(tmp_path)}
        return subprocess.check_output([tmp_path / "bin/setup", *arguments], env=environment, text=True)

    return run


def test_beside_sudo_rs_the_other_sudo_is_used_on_this_host_only(setup):
    assert "exe=sudo.ws " in setup({"sudo.ws": ""})
    assert "exe= " in setup({"sudo.ws": ""}, "-i", "hosts.ini")


def test_on_nfs_root_needs_nothing_from_the_home_folder(setup):
    assert "tmp= " in setup({"stat": "ext2/ext3"})
    said = setup({"stat": "nfs"})
    assert "tmp=/var/tmp " in said
    assert "ansible_python_interpreter=/usr/bin/python3" in said
    assert "ansible_python_interpreter" not in setup({"stat": "nfs"}, "mpi")


@pytest.mark.parametrize(
    ("cause", "fix"),
    [
        ("Timeout (12s) waiting for privilege escalation prompt:", "ansible_become_exe=sudo.ws"),
        ("can't open file '/home/ann/.ansible/tmp/AnsiballZ.py': Permission denied", "ansible_remote_tmp=/var/tmp"),
    ],
)
def test_for_another_host_the_error_names_the_fix(cause, fix):
    assert fix in no_root("gpu1", cause)
    assert fix not in no_root("gpu1", "sudo: a password is required")
