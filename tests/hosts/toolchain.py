"""Inputs for tests of the role toolchain. `python -m hosts.toolchain` prints the scenario's variables."""

import hashlib
import json
import shutil
import tarfile
from pathlib import Path

from plugins.module_utils.toolchain import binaries, releases, tool_requests
from plugins.plugin_utils import shipped

from . import images, sources

# Separate from the MPI artifacts, so that each suite can empty its own.
ARTIFACTS = images.CACHE / "tool-artifacts"
LOCK = shipped.toolchain_files()["lock"]
# Debian's tarballs of these are identical to upstream's, so the role's own checksums match.
AS_UPSTREAM = ("mpc", "bzip2", "libffi")


def locked(**versions):
    """The downloads of these binaries."""
    wanted = (
        next(each for each in LOCK["binaries"] if each["tool"] == name and each["version"].startswith(version))
        for name, version in versions.items()
    )
    return [record for each in wanted for record in binaries.recipe(each["tool"], each, LOCK)["sources"]]


def downloads():
    def gather(folder):
        shutil.copytree(sources.downloads(records=locked(cmake="3")), folder, dirs_exist_ok=True)
        for name in ("binutils", "python", *(name for each in tool_requests.LIBRARIES.values() for name in each)):
            upstream = releases.LIBRARIES[name][1].rpartition("/")[2] if name in AS_UPSTREAM else ""
            shutil.copy(sources.tarball(name), folder / upstream)
        with tarfile.open(sources.tarball("gcc")) as outer:
            (folder / "gcc.tar.xz").write_bytes(outer.extractfile("gcc-12-12.2.0/gcc-12.2.0-dfsg.tar.xz").read())

    return images.cached("tool-downloads", (sources.TARBALLS, locked(cmake="3")), gather)


def compiled(name, version, **more):
    libraries = {
        each: sources.source(each) for each in tool_requests.LIBRARIES.get(name, ()) if each not in AS_UPSTREAM
    }
    return {"version": version, "source": sources.source(name), "libraries": libraries, **more}


def variables():
    folder = downloads()
    gcc = {
        "url": "file:///nowhere/gcc.tar.xz",
        "sha256": hashlib.sha256((folder / "gcc.tar.xz").read_bytes()).hexdigest(),
    }
    patch = str(Path(__file__).parents[1] / "fixtures/gcc-without-manuals.patch")
    return {
        "gpunode_downloads": str(folder),
        "gpunode_controller_cache": str(ARTIFACTS),
        "toolchain_tools": {
            "make": "any",
            "binutils": compiled("binutils", "2.40"),
            "gcc": compiled("gcc", "12.2.0", source=gcc, patches=[patch], env={"CFLAGS": "-O1", "CXXFLAGS": "-O1"}),
            "python": compiled("python", "3.11.2"),
            "cmake": ">=3.22",
        },
    }


if __name__ == "__main__":
    print(json.dumps(variables()))
