"""The recipes of UCX, Open MPI and mpi4py."""

from __future__ import annotations

import re
from collections.abc import Mapping

from .. import versions
from ..build.model import GivenSource, Recipe
from ..hardware.model import Toolkit
from . import parameters, releases
from .model import InstalledMpi, MpiFacts, Python
from .request import Request

OPENMPI, UCX = "openmpi-cuda", "ucx-cuda"
# Link with RPATH instead of RUNPATH, so that LD_LIBRARY_PATH cannot make a program load another MPI.
RPATH = "-Wl,--disable-new-dtags"
# The bundled libraries keep the install independent of system updates. Open MPI 5 also needs a newer PMIx than most
# distributions have.
BUNDLED = ["--with-hwloc=internal", "--with-libevent=internal", "--with-pmix=internal"]
# For hwloc, whose device probes would start CUDA in every launcher.
NO_PROBES = [f"--disable-{part}" for part in ("cuda", "nvml", "opencl", "gl", "cairo", "libxml2", "libudev")]

# Slurm's PMIx offers munge authentication first, which our PMIx lacks. Open MPI 5 then warns unless PMIX_MCA_psec is
# set. Open MPI 4.1 would fail, so its source is edited to use native authentication.
UNDER_SLURM = {"SLURM_MPI_TYPE": "pmix", "PMIX_MCA_psec": "native"}
WITHOUT_MUNGE = [
    *("sed", "-i", 's/"PMIX_MCA_psec", evar,/"PMIX_MCA_psec", "native",/'),
    "opal/mca/pmix/pmix3x/pmix/src/runtime/pmix_init.c",
]

# Open MPI 4.1 does not start on a host whose only interface is the loopback, unless it is told to use that interface.
ON_LOOPBACK = "export OMPI_MCA_oob_tcp_if_include=lo"
CUDA_TEST = """
@prefix@/bin/ompi_info --parsable --all >info
grep -q mpi_built_with_cuda_support:value:true info || { echo 'error: Open MPI was built without CUDA'; exit 1; }
"""
UCX_TEST = "grep -q ^mca:pml:ucx: info || { echo 'error: Open MPI was built without UCX'; exit 1; }"
UCC_TEST = "grep -q ^mca:coll:ucc: info || { echo 'error: Open MPI was built without UCC'; exit 1; }"
RANKS_TEST = """
echo '#include <mpi.h>
int main(void) { int n; MPI_Init(0, 0); MPI_Comm_size(MPI_COMM_WORLD, &n); MPI_Finalize(); return n != 2; }' >two.c
@prefix@/bin/mpicc two.c -o two
timeout 240 @prefix@/bin/mpiexec --allow-run-as-root --oversubscribe --bind-to none -n 2 ./two
"""


def with_flags(env: Mapping[str, str], **flags: str) -> dict[str, str]:
    return {**env, **{name: f"{ours} {env.get(name, '')}".strip() for name, ours in flags.items()}}


def ucx(asked: Request, host: MpiFacts, cuda: Toolkit) -> Recipe:
    present = host["present"]
    version, source = asked.ucx.release(releases.UCX, releases.ucx_download)
    releases.check_ucx(version, cuda["version"], host["compiler"], bool(asked.ucx.patches))
    verbs = "infiniband/verbs.h" in present
    rdmacm = verbs and "rdma/rdma_cma.h" in present
    links = " ".join(f"-L{folder}" for folder in dict.fromkeys([cuda["driver_dir"], cuda["nvml_dir"]]))
    return {
        "name": UCX,
        "version": version,
        "sources": [source],
        "patches": asked.ucx.patches,
        "prepare": "test -f configure || ./autogen.sh",
        "options": [
            *(f"--with-cuda={cuda['home']}", "--enable-mt", "--libdir=@prefix@/lib"),
            "--with-verbs=/usr" if verbs else "--without-verbs",
            "--with-rdmacm=/usr" if rdmacm else "--without-rdmacm",
            f"--with-gdrcopy={host['gdrcopy']}" if host["gdrcopy"] else "--without-gdrcopy",
            # Later releases no longer use libnuma.
            *(["--disable-numa"] if "numa.h" not in present and versions.numbers(version) < (1, 15) else []),
            *(f"--disable-{part}" for part in ("debug", "assertions", "params-check", "static", "doxygen-doc")),
            *(f"--without-{part}" for part in ("java", "go", "rocm", "fuse3")),
            "--disable-dependency-tracking",
            *asked.ucx.options,
        ],
        # UCX compiles with -Werror, and each compiler release adds new warnings.
        "env": with_flags(
            asked.env,
            CFLAGS="-Wno-error",
            CXXFLAGS="-Wno-error",
            LDFLAGS=f"{RPATH} {links} -Wl,-rpath,{cuda['runtime_dir']}",
        ),
        "inputs": {"cuda": cuda["version"]},
        "test": [["@prefix@/bin/ucx_info", "-v"]],
        "creates": [
            *("bin/ucx_info", "lib/libucp.so", "lib/ucx/libuct_cuda.so"),
            *(["lib/ucx/libuct_ib.so"] if verbs else []),
            *(["lib/ucx/libuct_cuda_gdrcopy.so"] if host["gdrcopy"] else []),
        ],
        "portable": True,
        "disk_mib": 600,
        "job_memory_mib": 512,
    }


