"""Inputs for tests of a Slurm that the role builds.

With GPUNODE_TEST_SLURM=built, every test host gets such a Slurm instead of Debian's packages.
"""

import hashlib
import os
import shutil
from pathlib import Path

import yaml

from . import images, sources

ROLE = Path(__file__).parents[2] / "roles/slurm_single_node"
VERSION, ARTIFACTS = "24.11.5", images.CACHE / "artifacts"
# The headers must match the libraries that these programs bring.
SID_PACKAGES = ["slurmctld", "slurmd", "slurmdbd", "slurm-client", "libhwloc-dev", "libpmix-dev"]
# sid's programs look for their plugins and libraries in this folder, wherever they are installed.
SID_LIBRARIES = "/usr/lib/x86_64-linux-gnu/slurm-wlm"
CONFIGURE = '#!/bin/sh\nfor word; do case $word in --prefix=*) echo "prefix=${word#*=}" >prefix.mk;; esac; done\n'
# sid has no plugin for PMIx, so a link takes its place.
MAKEFILE = f"""include prefix.mk
all:
install:
\tmkdir -p $(prefix)/lib; cp -a usr/bin usr/sbin usr/share $(prefix)/; gunzip -rf $(prefix)/share/man || true
\tcd $(prefix)/sbin; for name in *-wlm; do mv $$name $${{name%-wlm}}; done
\tcp -a .{SID_LIBRARIES} $(prefix)/lib/slurm
\tln -s mpi_pmi2.so $(prefix)/lib/slurm/mpi_pmix.so
\trm -rf {SID_LIBRARIES}; ln -s $(prefix)/lib/slurm {SID_LIBRARIES}
"""


def is_everywhere():
    return os.environ.get("GPUNODE_TEST_SLURM") == "built"


def add_repository(host, name, folder):
    host.put(folder, f"/srv/{name}")
    host.write(f"/etc/apt/sources.list.d/{name}.list", f"deb [trusted=yes] file:/srv/{name} ./\n")


def offer_packages(host):
    """Let the host install what the build needs."""
    needed = yaml.safe_load((ROLE / "vars/main.yml").read_text())["__slurm_single_node_systems"]["debian"]["for_build"]
    add_repository(host, "for-slurm", images.extra_packages(host.release, list(needed)))


def variables():
    """They build Debian's copy of upstream's archive, under the name and the checksum that the collection knows."""

    def rename(folder):
        shutil.copy(sources.tarball("slurm"), folder / f"slurm-{VERSION.replace('.', '-')}-1.tar.gz")

    return {
        "slurm_single_node_source": "upstream",
        "slurm_single_node_version": VERSION,
        "gpunode_downloads": str(images.cached("slurm-download", VERSION, rename)),
        "gpunode_controller_cache": str(ARTIFACTS),
    }


def offer_newest(host):
    """Offer a stand-in for the newest release's source, which installs sid's binaries. Return its variables."""
    mirror = images.upgrade_mirror("13", "sid", SID_PACKAGES)
    own = [path for path in mirror.glob("*.deb") if "slurm" in path.name]
    version = next(path.name for path in own if path.name.startswith("slurmd_")).split("_")[1].split("-")[0]

    def pack(folder):
        tree = folder / "slurm"
        for package in own:
            images.run("dpkg-deb", "-x", package, tree)
        (tree / "Makefile").write_text(MAKEFILE)
        (tree / "configure").write_text(CONFIGURE)
        (tree / "configure").chmod(0o755)
        images.run("tar", "-czf", folder / f"slurm-{version}.tar.gz", "-C", folder, "slurm")
        shutil.rmtree(tree)

    archive = next(images.cached("slurm-newest", (mirror.name, MAKEFILE, CONFIGURE), pack).glob("*.tar.gz"))
    add_repository(host, "newer", mirror)
    host.run(
        "apt-get update; for package in /srv/newer/*slurm*.deb; do dpkg-deb -f $package Depends; done | tr , '\\n' |"
        " grep -v slurm | paste -sd, | DEBIAN_FRONTEND=noninteractive"
        " xargs -d '\\n' apt-get satisfy -y --no-install-recommends"
    )
    source = {"url": f"file:///nowhere/{archive.name}", "sha256": hashlib.sha256(archive.read_bytes()).hexdigest()}
    return {"slurm_single_node_source": source, "gpunode_downloads": str(archive.parent)}
