"""Find the compilers, headers and CUDA toolkit that Open MPI is built with, and any Open MPI that is installed."""

from __future__ import annotations

import glob
import os
import platform
import re
import shlex
import shutil
from collections.abc import Sequence

from .. import values
from ..build import machine, settings, store
from ..hardware import toolkit
from ..system import files, process
from . import launchers, pythons, recipes, request
from .model import InstalledMpi, InstalledUcx, MpiFacts, SlurmPlace

PROGRAMS = ("g++", "make", "perl", "patch", "ccache", "git", "autoreconf", "libtoolize", "flex")
HEADERS = ("infiniband/verbs.h", "rdma/rdma_cma.h", "numa.h", "zlib.h")
GDRCOPY_PLACES = ("/usr", "/usr/local", "/usr/local/gdrcopy", "/opt/gdrcopy")
MPI_PLACES = (
    "/usr/local/mpi",
    "/usr/local/openmpi*",
    "/opt/hpcx*/ompi",
    "/usr/mpi/gcc/openmpi-*",
    "/usr/lib64/openmpi",
)


def describe_mpi(folder: str) -> InstalledMpi | None:
    said = process.run([f"{folder}/bin/ompi_info", "--parsable", "--all"], env=launchers.environment()).stdout
    version, libdir = (re.search(f"^{key}:(.*)", said, re.MULTILINE) for key in ("ompi:version:full", "path:libdir"))
    if not (version and libdir and os.path.exists(f"{libdir[1]}/libmpi.so") and os.path.exists(f"{folder}/bin/mpicc")):
        return None
    return {
        "path": folder,
        "version": version[1],
        "libdir": libdir[1],
        "cuda": "mpi_built_with_cuda_support:value:true" in said,
        "ucx": "\nmca:pml:ucx:" in said,
        "size": os.path.getsize(f"{libdir[1]}/libmpi.so"),
    }


def other_mpis(existing: bool | str, prefix: str) -> list[InstalledMpi]:
    """The Open MPI installs that could be used instead of a build. Once the role has built one, it stops searching."""
    if isinstance(existing, str):
        folders = [existing]
    elif existing and not os.path.exists(f"{prefix}/pkg/{recipes.OPENMPI}/current"):
        on_path = [os.path.dirname(folder) for folder in process.search_path().split(":")]
        folders = [*on_path, *(found for place in MPI_PLACES for found in sorted(glob.glob(place), reverse=True))]
    else:
        folders = []
    programs = {os.path.realpath(f"{folder}/bin/ompi_info"): folder for folder in reversed(folders)}
    found = (describe_mpi(folder) for program, folder in reversed(programs.items()) if os.path.exists(program))
    return list(filter(None, found))


def current_route(prefix: str) -> str | None:
    mpi = f"{prefix}/pkg/{recipes.OPENMPI}/current"
    if not os.path.exists(mpi):
        return None
    if os.path.isdir(f"{mpi}/conda-meta"):
        return "prebuilt"
    return "with_ucc" if "--with-ucc=" in files.read_stripped(f"{mpi}/{store.MANIFEST}") else "compiled"


def describe_ucx(folder: str) -> InstalledUcx | None:
    version = re.search(r"\d+\.\d+\.\d+", process.run([f"{folder}/bin/ucx_info", "-v"]).stdout)
    if not (version and os.path.exists(f"{folder}/include/ucp/api/ucp.h")):
        return None
    modules = [*glob.glob(f"{folder}/lib*/ucx/libuct_cuda.so*"), *glob.glob(f"{folder}/lib/*/ucx/libuct_cuda.so*")]
    return {"path": folder, "version": version[0], "cuda": bool(modules)}


def observe(variables: values.Variables, slurm: SlurmPlace, wheels_for: Sequence[str]) -> MpiFacts:
    asked, root, home = request.normalise(variables), os.geteuid() == 0, os.path.expanduser("~")
    prefix, path = settings.prefix_of(variables.get("prefix"), root, home), process.search_path()

    def folder(name: str, value: object) -> str | None:
        return settings.folder(f"openmpi_cuda_{name}", value, "", home) if isinstance(value, str) else None

    ucx, fortran = folder("ucx", asked.use_ucx), shlex.split(asked.env.get("FC", "gfortran"))
    fortran_version = process.run([*fortran, "-dumpversion"], env={"PATH": path})
    programs = {**{name: name for name in PROGRAMS}, "g++": shlex.split(asked.env.get("CXX") or "g++")[0]}
    driver = re.search(r"\b\d{3}\.[\d.]+", files.read_stripped("/proc/driver/nvidia/version"))
    return {
        "root": root,
        "prefix": prefix,
        "architecture": platform.machine(),
        "glibc": platform.libc_ver()[1] or None,
        "driver": driver and driver[0],
        "current": current_route(prefix),
        "compiler": machine.compiler(asked.env.get("CC", "gcc")),
        "fortran": fortran_version.stdout.strip() if fortran_version.ok else None,
        "present": [
            *(name for name, command in programs.items() if shutil.which(command, path=path)),
            *(header for header in HEADERS if toolkit.folder_with(["/usr/include"], header)),
        ],
        "gdrcopy": toolkit.folder_with([*GDRCOPY_PLACES, f"{prefix}/pkg/gdrcopy/current"], "include/gdrapi.h"),
        "toolkit": toolkit.find(folder("toolkit", asked.toolkit), path),
        "ucx": describe_ucx(ucx) if ucx else None,
        "others": other_mpis(folder("existing", asked.existing) or asked.existing, prefix),
        "pythons": [pythons.describe(name) for name in asked.pythons],
        "wheels_for": [pythons.describe(name) for name in wheels_for],
        "slurm_pmix": launchers.Srun(slurm).has_pmix(),
    }
