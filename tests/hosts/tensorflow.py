"""Inputs for tests of the role tf_source_build. `python -m hosts.tensorflow` prints the scenario's variables."""

import json
import shutil
import sys
from pathlib import Path

from plugins.module_utils.build import wheels
from plugins.module_utils.mpi.releases import PYTHON_TOOLS
from plugins.module_utils.tensorflow import releases
from plugins.plugin_utils import shipped

from . import images, sources, toolchain

WORKSPACE = Path(__file__).parents[1] / "fixtures/workspace"
PACKAGES = ["gcc", "g++", "patch", "python3-dev"]


def downloads(**more_tools):
    lock = shipped.with_toolchain("tf_source_build")["own"]["lock"]
    records = [
        *toolchain.locked(bazel="6", patchelf="0", **more_tools),
        *(wheels.locked(lock, pin, 11, "x86_64") for pin in releases.FOR_PACKING),
        PYTHON_TOOLS["pip"],
    ]

    def gather(folder):
        shutil.copytree(sources.downloads(records=records), folder, dirs_exist_ok=True)
        (folder / "bazel").mkdir()
        shutil.copy(sources.tarball("cjson"), folder / "bazel")

    return images.cached("tensorflow-downloads", records, gather)


def published_wheels():
    """TensorFlow's own wheel for the CPU, with all that it needs."""

    def fetch(folder):
        wanted = ("--only-binary=:all:", "--python-version=3.11", "tensorflow-cpu==2.14.1", "numpy<2")
        images.run(sys.executable, "-m", "pip", "download", "-q", "-d", folder, *wanted)

    return images.cached("tensorflow-wheels", "2.14.1", fetch)


def variables(**changes):
    """A test host has no package index, and a guest has less room and memory than TensorFlow itself needs."""
    own = {
        "source": {"folder": str(WORKSPACE)},
        "compiler": "gcc",
        "cpu_flags": "-O2",
        "wheelhouse": "/srv/wheelhouse",
        "min_disk": "1G",
        "job_memory": 256,
    }
    return {
        "gpunode_downloads": str(downloads()),
        "gpunode_controller_cache": str(toolchain.ARTIFACTS),
        **{f"tf_source_build_{name}": value for name, value in (own | changes).items()},
    }


def prepare(host):
    host.run(f"apt-get update; apt-get install -y --no-install-recommends {' '.join(PACKAGES)}; mkdir /srv/wheelhouse")


if __name__ == "__main__":
    print(json.dumps(variables()))
