import subprocess

import provisioned
import pytest
from driver_hosts import VERSION, gpus, host
from provisioned import KERNEL, says, written

from plugins.module_utils.driver.model import NO_NOUVEAU, PERSISTENCE_UNIT
from plugins.module_utils.errors import Refusal
from plugins.module_utils.system import sources
from plugins.plugin_utils.driver import plan
from plugins.plugin_utils.driver.sources import non_free

SYSTEMS = provisioned.table("nvidia_driver")
INSTALL = {"install": True}
RUNNING = {"enabled": True, "active": True}
FABRIC = {"nvidia-fabricmanager": ["590.48.01-1", f"{VERSION}-1", "580.95.05-1"], "cuda-toolkit-13-0": ["13.0.1-1"]}


def planned(variables=None, **found):
    return plan.plan(variables or {}, host(**found), SYSTEMS)


def ours(variables=None, **found):
    """A host on which the role has installed and held a driver."""
    marker = written(planned(INSTALL))
    return planned(variables, **{"files": marker, "modules": {KERNEL: VERSION}} | found)


@pytest.mark.parametrize("variables", [{}, INSTALL, {"install": "yes", "branch": "535", "modules": "Proprietary"}])
def test_a_working_driver_is_kept(variables):
    result = planned(variables, status="ok", installed={"nvidia-driver-580": f"{VERSION}-1"})
    assert result["changes"] == []
    assert any("never replaced" in note for note in result["notes"]) == ("branch" in variables)
    assert any("upgrade_driver.yml" in warning for warning in result["proof"]["warnings"]) == ("branch" in variables)


def test_without_permission_the_one_variable_is_named():
    with pytest.raises(
        Refusal, match=r"0000:17:00\.0, but nvidia-smi is not installed\. Set nvidia_driver_install=true"
    ):
        planned()


@pytest.mark.parametrize(
    ("system", "cards", "variables", "packages"),
    [
        ("debian 12", ["h100"], {}, "nvidia-open-kernel-dkms, nvidia-smi, libcuda1, nvidia-persistenced"),
        ("debian 12", ["rtx3090"], {}, "Install nvidia-kernel-dkms, nvidia-smi"),
        ("debian 13", ["rtx3090"], {}, "Install nvidia-open-kernel-dkms"),
        ("debian 13", ["h100", "v100"], {}, "Install nvidia-kernel-dkms, nvidia-smi"),
        ("debian 13", ["v100"], {"nccl": True}, "Install nvidia-kernel-dkms, nvidia-smi"),
        ("debian 12", ["h200"], {}, "nvidia-kernel-open-dkms, nvidia-driver-cuda"),
        ("debian 13", ["h200_nvl"], {}, "nvidia-driver-pinning-595"),
        ("debian 12", ["h100"], {"cuda_toolkit": True}, "nvidia-driver-pinning-580"),
        ("debian 12", ["h100"], {"branch": "570"}, "nvidia-driver-pinning-570"),
        ("debian 13", ["b200"], {}, "nvidia-driver-pinning-595"),
        ("ubuntu 24.04", ["b200"], {}, "nvidia-headless-580-server-open, nvidia-utils-580-server"),
        ("ubuntu 24.04", ["h100"], {"modules": "proprietary", "branch": 570}, "nvidia-headless-570-server, "),
        ("ubuntu 24.04", ["h100"], {"source": "NVIDIA"}, "repos/ubuntu2404/x86_64, signed by EB693B30"),
        ("rhel 9", ["h100"], {}, "Enable the stream nvidia-driver:580-open"),
        ("rhel 9", ["v100"], {}, "kmod-nvidia-latest-dkms, nvidia-driver-cuda"),
    ],
)
def test_the_packages_fit_the_gpus(system, cards, variables, packages):
    assert packages in says(planned(INSTALL | variables, system=system, cards=cards))


