"""Inputs for tests of the role openmpi_cuda. `python -m hosts.mpi NAME` prints one of them as JSON."""

import json
import os
import sys
from pathlib import Path

from plugins.module_utils.mpi import prebuilt, releases
from plugins.plugin_utils import shipped

from . import images, sources

ARTIFACTS = images.CACHE / "artifacts"
# The scenarios' build prefix. Other tests use it too, because an artifact works only in the prefix it was built for.
PREFIX = "/home/operator1/.local/gpunode"
TOOLS = [releases.MPI4PY, *releases.PYTHON_TOOLS.values()]
# Two ranks exchange a number, and print "0 got 41" and "1 got 40".
PYTHON_RING = (
    "import os; from mpi4py.MPI import COMM_WORLD as w;"
    " os.write(1, b'%d got %d\\n' % (w.rank, w.sendrecv(40 + w.rank, 1 - w.rank)))"
)


# prebuilt; ucc, which compiles Open MPI 5 with the locked UCX and UCC; or a series, which compiles UCX too.
ROUTE = os.environ.get("GPUNODE_TEST_OPENMPI", "5")


def locked_downloads(more_records=()):
    return [*prebuilt.sources("openmpi", shipped.toolchain_files()["lock"]), *TOOLS, *more_records]


def variables(more_records=(), series=ROUTE):
    if series in ("prebuilt", "ucc"):
        compiled = ["openmpi5"] * (series == "ucc")
        return {
            "gpunode_downloads": str(sources.downloads(*compiled, records=locked_downloads(more_records))),
            "gpunode_controller_cache": str(ARTIFACTS),
            "openmpi_cuda_version": "5",
            "openmpi_cuda_source": sources.source("openmpi5") if compiled else {},
            "openmpi_cuda_ucx_source": {},
            "openmpi_cuda_ucx_patches": [],
        }
    openmpi = f"openmpi{series[0]}"
    records = [*TOOLS, *more_records]
    return {
        "gpunode_downloads": str(sources.downloads("ucx", openmpi, records=records)),
        "gpunode_controller_cache": str(ARTIFACTS),
        "openmpi_cuda_version": series,
        "openmpi_cuda_source": sources.source(openmpi),
        "openmpi_cuda_ucx_source": sources.source("ucx"),
        "openmpi_cuda_ucx_patches": [str(Path(__file__).parents[1] / "fixtures/ucx-without-debian.patch")],
    }


def packages():
    for_chainer = ["make", "patch"] * (os.environ.get("MOLECULE_SCENARIO_NAME") == "chainermn_env")
    return ["gcc", "g++", "python3-dev", "openmpi-bin", *for_chainer] if ROUTE == "prebuilt" else images.FOR_MPI


if __name__ == "__main__":
    answers = {"variables": variables, "packages": packages, "toolkit": sources.cuda_toolkit}
    print(json.dumps(answers[sys.argv[1]](), default=str))
