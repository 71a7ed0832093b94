import provisioned
import pytest
from provisioned import KERNEL, says, written

from plugins.module_utils.driver import plan
from plugins.module_utils.errors import Refusal
from plugins.module_utils.hardware import diagnosis
from plugins.module_utils.provision import repositories, steps
from plugins.module_utils.system import sources

SYSTEMS = provisioned.table("nvidia_driver")
CARDS = {"k80": 0x102D, "v100": 0x1DB6, "rtx3090": 0x2204, "h100": 0x2330, "h200": 0x2335, "b200": 0x2901}
VERSION = "580.105.08"
INSTALL = {"install": True}
RUNNING = {"enabled": True, "active": True}
FABRIC = {"nvidia-fabricmanager": ["590.48.01-1", f"{VERSION}-1", "580.95.05-1"], "cuda-toolkit-13-0": ["13.0.1-1"]}


def gpus(status, smi=True):
    output = {"no_driver": "driver not loaded" if smi else None, "version_mismatch": "version mismatch"}.get(status)
    problem = (
        None if status in ("ok", "no_gpu") else diagnosis.problem(*diagnosis.diagnose(output, None, ["0000:17:00.0"]))
    )
    works = status == "ok"
    listed = [{"uuid": "GPU-0"}] * works
    return {
        "status": status,
        "problem": problem,
        "driver_version": VERSION if works else None,
        "gpus": listed,
        "nvidia_smi": smi,
    }


def planned(variables=None, *, cards=("h100",), status="no_driver", done=(), **found):
    defaults = {
        "gpus": gpus(status, smi=status != "no_driver" or bool(found.get("modules"))),
        "cards": [{"address": "0000:17:00.0", "id": CARDS[name], "datacenter": "rtx" not in name} for name in cards],
        **dict.fromkeys(("nvswitch", "fabric", "toolkit")),
        **{key: [] for key in ("loaded", "dkms", "held", "stale_initramfs")},
        "modules": {},
        "runfile": False,
        "dracut": False,
    }
    return plan.plan(variables or {}, provisioned.host(**defaults | found), SYSTEMS, done)


def ours(variables=None, **found):
    """A host on which the role has installed and held a driver."""
    marker = written(planned(INSTALL, done=[steps.REFRESH]))
    return planned(variables, **{"files": marker, "modules": {KERNEL: VERSION}} | found)


@pytest.mark.parametrize("variables", [{}, INSTALL, {"install": "yes", "branch": "535", "modules": "Proprietary"}])
def test_a_working_driver_is_kept(variables):
    result = planned(variables, status="ok", installed={"nvidia-driver-580": f"{VERSION}-1"})
    assert result["changes"] == []
    assert any("never replaced" in note for note in result["notes"]) == ("branch" in variables)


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
        ({"source": "distribution"}, {"system": "rhel 9"}, "no packages on record for rhel 9"),
        ({}, {"system": "sles 15"}, "install one yourself"),
        ({"branch": "580.105.08"}, {}, "nvidia_driver_branch is '580.105.08'"),
        ({"cuda_toolkit": "newest"}, {}, "nvidia_driver_cuda_toolkit is 'newest'"),
        ({"cuda_toolkit": 13}, {"cards": ["v100"]}, "CUDA 12 at most"),
        ({"repository": {"url": "https://a:secret@mirror/x"}}, {}, "is 'https://mirror/x'"),
        ({"repository": {"url": "https://mirror/x\ndeb y"}}, {}, "without spaces"),
        ({"repository": {"fingerprint": "3bf863cc"}}, {}, "the 40 digits"),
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
    assert "A reboot is pending, as the driver's module is for the kernel 6.1.0-41-amd64" in result


def test_a_driver_that_lacks_only_its_module_is_mended_and_not_replaced():
    result = says(planned(INSTALL, modules={"6.1.0-39-amd64": VERSION}, dkms=[f"nvidia/{VERSION}"]))
    assert f"Build the driver's module for {KERNEL}" in result
    assert "nvidia-smi" not in result


@pytest.mark.parametrize(
    ("variables", "found", "kind", "words"),
    [
        ({}, {}, "command", "Load nvidia"),
        ({}, {"loaded": ["nouveau"]}, "stop", "gpunode_allow_reboot=true"),
        ({"allow_reboot": "Yes"}, {"loaded": ["nouveau"]}, "reboot", "nouveau is loaded"),
        ({"allow_reboot": True}, {"status": "version_mismatch"}, "reboot", "version mismatch"),
        ({"allow_reboot": True}, {"status": "version_mismatch", "jobs": True}, "stop", "jobs are running"),
        ({"allow_reboot": True, "connection": "local"}, {"loaded": ["nouveau"]}, "stop", "the host that it runs on"),
        ({"allow_reboot": True}, {"secure_boot": {"key": "/k", "enrolled": False}}, "stop", "mokutil --import /k"),
        ({}, {"secure_boot": {"key": "/k", "enrolled": True}}, "command", "Load nvidia"),
        ({}, {"stale_initramfs": [KERNEL]}, "command", "Keep nouveau out of the initramfs"),
        (
            {},
            {"status": "ok", "units": {plan.PERSISTENCE: {"enabled": False, "active": True}}},
            "service",
            "persistenced",
        ),
    ],
)
def test_the_next_run_carries_on(variables, found, kind, words):
    step = ours(variables, **found)["step"]
    assert step["kind"] == kind
    assert words in step["says"]


def test_secure_boot_is_named_before_the_install():
    assert "Secure Boot is on" in says(planned(INSTALL, secure_boot={"key": None, "enrolled": None}))


def test_a_reboot_that_did_not_help_is_not_repeated():
    first = ours({"allow_reboot": True}, loaded=["nouveau"])
    with pytest.raises(Refusal, match="still as it was: Reboot"):
        ours({"allow_reboot": True}, loaded=["nouveau"], done=first["changes"])


def test_all_of_the_drivers_version_is_held_and_nothing_else():
    installed = {
        "libcuda1": f"{VERSION}-1",
        "nvidia-fabricmanager": f"{VERSION}-1",
        "nvidia-smi": f"3:{VERSION}-1",
        "nvidia-support": "20220217",
    }
    step = ours(status="ok", installed=installed, held=["nvidia-smi"])["step"]
    assert step["argv"] == ["apt-mark", "hold", "libcuda1", "nvidia-fabricmanager"]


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
    assert ours(status="ok", done=[steps.REFRESH], **{"nvswitch": "bus"} | found)["step"]["packages"] == packages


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
    result = planned({"cuda_toolkit": asked}, status="ok", offered=offered, done=[steps.REFRESH], **found)
    assert result["changes"] == ([f"Install cuda-toolkit-{toolkit}"] if toolkit else [])


def test_a_container_never_gets_a_driver():
    assert planned(INSTALL, status="no_gpu", container=True, cards=[])["changes"] == []


def test_a_repository_that_the_host_has_is_not_named_again():
    line = "deb [signed-by=/cuda.gpg] http://developer.download.nvidia.com/compute/cuda/repos/debian12/x86_64/ /"
    known = sources.parse("cuda.list", line)
    assert "Add the repository" in says(planned({"nccl": True}, status="ok"))
    assert (
        says(planned({"nccl": True}, status="ok", sources=known)) == f"{steps.REFRESH} | Install libnccl2, libnccl-dev"
    )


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
    (step,) = repositories.non_free(provisioned.host(sources=sources.parse(name, text)))
    assert step["plan"]["files"][0]["content"].splitlines()[1:] == [added]
