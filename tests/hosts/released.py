"""The code of earlier releases, for tests of an upgrade."""

import subprocess

from .playbook import ROOT

# The first is release 0.3.0. The second added the command gpunode, the lab's users and the history.
FIRST, LATEST = "827aad2", "51e1d5c"


def check_out(commit, folder):
    packed = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True, check=False)
    assert packed.returncode == 0, f"This needs the commit {commit}. Run: git fetch --unshallow"
    subprocess.run(["tar", "-x", "-C", folder], input=packed.stdout, check=True)
    return folder
