"""The recipe that builds Slurm."""

from __future__ import annotations

from ...module_utils.build.model import GivenSource, Recipe
from ...module_utils.slurm import releases

NAME = "slurm"
# configure silently leaves out a plugin whose headers it does not find.
PLUGINS = ("auth_munge", "cgroup_v2", "job_submit_lua", "mpi_pmix", "accounting_storage_mysql")
HWLOC_TEST = "ldd @prefix@/sbin/slurmd | grep -q libhwloc || { echo 'error: Slurm was built without hwloc'; exit 1; }"
# Debian and Ubuntu keep PMIx in a folder of its own. The arguments are further options.
CONFIGURE = 'pmix=$(ls -d /usr/lib/*/pmix2 2>/dev/null | head -n 1); ./configure --with-pmix="${pmix:-/usr}" "$@"'
# These would make the build depend on what else the host has installed.
LEFT_OUT = ("nvml", "rsmi", "oneapi", "hdf5", "ucx")


def download(version: str) -> GivenSource:
    url = f"https://github.com/SchedMD/slurm/archive/slurm-{version.replace('.', '-')}-1.tar.gz"
    return {"url": url, "sha256": releases.SOURCES[version]}


def slurm(name: str, version: str, source: GivenSource, config_dir: str, munge_prefix: str | None) -> Recipe:
    options = [
        *("--prefix=@prefix@", "--libdir=@prefix@/lib", f"--sysconfdir={config_dir}"),
        *([f"--with-munge={munge_prefix}"] if munge_prefix else []),
        *(f"--disable-{part}" for part in ("debug", "dependency-tracking", "sview", "slurmrestd")),
        *(f"--without-{part}" for part in LEFT_OUT),
    ]
    return {
        "name": name,
        "version": version,
        "sources": [source],
        "configure": [["sh", "-ec", CONFIGURE, "configure", *options]],
        "install": [["make", "-j@jobs@", "install"]],
        "env": {"CFLAGS": "-O2"},
        "test": [["@prefix@/sbin/slurmd", "-V"], HWLOC_TEST],
        "creates": ["sbin/slurmdbd", "share/man/man1/sbatch.1", *(f"lib/slurm/{plugin}.so" for plugin in PLUGINS)],
        "modulefile": False,
        "portable": True,
        "disk_mib": 600,
        "job_memory_mib": 256,
    }
