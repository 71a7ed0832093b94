"""A run fails on a host that has stopped taking jobs, and the host works again once the cause is gone."""

import pytest
from hosts.playbook import play


@pytest.fixture(scope="module", autouse=True)
def working(host):
    play(host).passed()


def test_a_failed_test_job_is_repeated_by_the_next_run(host):
    """The fault is outside the configuration, which has passed before."""
    config = {"slurm_single_node_config": {"TaskProlog": "/opt/prolog"}}
    host.write("/opt/prolog", "#!/bin/sh\nexit 0\n", "755")
    play(host, **config).passed()
    host.write("/opt/prolog", "#!/bin/sh\nexit 1\n", "755")
    play(host, gpunode_force_proof=True, **config).failed("The test job failed")
    play(host, **config).failed("The test job failed")


def test_the_error_quotes_a_daemon_that_cannot_start(host):
    play(host, slurm_single_node_config={"TaskPlugin": "task/nonsense"}).failed("slurmd did not start", "task/nonsense")
    play(host).passed()


def test_an_admins_drain_is_kept_and_fails_the_run(host):
    host.run("scontrol update NodeName=gpu-test State=DRAIN Reason='new fans'")
    play(host).failed("takes no jobs", "new fans")
    host.run("scontrol update NodeName=gpu-test State=RESUME")


def test_the_node_returns_by_itself_once_a_wrong_setting_is_gone(host):
    play(host, slurm_single_node_config={"RealMemory": 99999999}).failed("Low RealMemory")
    play(host).passed()
    assert host.run("sinfo -h -o %T").stdout == "idle\n"