@pytest.mark.parametrize(
    ("variables", "found", "message"),
    [
        ({}, {"cards": ["k80"]}, "Kepler or older"),
        ({}, {"cards": ["v100", "b200"]}, "both a Blackwell GPU"),
        ({"modules": "open"}, {"cards": ["v100"]}, "nvidia_driver_modules is 'open'"),
        ({"modules": "proprietary"}, {"cards": ["b200"]}, "only with the open ones"),
        ({"branch": 595}, {"cards": ["v100"]}, "needs branch 580 or older"),
        ({"source": "distribution"}, {"nvswitch": "bus"}, "lacks the fabric manager"),
        ({"source": "distribution"}, {"system": "rhel 9"}, "no packages of it are known for rhel 9"),
        ({}, {"system": "sles 15"}, "install one yourself"),
        ({"branch": "580.105.08"}, {}, "nvidia_driver_branch is '580.105.08'"),
        ({"cuda_toolkit": "newest"}, {}, "nvidia_driver_cuda_toolkit is 'newest'"),
        ({"cuda_toolkit": 13}, {"cards": ["v100"]}, "CUDA 12 at most"),
        ({"repository": {"url": "https://a:secret@mirror/x"}}, {}, "is 'https://mirror/x'"),
        ({"repository": {"url": "https://mirror/x\ndeb y"}}, {}, "without spaces"),
        ({"repository": {"fingerprint": "3bf863cc"}}, {}, "the 40 digits"),
        ({"branch": 560}, {"cards": ["h200_nvl"], "system": "ubuntu 24.04"}, "needs branch 565 or newer"),
        ({"branch": 570}, {"cards": ["pro6000"]}, "needs branch 575 or newer"),
        ({"branch": 570}, {"cards": ["b300"]}, "needs branch 580 or newer"),
        ({"branch": 550, "source": "nvidia"}, {}, "branch 570 or newer only"),
        ({"hold": "maybe"}, {}, "nvidia_driver_hold is 'maybe'"),
        ({}, {"runfile": True}, "nvidia-uninstall"),
        ({}, {"offered": {}}, "No repository has the headers"),
        ({}, {"modules": {"5.10.0": VERSION}}, "DKMS does not know it"),
    ],
)
def test_what_cannot_work_is_refused(variables, found, message):
    with pytest.raises(Refusal, match=message):
        planned(INSTALL | variables, **found)


def test_headers_come_for_this_kernel_and_for_later_ones():
    installed = {"linux-image-cloud-amd64": "6.1", f"linux-image-{KERNEL}": "6.1"}
    assert f"Install linux-headers-{KERNEL}, linux-headers-cloud-amd64, gcc" in says(
        planned(INSTALL, installed=installed)
    )


def test_a_kernel_whose_headers_are_gone_waits_for_the_newer_one():
    kernels = [{"release": KERNEL, "headers": False}, {"release": "6.1.0-41-amd64", "headers": False}]
    result = says(planned(INSTALL, kernels=kernels, offered={"linux-headers-6.1.0-41-amd64": ["1"]}))
    assert "Install linux-headers-6.1.0-41-amd64," in result
    assert "A reboot is pending, because the driver's module is for the kernel 6.1.0-41-amd64" in result


def test_a_driver_that_lacks_only_its_module_is_mended_and_not_replaced():
    result = says(planned(INSTALL, modules={"6.1.0-39-amd64": VERSION}, dkms=[f"nvidia/{VERSION}"]))
    assert f"Build the driver's module for {KERNEL}" in result
    assert "nvidia-smi" not in result


@pytest.mark.parametrize(
    ("variables", "found", "phase", "words"),
    [
        ({}, {}, "modules", "Load nvidia"),
        ({}, {"loaded": ["nouveau"]}, "stop", "gpunode_allow_reboot=true"),
        ({"allow_reboot": "Yes"}, {"loaded": ["nouveau"]}, "reboot", "nouveau is loaded"),
        ({"allow_reboot": True}, {"status": "version_mismatch"}, "reboot", "version mismatch"),
        ({"allow_reboot": True}, {"status": "version_mismatch", "jobs": True}, "stop", "jobs are running"),
        ({"allow_reboot": True, "connection": "local"}, {"loaded": ["nouveau"]}, "stop", "the host that it runs on"),
        ({"allow_reboot": True}, {"secure_boot": {"key": "/k", "enrolled": False}}, "stop", "mokutil --import /k"),
        ({}, {"secure_boot": {"key": "/k", "enrolled": True}}, "modules", "Load nvidia"),
        ({}, {"stale_initramfs": [KERNEL]}, "initramfs_tool", "Keep nouveau out of the initramfs"),
        (
            {},
            {"status": "ok", "units": {PERSISTENCE_UNIT: {"enabled": False, "active": True}}},
            "services",
            "persistenced",
        ),
    ],
)
def test_the_next_run_carries_on(variables, found, phase, words):
    result = ours(variables, **found)
    assert {**result, "stop": result["reboot"]["obstacle"]}[phase]
    assert bool(result["reboot"]["obstacle"]) == (phase == "stop")
    assert bool(result["reboot"]["reason"]) == (phase in ("stop", "reboot"))
    assert words in result["changes"][0]


def test_secure_boot_is_named_before_the_install():
    assert "Secure Boot is on" in says(planned(INSTALL, secure_boot={"key": None, "enrolled": None}))


