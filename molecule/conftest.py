"""Fixtures that give the scenarios access to their test host."""

import os
import shlex
from pathlib import Path

import pytest
import testinfra
from hosts.base import Host


@pytest.fixture(scope="session")
def host_folder():
    return Path(os.environ["MOLECULE_EPHEMERAL_DIRECTORY"]) / "host"


@pytest.fixture(scope="session")
def host(host_folder):
    return testinfra.get_host("ssh://instance", ssh_config=str(host_folder / "ssh_config"), sudo=True, timeout=60)


@pytest.fixture(scope="session")
def alice(host):
    """Run a script as an ordinary user."""
    return lambda script: host.run(f"sudo -H -u alice sh -ec {shlex.quote('cd; ' + script)}")


@pytest.fixture(scope="session")
def systemd(host):
    if not host.file("/run/systemd/system").exists:
        pytest.skip("this test host has no systemd, and so no cgroups")


@pytest.fixture(scope="session")
def confined(host, systemd):
    if " 21.08" in host.check_output("slurmd -V") and host.file("/sys/fs/cgroup/cgroup.controllers").exists:
        pytest.skip("Slurm 21.08 cannot confine jobs under cgroup v2")


@pytest.fixture(scope="session")
def guest(host_folder, target):
    if not (host_folder / "qemu.process").exists():
        pytest.skip("only the QEMU guest has two sockets and can reboot")
    return target


@pytest.fixture(scope="session")
def target(host_folder):
    """The host, for a test that runs a playbook of its own."""
    return Host(host_folder)
