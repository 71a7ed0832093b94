"""The last release's code, for tests of an upgrade."""

import subprocess

from .playbook import ROOT

COMMIT = "827aad2"


def is_available():
    return subprocess.run(["git", "cat-file", "-e", COMMIT], cwd=ROOT, capture_output=True, check=False).returncode == 0


def check_out(folder):
    packed = subprocess.check_output(["git", "archive", COMMIT], cwd=ROOT)
    subprocess.run(["tar", "-x", "-C", folder], input=packed, check=True)
    return folder
