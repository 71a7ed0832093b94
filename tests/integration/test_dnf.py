"""The real dnf and rpm check the plans for Enterprise Linux 9, in a folder that stands in for such a host."""

import shutil
from pathlib import Path

import driver_hosts
import provisioned
import pytest
from hosts import rpms
from hosts.rpms import NEW_DRIVER, NEWEST, OLD_DRIVER, RUNNING

from plugins.module_utils.driver.observe import PACKAGES
from plugins.module_utils.errors import Refusal
from plugins.module_utils.provision.observe import HEADERS, TOOLS
from plugins.module_utils.system import packages, process
from plugins.module_utils.system.sources import entry
from plugins.plugin_utils.driver import plan, sources, upgrade

pytestmark = pytest.mark.skipif(
    not all(map(shutil.which, ("dnf", "rpmbuild", "createrepo_c"))), reason="it needs dnf, rpm and createrepo-c"
)
KERNEL = f"{RUNNING}.x86_64"


@pytest.fixture
def root(tmp_path, monkeypatch):
    found, run = rpms.Root(tmp_path), process.run
    found.add("vault")
    found.add("baseos")
    found.dnf("install", f"kernel-{RUNNING}")
    monkeypatch.setattr(packages, "manager", lambda: "dnf")
    # Debian's rpm keeps its database under the user's home folder.
    home = {"HOME": str(Path.home())}
    monkeypatch.setattr(process, "run", lambda argv, *more, env=home: run(found.inside(argv), *more, env=env))
    return found


def facts(headers=False, **more):
    known = {"installed": packages.installed([*PACKAGES, *HEADERS, *TOOLS])}
    known["offered"] = packages.offered([*PACKAGES, *HEADERS])
    known["sources"] = [entry("cuda.repo", f"{sources.REPOSITORIES}/rhel9/x86_64")]
    kernels = [{"release": KERNEL, "headers": headers}]
    return driver_hosts.host(system="rhel 9", kernel=KERNEL, kernels=kernels, **known, **more)


def install_build_tools(root, **found):
    for name in plan.plan({"install": True}, facts(**found), provisioned.table("nvidia_driver"))["build_tools"]:
        root.dnf("install", name)
    assert root.versions("dkms")


def test_dkms_alone_would_install_a_newer_kernel_without_its_modules(root):
    root.dnf("install", "dkms")
    assert (root.versions("kernel-core"), root.versions("kernel-modules")) == ([RUNNING, NEWEST], [RUNNING])


def test_the_planned_build_tools_bring_no_other_kernel(root):
    install_build_tools(root)
    assert root.versions("kernel-core") == root.versions("kernel-devel") == [RUNNING]


def test_a_complete_kernel_is_installed_if_the_running_one_is_no_longer_offered(root):
    root.dnf("install", f"kernel-devel-{RUNNING}")
    root.add("vault", "enabled=0")
    install_build_tools(root, headers=True)
    assert root.versions("kernel-core") == root.versions("kernel-modules") == [RUNNING, NEWEST]


def test_the_repository_for_extras_replaces_no_package(root):
    root.dnf("install", "dkms", *root.mirror.glob(f"cuda/*/*-{OLD_DRIVER}.*.rpm"))
    root.add("cuda", *sources.FOR_EXTRAS_ONLY)
    root.dnf("install", "libnccl")
    root.dnf("upgrade")
    assert (root.versions("nvidia-driver-cuda"), root.versions("dkms")) == ([OLD_DRIVER], ["3.1.8-1.el9"])
    root.add("cuda")
    root.dnf("upgrade")
    assert (root.versions("nvidia-driver-cuda"), root.versions("dkms")) == ([NEW_DRIVER], ["3.2.1-1.el9"])


def test_an_upgrade_covers_all_driver_packages(root):
    root.add("cuda")
    root.dnf("install", f"kmod-nvidia-open-dkms-{OLD_DRIVER}", f"nvidia-driver-cuda-{OLD_DRIVER}")
    root.dnf("install", *upgrade.plan({"upgrade_wait": 1}, facts(status="ok"))["packages"])
    assert root.versions("kmod-nvidia-open-dkms") == root.versions("nvidia-kmod-common") == [NEW_DRIVER]
    assert upgrade.plan({"upgrade_wait": 1}, facts(status="ok"))["packages"] == []


def test_a_repository_that_cannot_be_read_is_not_taken_for_an_empty_one(root):
    root.add("nowhere")
    with pytest.raises(Refusal, match="dnf cannot read its repositories"):
        packages.offered(["kernel-devel"])


def test_a_packaged_config_is_distinguished_from_an_edited_one(root, monkeypatch):
    root.dnf("install", "slurm")
    monkeypatch.setattr(packages, "Path", lambda path: Path(f"{root.folder}{path}"))
    assert packages.is_as_packaged(rpms.CONFIG)
    assert not packages.is_as_packaged("/etc/yum.repos.d/vault.repo")
    Path(f"{root.folder}{rpms.CONFIG}").write_text("ClusterName=mycluster\n")
    assert not packages.is_as_packaged(rpms.CONFIG)
