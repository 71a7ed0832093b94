"""The collection as users get it: a tarball or a git repository, installed away from the clone."""

import subprocess
import sys

import pytest

from .playbook import ROOT


def tools_of(core):
    tools = ROOT / f".venv-{core}/bin"
    if not tools.is_dir():
        pytest.skip("bin/test installs the other releases of ansible-core")
    return tools


def tarball(folder):
    galaxy = [sys.executable, "-m", "ansible", "galaxy", "collection", "build", "--force", ROOT]
    subprocess.run(galaxy, cwd=folder, check=True, input=b"", capture_output=True)
    return next(folder.glob("gpunode-hpc-*.tar.gz"))


def repository(folder):
    """Make a bare git repository with the last commit, and return its path."""
    subprocess.run(["git", "clone", "--quiet", "--bare", "--no-local", ROOT, folder / "hpc.git"], check=True)
    return folder / "hpc.git"


def install(folder, core, origin):
    """Install the collection into `folder`, and return the options that make `play` use that copy."""
    source = tarball(folder) if origin == "tarball" else f"git+file://{repository(folder)}"
    command = [tools_of(core) / "ansible-galaxy", "collection", "install", "-p", folder, source]
    subprocess.run(command, cwd=folder, check=True, input=b"")
    return {"tools": tools_of(core), "cwd": folder, "env": {"ANSIBLE_COLLECTIONS_PATH": str(folder)}}
