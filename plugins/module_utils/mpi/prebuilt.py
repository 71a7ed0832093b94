"""The recipes that install Open MPI, UCX and UCC from conda-forge's packages, and when they can be used."""

from __future__ import annotations

from .. import versions
from ..build.model import GivenSource, Recipe
from ..toolchain import binaries
from ..toolchain.model import CondaLock, LockedBinary
from . import parameters, recipes
from .model import MpiFacts
from .request import Request

# UCC comes with the runtime of CUDA 12.
OLDEST_DRIVER = "525"
# What the other packages bring for developers would shadow the host's programs, headers and libraries.
PRUNE = """
cd @prefix@; rm -rf sbin etc/conda lib/cmake lib/icu share/doc share/info share/aclocal
keep() {
  folder=$1; pattern=$2; shift 2
  find $folder -mindepth 1 -maxdepth 1 "$@" | grep -Ev "/($pattern)[^/]*$" | xargs -r rm -rf
}
keep bin 'mpi|ompi|opal|prte|prun|pterm|uc[cx]_'
keep include 'p?mpi|openmpi|uc[cmpst]'
keep lib/pkgconfig 'ompi|uc[cx]'
keep lib 'lib(mpi|open-pal|uc[cmpst])' -type l -name '*.so'
keep lib 'lib(mpi|open-pal|uc[cmpst])' -name '*.a'
find share/man -type f 2>/dev/null | grep -Eiv '/[^/]*(mpi|prte)[^/]*$' | xargs -r rm -f
"""
# The wrappers name conda's own compilers.
WRAPPERS = f"""
sed -i -E --follow-symlinks 's/^compiler=.*-cc$/compiler=gcc/; s/^compiler=.*-c\\+\\+$/compiler=g++/
  s/^compiler=.*-gfortran$/compiler=gfortran/; s/^linker_flags=.*/& {recipes.RPATH}/' \\
  $(find @prefix@/share/openmpi -type f -name '*-wrapper-data.txt')
"""
CREATE = "rmdir @prefix@" + binaries.CREATE.format(folder="@prefix@", then=PRUNE)


def locked(tool: str, lock: CondaLock) -> LockedBinary:
    return next(each for each in lock["binaries"] if each["tool"] == tool)


def sources(tool: str, lock: CondaLock) -> list[GivenSource]:
    return binaries.conda_sources(locked(tool, lock)["files"], lock)


def host_obstacle(host: MpiFacts, lock: CondaLock) -> str | None:
    if host["architecture"] != "x86_64":
        return f"the packages are for x86-64, and this host is {host['architecture']}"
    if not (host["glibc"] and versions.within(host["glibc"], f">={lock['glibc']}")):
        return f"the packages need glibc {lock['glibc']}"
    if host["driver"] and versions.within(host["driver"], f"<{OLDEST_DRIVER}"):
        return f"the packages need NVIDIA's driver {OLDEST_DRIVER} or newer, and this host has {host['driver']}"
    return None


def ucx_obstacle(asked: Request, host: MpiFacts, lock: CondaLock) -> str | None:
    """Return why the locked UCX cannot be used. The locked UCC works with no other."""
    causes = {
        "openmpi_cuda_toolkit is none": not asked.cuda,
        "openmpi_cuda_ucx is not true": asked.use_ucx is not True,
        "a version, a source, patches or options are set for UCX": asked.names_ucx,
        "openmpi_cuda_version is not 5": not versions.is_in(asked.openmpi.asked, "5"),
    }
    return next((cause for cause, holds in causes.items() if holds), host_obstacle(host, lock))


def obstacle(asked: Request, host: MpiFacts, lock: CondaLock) -> str | None:
    """Return why the locked Open MPI cannot be used."""
    version = locked("openmpi", lock)["version"]
    causes = {
        f"the packages have Open MPI {version}": not versions.is_in(version, asked.openmpi.asked),
        "a source, patches or options are set for Open MPI": asked.openmpi.customised,
        "openmpi_cuda_env is set": asked.env,
        "openmpi_cuda_toolkit is set": asked.toolkit,
    }
    return ucx_obstacle(asked, host, lock) or next((cause for cause, holds in causes.items() if holds), None)


def ucx(lock: CondaLock) -> Recipe:
    """UCX and UCC, for an Open MPI that is compiled."""
    return {
        "name": recipes.UCX,
        "version": locked("ucx", lock)["version"],
        "system": "custom",
        "sources": sources("ucx", lock),
        "install": [CREATE],
        "test": [["@prefix@/bin/ucx_info", "-v"], ["@prefix@/bin/ucc_info", "-v"]],
        "creates": ["lib/libucp.so", "lib/libucc.so", "lib/ucx/libuct_cuda.so", "lib/ucc/libucc_ec_cuda.so"],
        "files": {parameters.UCC_FILE: parameters.for_ucc()},
        # An empty CC keeps the host's compiler out of the identity.
        "env": {"CC": ""},
        "artifact": False,
        "portable": True,
        "disk_mib": 1000,
    }


def openmpi(asked: Request, host: MpiFacts, lock: CondaLock) -> Recipe:
    version, with_ucx = locked("openmpi", lock)["version"], ucx(lock)
    return {
        **with_ucx,
        "name": recipes.OPENMPI,
        "version": version,
        "sources": sources("openmpi", lock),
        "install": [CREATE, WRAPPERS],
        "test": [recipes.CUDA_TEST, recipes.UCX_TEST, recipes.UCC_TEST, recipes.RANKS_TEST],
        "creates": ["bin/mpicc", "bin/mpiexec", "lib/libmpi.so", *with_ucx["creates"]],
        "files": {**with_ucx["files"], parameters.FILE: parameters.for_openmpi(version, asked, True, is_prebuilt=True)},
        "exports": recipes.exports(host),
    }
