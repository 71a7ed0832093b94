import pytest
from driver_hosts import host

from plugins.module_utils.errors import Refusal
from plugins.plugin_utils.driver import upgrade

OLD, NEW, NEXT = "580.95.05", "580.105.08", "590.48.01"
NAMES = ["nvidia-driver-cuda", "nvidia-kernel-open-dkms"]
OFFERED = {name: [f"{version}-1" for version in (OLD, NEW, NEXT)] for name in (*NAMES, "nvidia-fabricmanager")}
OTHERS = {
    "nvidia-driver-pinning-580": "580-1",
    "nvidia-container-toolkit": "1.18.0-1",
    "nvidia-settings": "535.171.04-1",
}


def planned(variables=None, version=OLD, **found):
    installed = OTHERS | dict.fromkeys(NAMES, f"{version}-1")
    offered = OFFERED | {"nvidia-driver-pinning-590": ["590-1"]}
    facts = host(**{"status": "ok", "installed": installed, "offered": offered, "held": [*NAMES, "vim"]} | found)
    return upgrade.plan({"upgrade_wait": "60"} | (variables or {}), facts)


def test_an_upgrade_stays_on_the_branch_and_releases_only_the_drivers_holds():
    result = planned()
    assert result["packages"] == [f"{name}={NEW}-1" for name in NAMES]
    assert (result["held"], result["branch_packages"], result["wait_minutes"]) == (NAMES, [], 60)


def test_the_newest_driver_drains_no_node_unless_it_is_yet_to_be_loaded():
    assert not planned(version=NEW)["interrupts"]
    result = planned(version=NEW, status="version_mismatch")
    assert (result["interrupts"], result["packages"]) == (True, [])


def test_the_fabric_manager_moves_with_the_driver_and_limits_its_version():
    switch = {"nvswitch": "bus", "fabric": OLD}
    assert planned(**switch)["packages"][-1] == f"nvidia-fabricmanager={NEW}-1"
    assert not planned(**switch, offered=OFFERED | {"nvidia-fabricmanager": [f"{OLD}-1"]})["interrupts"]


def test_a_half_upgraded_host_gets_the_rest():
    installed = {NAMES[0]: f"{NEXT}-1", NAMES[1]: f"{OLD}-1"}
    assert planned(installed=installed)["packages"] == [f"{NAMES[1]}={NEXT}-1"]


def test_another_branch_is_selected_first():
    assert planned({"branch": 590})["branch_packages"] == ["nvidia-driver-pinning-590"]
    assert planned({"branch": 590}, system="rhel 9")["stream"] == "nvidia-driver:590-open"


def test_ubuntus_packages_have_the_branch_in_their_names():
    names = ("nvidia-headless-{}-server-open", "nvidia-utils-{}-server")
    installed = {name.format(570): "570.195.03-0ubuntu1" for name in names}
    installed["linux-modules-nvidia-570-server-open-generic"] = "6.8.0-85.85"
    installed["linux-modules-nvidia-570-server-open-6.8.0-85-generic"] = "6.8.0-85.85"
    offered = {name.format(580): [f"{NEW}-0ubuntu1"] for name in names}
    assert planned({"branch": "580"}, installed=installed, offered=offered)["packages"] == [
        *(f"{name.format(580)}={NEW}-0ubuntu1" for name in names),
        "linux-modules-nvidia-580-server-open-generic",
    ]


def test_a_host_without_gpus_is_left_alone():
    assert not planned(cards=[], installed={}, status="no_gpu")["has_gpus"]


@pytest.mark.parametrize(
    ("variables", "found", "message"),
    [
        ({"branch": 595}, {}, "nvidia_driver_branch is 595: the repositories do not have"),
        ({"branch": 590}, {"cards": ["v100"]}, "needs branch 580 or older"),
        ({"upgrade_wait": "1h"}, {}, "nvidia_driver_upgrade_wait is '1h'"),
        ({}, {"runfile": True}, "nvidia-uninstall"),
        ({}, {"installed": {}}, "no NVIDIA driver from packages"),
    ],
)
def test_what_cannot_work_is_refused_before_the_node_is_drained(variables, found, message):
    with pytest.raises(Refusal, match=message):
        planned(variables, **found)


def test_with_prebuilt_modules_the_kernel_is_upgraded_with_the_driver():
    followers = ["linux-modules-nvidia-580-generic", "linux-image-generic-hwe-24.04"]
    installed = {"nvidia-utils-580": f"{OLD}-1", "linux-image-6.8.0-85-generic": "6.8.0-85.85"}
    installed |= dict.fromkeys(followers, "6.8.0-85.85")
    offered = {"nvidia-utils-580": [f"{NEW}-1"], **dict.fromkeys(followers, ("6.8.0-100.1", "6.8.0-85.85"))}
    result = planned(installed=installed, offered=offered, held=followers)
    assert (result["held"], result["packages"][1:]) == (followers, [f"{name}=6.8.0-100.1" for name in followers])
