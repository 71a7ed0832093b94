"""Inputs for tests of the role openmpi_cuda. `python -m hosts.mpi NAME` prints one of them as JSON."""

import json
import os
import sys
from pathlib import Path

from plugins.module_utils.mpi import releases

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


def variables(more_records=()):
    series = os.environ.get("GPUNODE_TEST_OPENMPI", "5")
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


if __name__ == "__main__":
    answers = {"variables": variables, "packages": lambda: images.FOR_MPI, "toolkit": sources.cuda_toolkit}
    print(json.dumps(answers[sys.argv[1]](), default=str))
