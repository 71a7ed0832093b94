"""MLNX_OFED by an installer that stands in for NVIDIA's. The packages that it removes are real."""

import pytest
from hosts import vendor
from hosts.playbook import role

CALLS = "cat /var/log/mlnxofedinstall.calls"


@pytest.fixture(scope="module")
def mlnx(host):
    host.run("apt-get update; apt-get install -y --no-install-recommends openmpi-bin")
    vendor.install(host)
    given = {"ofed_source": "mlnx_ofed", "ofed_installer": vendor.installer(host), "ofed_user_space_only": True}
    return lambda *arguments, **more: role(host, "ofed", *arguments, **given | {"ofed_allow_removals": True} | more)


def test_packages_that_would_be_removed_are_listed_before_any_change(mlnx, footprint):
    before = footprint()
    mlnx(ofed_allow_removals=False).failed("mlnxofedinstall would remove", "openmpi-bin")
    mlnx("--check").passed().said("which removes ibverbs-providers", "libibverbs1")
    assert footprint() == before


def test_a_file_with_another_checksum_is_never_run(host, mlnx):
    mlnx(ofed_installer=vendor.installer(host) | {"sha256": "a" * 64}).failed("ofed_installer.sha256 is")
    assert host.run(CALLS, check=False).stdout == ""


def test_exit_codes_are_explained(host, mlnx):
    mlnx(ofed_installer_options=["--al"]).failed("status 22", "ofed_installer_options", "Unsupported installation")
    host.write("/etc/standin-installer-status", "171")
    mlnx().failed("status 171", "no adapter that it supports", "The installer's own words")
    host.run("rm /etc/standin-installer-status")


def test_an_iso_installs_once_and_leaves_the_firmware(host, mlnx):
    iso = vendor.installer(host, "iso")
    mlnx(ofed_installer=iso).passed().said("MLNX_OFED 24.10-1.1.4.0")
    assert host.run(CALLS).stdout.splitlines()[-1] == "--user-space-only --without-fw-update --all --force"
    host.run("test ! -e /var/log/firmware-flashed; test ! -e /usr/bin/mpiexec.openmpi")
    assert mlnx(ofed_installer=iso).passed().changed == 0