def exports(host: MpiFacts) -> dict[str, str]:
    return {"MPI_HOME": "@prefix@", **(UNDER_SLURM if host["slurm_pmix"] else {})}


def openmpi(asked: Request, host: MpiFacts, has_ucc: bool) -> Recipe:
    cuda, builds_ucx = host["toolkit"] if asked.cuda else None, asked.use_ucx is True
    version, source = asked.openmpi.release(releases.OPENMPI, releases.openmpi_download)
    releases.check_openmpi(version, host["compiler"], bool(asked.openmpi.patches))
    ucx_path = f"@{UCX}@" if builds_ucx else host["ucx"] and host["ucx"]["path"]
    five = versions.is_in(version, "5")
    of_five = [
        *([f"--with-cuda-libdir={cuda['driver_dir']}"] if cuda else []),
        "--with-prrte=internal",
        "--disable-sphinx",
    ]
    return {
        "name": OPENMPI,
        "version": version,
        "sources": [source],
        "patches": asked.openmpi.patches,
        "depends": [UCX] if builds_ucx else [],
        "prepare": ["test -f configure || ./autogen.pl", [] if five else WITHOUT_MUNGE],
        "options": [
            f"--with-cuda={cuda['home']}" if cuda else "--without-cuda",
            *("--with-slurm", "--libdir=@prefix@/lib", *BUNDLED, *NO_PROBES),
            *(of_five if five else ["--without-verbs", "--enable-mpirun-prefix-by-default"]),
            f"--with-ucx={ucx_path}" if ucx_path else "--without-ucx",
            *([f"--with-ucc={ucx_path}"] if has_ucc else []),
            # btl/uct uses a part of UCX that changes between releases; pml/ucx does its work.
            "--enable-mca-no-build=btl-uct",
            "--enable-mpi-fortran" if host["fortran"] else "--disable-mpi-fortran",
            *("--disable-wrapper-runpath", "--disable-oshmem", "--disable-dependency-tracking"),
            *asked.openmpi.options,
        ],
        "env": with_flags(asked.env, LDFLAGS=f"{RPATH} -Wl,-rpath,{ucx_path}/lib" if ucx_path else RPATH),
        "inputs": {"cuda": cuda and cuda["version"], "fortran": host["fortran"], "ucx": host["ucx"]},
        "test": [
            CUDA_TEST if cuda else "",
            UCX_TEST if ucx_path else "",
            *([UCC_TEST] if has_ucc else []),
            RANKS_TEST if five else ON_LOOPBACK + RANKS_TEST,
        ],
        "creates": ["bin/mpicc", "bin/mpiexec", "lib/libmpi.so"],
        "files": {parameters.FILE: parameters.for_openmpi(version, asked, has_ucc)},
        "exports": exports(host),
        "portable": True,
        "disk_mib": 1200,
        "job_memory_mib": 512,
    }


def mpi4py_name(python: Python) -> str:
    return "mpi4py-" + "-".join(python["abi"].split("-")[:2])


def mpi4py(asked: Request, python: Python, other: InstalledMpi | None) -> Recipe:
    """Build a wheel, and keep a pip beside it to install it with. -S hides the interpreter's own packages."""
    mpi, libdir = (other["path"], other["libdir"]) if other else (f"@{OPENMPI}@", f"@{OPENMPI}@/lib")
    source: GivenSource = asked.mpi4py_source or {**releases.MPI4PY, "variable": "openmpi_cuda_mpi4py_source"}
    version = re.search(r"mpi4py[-_](\d+(\.\d+)+)", str(source.get("url")))
    tools: list[GivenSource] = [{**record, "into": f".tools/{name}"} for name, record in releases.PYTHON_TOOLS.items()]
    load = "import mpi4py; mpi4py.rc.initialize = False; from mpi4py import MPI; print(MPI.Get_library_version())"
    return {
        "name": mpi4py_name(python),
        "version": version[1] if version else "custom",
        "system": "custom",
        "sources": [source, *tools],
        "depends": [] if other else [OPENMPI],
        "inputs": {"mpi": other, "abi": python["abi"]},
        "env": {
            **with_flags(asked.env, LDFLAGS=f"{RPATH} -Wl,-rpath,{libdir}", CFLAGS="-O2 -g0"),
            "MPI4PY_BUILD_MPICC": f"{mpi}/bin/mpicc",
            "PYTHONPATH": "@source@/.tools/setuptools:@source@/.tools/cython",
        },
        "build": [[python["base"], "-S", "setup.py", "bdist_wheel"]],
        "install": "cp -R dist/*.whl .tools/pip/pip @prefix@",
        "test": [
            ["sh", "-ec", '"$0" -m zipfile -e @prefix@/*.whl unpacked', python["base"]],
            ["env", "PYTHONPATH=unpacked", python["base"], "-S", "-c", load],
        ],
        "modulefile": False,
        "portable": True,
        "disk_mib": 200,
    }
