"""DOCA-OFED in a container, from a signed repository that stands in for NVIDIA's."""

import pytest
from hosts import vendor
from hosts.playbook import role

ADDED = "ls /etc/apt/sources.list.d /usr/share/keyrings"


@pytest.fixture(scope="module")
def doca(host):
    host.run("touch /.dockerenv; apt-get update; apt-get install -y --no-install-recommends openmpi-bin perftest")
    repository = vendor.install(host)["ofed_repository"]
    return lambda changes=None, **more: role(
        host, "ofed", ofed_source="doca_ofed", ofed_repository=repository | (changes or {}), **more
    )


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"fingerprint": "0" * 39 + "A"}, "ofed_repository.fingerprint is"),
        ({"url": "/srv/vendor/doca/forged"}, "cannot be read with that key"),
        ({"url": "/srv/vendor/nowhere"}, "cannot be fetched"),
    ],
)
def test_a_repository_that_cannot_be_verified_is_not_added(host, doca, changes, message):
    doca(changes).failed(message)
    assert "gpunode" not in host.run(ADDED).stdout


def test_removals_are_named_first_and_the_firmware_is_left_alone(host, doca):
    doca().failed("would remove openmpi-bin", "ofed_allow_removals=true")
    host.run("test -x /usr/bin/mpiexec.openmpi")
    doca(ofed_allow_removals=True).passed().said(
        "which removes openmpi-bin, perftest", "DOCA-OFED 25.10-1.2.8, user space only"
    )
    host.run("dpkg -s mlnx-fw-updater; ! dpkg -s doca-ofed; test ! -e /var/log/firmware-flashed")


def test_later_runs_keep_doca_with_or_without_the_variables(host, doca):
    assert doca().passed().changed == 0
    assert role(host, "ofed").passed().said("DOCA-OFED").changed == 0
