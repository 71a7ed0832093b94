"""Empty RPM packages with the names, versions and dependencies of real ones, for the real dnf to resolve."""

import subprocess
import tempfile
from pathlib import Path

from . import images

RUNNING, NEWEST = "5.14.0-503.14.1.el9_5", "5.14.0-570.12.1.el9_6"
OLD_DRIVER, NEW_DRIVER = "580.95.05-1.el9", "580.105.08-1.el9"
SPEC = """Name: {name}
Version: {version}
Release: {release}
Summary: A stand-in
License: none
{fields}
%description
%install
{install}
%files
{files}
"""


def kernel(version):
    installonly = "Provides: installonlypkg(kernel)"
    return [
        ("kernel-core", version, installonly),
        ("kernel-modules", version, installonly, f"Requires: kernel-core = {version}"),
        ("kernel", version, installonly, f"Requires: kernel-core = {version}, kernel-modules = {version}"),
        ("kernel-devel", version, installonly),
        ("kernel-devel-matched", version, f"Requires: kernel-devel = {version}, kernel-core = {version}"),
    ]


def driver(version):
    return [
        ("nvidia-kmod-common", version, "Epoch: 3"),
        ("kmod-nvidia-open-dkms", version, "Epoch: 3", f"Requires: dkms, nvidia-kmod-common = 3:{version}"),
        ("nvidia-driver-cuda", version, "Epoch: 3", f"Requires: nvidia-kmod-common = 3:{version}"),
    ]


REPOSITORIES = {
    "vault": kernel(RUNNING),
    "baseos": [
        *kernel(NEWEST),
        *((name, "1-1") for name in ("gcc", "make", "epel-release", "slurm")),
        ("dkms", "3.1.8-1.el9", "Requires: (kernel-devel-matched if kernel-core)"),
    ],
    "cuda": [*driver(OLD_DRIVER), *driver(NEW_DRIVER), ("dkms", "3.2.1-1.el9"), ("libnccl", "2.28.3-1+cuda13.0")],
}
CONFIG = "/etc/slurm/slurm.conf"


def build(folder):
    for repository, packages in REPOSITORIES.items():
        with tempfile.TemporaryDirectory() as scratch:
            for number, (name, full, *fields) in enumerate(packages):
                version, release = full.split("-")
                install, files = "", ""
                if name == "slurm":
                    install = f"mkdir -p %{{buildroot}}/etc/slurm; echo ClusterName=cluster >%{{buildroot}}{CONFIG}"
                    files = f"%config(noreplace) {CONFIG}"
                parts = {"name": name, "version": version, "release": release, "install": install, "files": files}
                Path(scratch, f"{number}.spec").write_text(SPEC.format(**parts, fields="\n".join(fields)))
            places = [f"--define=_topdir {scratch}", f"--define=_rpmdir {folder / repository}"]
            images.run("rpmbuild", "--quiet", "-bb", *places, *Path(scratch).glob("*.spec"))
        images.run("createrepo_c", "--quiet", folder / repository)


class Root:
    """A folder that dnf and rpm use as a host's root."""

    def __init__(self, folder):
        self.folder, self.mirror = folder, images.cached("rpms", (REPOSITORIES, SPEC), build)
        (folder / "etc/yum.repos.d").mkdir(parents=True)

    def add(self, name, *settings):
        lines = [f"[{name}]", f"name={name}", f"baseurl=file://{self.mirror}/{name}", "gpgcheck=0", *settings]
        (self.folder / f"etc/yum.repos.d/{name}.repo").write_text("\n".join(lines))

    def inside(self, argv):
        own = [f"--installroot={self.folder}", "--releasever=9", "--setopt=skip_if_unavailable=false"]
        return [argv[0], *(own if argv[0] == "dnf" else [f"--root={self.folder}"]), *argv[1:]]

    def dnf(self, *words):
        subprocess.run(self.inside(["dnf", "--assumeyes", "--quiet", *words]), check=True)

    def versions(self, name):
        query = self.inside(["rpm", "--query", "--queryformat=%{VERSION}-%{RELEASE} ", name])
        said = subprocess.run(query, capture_output=True, text=True)
        return [] if said.returncode else sorted(said.stdout.split())