def test_all_of_the_drivers_version_is_held_and_nothing_else():
    installed = {
        "libcuda1": f"{VERSION}-1",
        "nvidia-fabricmanager": f"{VERSION}-1",
        "nvidia-smi": f"3:{VERSION}-1",
        "nvidia-support": "20220217",
    }
    assert ours(status="ok", installed=installed, held=["nvidia-smi"])["holds"] == ["libcuda1", "nvidia-fabricmanager"]
    assert ours({"hold": "no"}, status="ok", installed=installed)["holds"] == []


def test_a_hold_is_offered_for_a_driver_that_is_kept():
    found = {"status": "ok", "installed": {"nvidia-driver-580": f"{VERSION}-1"}}
    assert "nvidia_driver_hold=true" in planned(**found)["notes"][0]
    assert planned({"hold": True}, **found)["changes"] == ["Hold nvidia-driver-580 against upgrades"]
    assert planned({"hold": False}, **found)["notes"] == planned(**found, held=["nvidia-driver-580"])["notes"] == []


@pytest.mark.parametrize(
    ("found", "packages"),
    [
        ({"offered": FABRIC}, [f"nvidia-fabricmanager={VERSION}-1"]),
        ({"offered": FABRIC, "fabric": "590.48.01"}, [f"nvidia-fabricmanager={VERSION}-1"]),
        (
            {"offered": FABRIC, "nvswitch": "adapter"},
            [f"nvidia-fabricmanager={VERSION}-1", "nvlsm", "infiniband-diags"],
        ),
        ({"offered": FABRIC, "system": "rhel 9"}, [f"nvidia-fabricmanager-{VERSION}-1"]),
        (
            {"offered": {"nvidia-fabricmanager-580": [f"{VERSION}-0ubuntu1"]}},
            [f"nvidia-fabricmanager-580={VERSION}-0ubuntu1"],
        ),
    ],
)
def test_the_fabric_manager_has_the_drivers_exact_version(found, packages):
    assert ours(status="ok", **{"nvswitch": "bus"} | found)["fabric_packages"] == packages


@pytest.mark.parametrize("installed", [{}, {"nvidia-fabricmanager-580": f"{VERSION}-0ubuntu1"}])
def test_a_b200_with_ubuntus_driver_gets_nvlsm_from_nvidia(installed):
    found = {"system": "ubuntu 24.04", "nvswitch": "adapter", "fabric": VERSION if installed else None}
    offered = {"nvidia-fabricmanager-580": [f"{VERSION}-0ubuntu1"]}
    result = planned(INSTALL, status="ok", installed=installed, offered=offered, **found)
    assert result["repository"]["url"].endswith("/ubuntu2404/x86_64")
    assert "nvlsm" in result["fabric_packages"]
    assert "Pin-Priority: 90" in written(result)["/etc/apt/preferences.d/gpunode-cuda"]["content"]


def test_a_volta_gets_and_holds_a_cudnn_that_runs_on_it():
    names = ("libcudnn9-cuda-12", "libcudnn9-headers-cuda-12", "libcudnn9-dev-cuda-12")
    offered = {"cuda-toolkit-12-9": ["1"], **{name: ["9.8.0.87-1", "9.10.2.21-1", "9.14.0.64-1"] for name in names}}
    found = {"status": "ok", "cards": ["v100"], "offered": offered}
    assert planned({"cudnn": True}, **found)["extra_packages"] == [f"{name}=9.10.2.21-1" for name in names]
    result = planned({"cudnn": True}, installed=dict.fromkeys(names, "9.10.2.21-1"), **found)
    assert (result["extra_packages"], result["holds"]) == ([], sorted(names))
    assert planned({"cudnn": True}, status="ok", offered=offered)["extra_packages"] == ["libcudnn9-dev-cuda-13"]


def test_only_a_repository_that_serves_the_driver_may_replace_packages_on_enterprise_linux():
    assert "priority=200" in planned({"nccl": True}, status="ok", system="rhel 9")["repository"]["content"]
    first = planned(INSTALL | {"nccl": True}, system="rhel 9")["repository"]
    assert "priority" not in first["content"]
    files = {first["path"]: {"content": first["content"]}, NO_NOUVEAU: {"content": ""}}
    assert planned({"nccl": True}, status="ok", system="rhel 9", files=files)["repository"] is None


def test_a_fabric_manager_that_nobody_offers_is_refused():
    with pytest.raises(Refusal, match=f"no repository has the fabric manager {VERSION}"):
        ours(status="ok", nvswitch="bus", offered=FABRIC | {"nvidia-fabricmanager": ["580.95.05-1"]})


def test_a_missing_fabric_manager_is_named_and_not_installed_unasked():
    result = planned(status="ok", nvswitch="bus")
    assert result["changes"] == []
    assert "nvidia_driver_install=true" in result["notes"][0]


