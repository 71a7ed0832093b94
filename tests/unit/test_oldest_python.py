"""ansible-test sanity tries only the controller's Python, and a managed host may have 3.8."""

import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def test_the_code_for_hosts_imports_on_it():
    found = subprocess.run(
        ["bash", "-c", ". bin/environment.sh; find_python 8 8"], cwd=ROOT, capture_output=True, text=True
    )
    if found.returncode:
        pytest.skip("there is no Python 3.8")
    names = [
        ".".join(path.relative_to(ROOT).with_suffix("").parts) for path in ROOT.glob("plugins/module_utils/**/*.py")
    ]
    done = subprocess.run(
        [found.stdout.strip(), "-BSc", f"import {', '.join(names)}"], cwd=ROOT, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
