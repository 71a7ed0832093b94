"""Two fresh hosts, set up as a lab's cluster from one settings file."""

import sys
from types import SimpleNamespace

import pytest
import yaml
from hosts import Sandbox, images, lab, standin
from hosts.jobs import WIDE
from hosts.playbook import play
from hosts.sandbox import connect

USERS = ["ann", "ben", "cai", "dev", "eve", "fay", "gus", "Hal", "ida.k", "jo-1"]


@pytest.fixture(scope="session")
def users():
    return USERS


@pytest.fixture(scope="session")
def hosts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    settings = {
        "lab_users": [{"name": name, "ssh_keys": [lab.public_key()], "groups": ["lab"]} for name in USERS],
        "slurm_single_node_accounting": True,
        "slurm_single_node_gpu_limit": 2,
        "slurm_single_node_debug_queue": True,
        "slurm_single_node_preemptible_queue": True,
        "slurm_single_node_config": WIDE,
        "gpunode_features": ["containers"],
        "gpunode_downloads": lab.downloads(),
    }
    (folder / "settings.yml").write_text(yaml.safe_dump(settings))
    with Sandbox.temporary() as first, Sandbox.temporary(hostname="second") as second:
        connect(first, second)
        for each in (first, second):
            standin.install(each, 2)
        both = SimpleNamespace(inventory=lab.inventory(folder / "hosts.ini", first, second))
        play(both, "-e", f"@{folder}/settings.yml", playbook="playbooks/cluster.yml").passed()
        again = play(both, "-e", f"@{folder}/settings.yml", playbook="playbooks/cluster.yml").passed()
        assert again.output.count("changed=0") == 2
        yield first, second


@pytest.fixture(scope="session")
def jupyter_wheels(tmp_path_factory):
    def for_host(host):
        wheels = tmp_path_factory.mktemp("wheels")
        version = host.run("python3 -V | cut -d' ' -f2").stdout.strip()
        download = ["pip", "download", "-q", "--only-binary=:all:", "--python-version", version, "-d", wheels]
        images.run(sys.executable, "-m", *download, "jupyterlab>=4,<5")
        return wheels

    return for_host


@pytest.fixture(scope="session")
def with_jupyter(hosts, jupyter_wheels):
    """The two hosts, with JupyterLab in the environment /opt/env."""
    wheels = jupyter_wheels(hosts[0])
    for each in hosts:
        each.put(images.extra_packages(each.release, ["python3-venv"]), "/srv/extra")
        each.put(wheels, "/srv/wheels")
        each.run(
            "echo 'deb [trusted=yes] file:/srv/extra ./' >>/etc/apt/sources.list; apt-get update;"
            " apt-get install -y --no-install-recommends python3-venv;"
            " python3 -m venv /opt/env; /opt/env/bin/pip install --no-index --find-links /srv/wheels jupyterlab"
        )
    return hosts