@pytest.mark.parametrize(
    ("asked", "found", "toolkit"),
    [
        (True, {}, "13-0"),
        ("12", {}, "12-9"),
        (12.8, {}, "12-8"),
        (True, {"cards": ["v100"]}, "12-9"),
        (True, {"gpus": gpus("ok") | {"driver_version": "570.86.15"}}, "12-8"),
        (True, {"gpus": gpus("ok") | {"driver_version": "535.261.03"}}, "12-3"),
        (True, {"toolkit": "12.4"}, None),
    ],
)
def test_the_toolkit_is_one_that_the_driver_runs(asked, found, toolkit):
    offered = {f"cuda-toolkit-{name}": ["1"] for name in ("12-3", "12-8", "12-9", "13-0", "13-1", "13-0-config-common")}
    result = planned({"cuda_toolkit": asked}, status="ok", offered=offered, **found)
    assert result["changes"] == ([f"Install cuda-toolkit-{toolkit}"] if toolkit else [])


def test_a_container_never_gets_a_driver():
    assert planned(INSTALL, status="no_gpu", container=True, cards=[])["changes"] == []


def test_a_repository_that_the_host_has_is_not_named_again():
    line = "deb [signed-by=/cuda.gpg] http://developer.download.nvidia.com/compute/cuda/repos/debian12/x86_64/ /"
    known = sources.parse("cuda.list", line)
    assert "Add the repository" in says(planned({"nccl": True}, status="ok"))
    assert says(planned({"nccl": True}, status="ok", sources=known)) == "Install libnccl2, libnccl-dev"


DEB822 = """Types: deb deb-src
URIs: mirror+file:///etc/apt/mirrors/debian.list
Suites: bookworm bookworm-backports
Components: main non-free-firmware
Signed-By: /usr/share/keyrings/debian-archive-keyring.gpg

Types: deb
URIs: https://off.example.org
Suites: bookworm
Components: main
Enabled: no
"""
ONE_LINE = """deb http://m/debian bookworm main # contrib
deb http://m/debian/ bookworm contrib
#deb http://off bookworm main
deb [signed-by=/etc/apt/keyrings/other.gpg] http://other bookworm main
"""


@pytest.mark.parametrize(
    ("name", "text", "added"),
    [
        (
            "debian.sources",
            DEB822,
            "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] mirror+file:///etc/apt/mirrors/debian.list"
            " bookworm contrib non-free",
        ),
        ("sources.list", ONE_LINE, "deb http://m/debian bookworm non-free non-free-firmware"),
    ],
)
def test_debians_components_come_from_the_hosts_own_mirror_and_key(name, text, added):
    (content,) = non_free(provisioned.host(sources=sources.parse(name, text))).values()
    assert content.splitlines()[1:] == [added]


@pytest.mark.parametrize("dkms", [[], [f"nvidia/{VERSION}"]])
def test_a_hold_includes_the_kernel_only_if_the_modules_are_prebuilt(dkms):
    followers = ["linux-image-generic", "linux-modules-nvidia-580-generic"]
    installed = dict.fromkeys([*followers, "linux-image-6.8.0-85-generic"], "6.8.0-85.85")
    installed["nvidia-kernel-common-580"] = f"{VERSION}-1"
    result = planned({"hold": True}, system="ubuntu 24.04", status="ok", installed=installed, dkms=dkms)
    assert result["holds"] == [*([] if dkms else followers), "nvidia-kernel-common-580"]


def test_needrestart_leaves_the_fabric_manager_alone_even_if_the_driver_is_not_ours():
    found = {"status": "ok", "nvswitch": "bus", "fabric": VERSION}
    assert not written(planned(**found))
    (rule,) = written(planned(**found, folders={"/etc/needrestart/conf.d": "root"})).values()
    check = 'eval join "", <STDIN>; die $@ if $@; while (($p, $v) = each %{$nrconf{override_rc}}) {'
    check += ' print $v if "nvidia-fabricmanager.service" =~ /$p/ }'
    assert subprocess.check_output(["perl", "-e", check], input=rule["content"], text=True) == "0"


def test_the_newest_systems_get_their_own_repositories():
    ubuntu = planned(INSTALL | {"source": "nvidia"}, system="ubuntu 26.04")
    assert ubuntu["repository"]["url"].endswith("/ubuntu2604/x86_64")
    assert ubuntu["branch_packages"] == ["nvidia-driver-pinning-595"]
    with pytest.raises(Refusal, match=r"key is not known for rhel 10.*Give fingerprint"):
        planned(INSTALL, system="rhel 10")
    rocky = planned(INSTALL | {"repository": {"fingerprint": "A" * 40}}, system="rhel 10")
    assert (rocky["stream"], rocky["driver_packages"][0]) == ("", "kmod-nvidia-open-dkms-580.*")
