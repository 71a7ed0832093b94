import json
import os
import subprocess

import pytest
from hosts.playbook import IN_CLONE, role
from hosts.report import verify

# rping checks every byte. The server may need a moment before it listens.
RPING = """
rping -s -a 192.0.2.1 -C 5 -V & server=$!
for attempt in $(seq 50); do rping -c -a 192.0.2.1 -C 5 -V -v && break; sleep 1; done
wait $server
"""


def test_the_distributions_stack_is_installed_with_its_headers(host):
    assert host.package("ibverbs-providers").is_installed
    assert host.file("/usr/include/infiniband/verbs.h").exists


def test_a_container_gets_user_space_only(host):
    on_host = not host.file("/.dockerenv").exists
    assert host.package("rdma-core").is_installed == on_host
    assert host.file("/etc/security/limits.d/90-gpunode-rdma.conf").exists == on_host


def test_rdma_info_finds_the_device(guest):
    command = ["ansible", "-i", guest.inventory, "gpunode", "-m", "gpunode.hpc.rdma_info"]
    environment = os.environ | IN_CLONE | {"ANSIBLE_CALLBACK_RESULT_FORMAT": "json"}
    said = subprocess.check_output(command, env=environment, stdin=subprocess.DEVNULL, text=True)
    found = json.loads(said.partition("=>")[2])
    (device,) = found["devices"]
    (port,) = device["ports"]
    assert (device["name"], found["stack"]["name"]) == ("rxe0", "rdma_core")
    assert (port["state"], port["link_layer"], port["interface"]) == ("active", "ethernet", "fabric0")


@pytest.mark.parametrize("rebooted", [False, True], ids=["before a reboot", "after it"])
def test_an_ordinary_users_transfer_completes(guest, alice, rebooted):
    if rebooted:
        guest.reboot()
    assert "mtu 2044" in alice("ip link show fabric0").stdout
    assert alice("ulimit -l").stdout == "unlimited\n"
    assert alice(RPING).stdout.count("ping data: rdma-ping-") == 5


def test_the_role_repeats_the_transfer_check_after_the_reboot_and_changes_nothing(guest):
    run = role(guest, "ofed", **json.loads((guest.folder / "variables.json").read_text())).passed()
    assert run.changed == 0
    assert "Checked: the user nobody wrote 2 MiB by RDMA through rxe0 port 1" in run.words


def test_the_report_checks_a_transfer_through_the_port(guest):
    assert "by RDMA through rxe0" in str(verify(guest).passed().findings["rdma.transfer"]["evidence"])


def test_a_new_address_replaces_the_old_and_no_address_removes_it(guest):
    addresses = "ip -4 -brief address show fabric0; ls /etc/systemd/system"
    role(guest, "ofed", ofed_ipoib=[{"interface": "fabric0", "address": "192.0.2.9/25"}]).passed()
    assert "192.0.2.9/25" in guest.run(addresses).stdout
    assert "192.0.2.1/" not in guest.run(addresses).stdout
    assert "RoCE needs an IP address" in role(guest, "ofed").passed().words
    assert "192.0.2" not in guest.run(addresses).stdout
    assert "gpunode-ipoib" not in guest.run(addresses).stdout


def test_a_subnet_that_overlaps_an_existing_address_is_refused(guest):
    assert role(guest, "ofed", ofed_ipoib=[{"subnet": "10.0.0.0/16"}]).failed("overlaps 10.0.2.15/24").changed == 0
