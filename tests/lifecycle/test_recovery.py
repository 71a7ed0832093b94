"""A host that has stopped taking jobs is not called working, and works again once the cause is gone."""

import pytest
from hosts.playbook import play


@pytest.fixture(scope="module", autouse=True)
def working(host):
    play(host).passed()


def test_a_failed_proof_is_not_forgotten(host):
    """The fault is outside the configuration, which has passed before."""
    config = {"slurm_single_node_config": {"TaskProlog": "/opt/prolog"}}
    host.write("/opt/prolog", "#!/bin/sh\nexit 0\n", "755")
    play(host, **config).passed()
    host.write("/opt/prolog", "#!/bin/sh\nexit 1\n", "755")
    play(host, gpunode_force_proof=True, **config).failed("The test job failed")
    play(host, **config).failed("The test job failed")


def test_a_daemon_that_cannot_start_is_quoted(host):
    play(host, slurm_single_node_config={"TaskPlugin": "task/nonsense"}).failed("slurmd did not start", "task/nonsense")
    play(host).passed()


def test_an_admins_drain_stays_and_is_not_called_working(host):
    host.run("scontrol update NodeName=gpu-test State=DRAIN Reason='new fans'")
    play(host).failed("takes no jobs", "new fans")
    host.run("scontrol update NodeName=gpu-test State=RESUME")


def test_the_node_returns_by_itself_once_a_wrong_setting_is_gone(host):
    play(host, slurm_single_node_config={"RealMemory": 99999999}).failed("Low RealMemory")
    play(host).passed()
    assert host.run("sinfo -h -o %T").stdout == "idle\n"
