"""The recipes of tools that need no compiling: conda-forge's packages, and upstream's binary downloads."""

from __future__ import annotations

import shlex

from ..build import source
from ..build.model import GivenSource, Recipe
from . import checks
from .model import CondaLock, Offer

CHANNEL = "https://conda.anaconda.org/conda-forge"
TRIPLE = "x86_64-conda-linux-gnu"
CREATE = """
{{ echo @EXPLICIT; for file in "$PWD"/packages/*; do echo "file://$file"; done; }} >list
HOME=$PWD micromamba/bin/micromamba create --no-rc --no-env --offline --yes --quiet --always-copy \\
  --root-prefix "$PWD/root" --prefix {folder} --file list
chmod -R go-w @prefix@; {then}
"""
# The conda environment goes into the subfolder env, so that the programs of its dependencies stay off PATH.
IN_SUBFOLDER = CREATE.format(folder="@prefix@/env", then="mkdir @prefix@/bin")
LINKED = {
    "python": "python python3 python3.* python3-config pip pip3",
    "cmake": "cmake ctest cpack",
    "jdk": "java javac jar javap keytool",
    "clang": "ld.lld",
}
BINUTILS = f'for file in @prefix@/env/bin/{TRIPLE}-*; do ln -s "$file" "@prefix@/bin/${{file##*-gnu-}}"; done'
# Only the compiler's runtime libraries are linked into lib. The environment's others must not shadow the host's.
RUNTIME = "mkdir @prefix@/lib; for name in stdc++ gcc_s gomp; do ln -s @prefix@/env/lib/lib$name.so* @prefix@/lib; done"
# By default conda's compilers use their own sysroot, and so cannot link against the host's libraries.
HOST_SYSTEM = "--sysroot=/ -B/usr/lib/x86_64-linux-gnu -idirafter /usr/include/x86_64-linux-gnu"
SPECS = """
specs=$(dirname "$(@prefix@/env/bin/{triple}-gcc -print-libgcc-file-name)")/specs
rm -f "$specs"
@prefix@/env/bin/{triple}-gcc -dumpspecs >specs
printf '*link:\\n+ %%{{!static:%%{{!static-pie:-rpath %s}}}}\\n\\n' @prefix@/lib | cat specs - >"$specs"
"""
CLANG = (
    f"--no-default-config --start-no-unused-arguments --target={TRIPLE} --gcc-toolchain=@prefix@/env {HOST_SYSTEM}"
    f" -B@prefix@/env/{TRIPLE}/bin -L@prefix@/lib -Wl,-rpath,@prefix@/lib --end-no-unused-arguments"
)
# The helper programs that conda's Bazel would unpack cannot find their libraries, so use the package's fixed copies.
# Bazel treats its helpers as corrupt unless their modification time is years in the future.
BAZEL_HELPERS = """
cd @prefix@; ln -s env/share/bazel/install/* helpers
find helpers/ -type f -exec touch -d '20 years' {} +
"""
BAZEL = """
[ "$1" = --version ] || set -- --install_base=@prefix@/helpers "$@"
JAVA_HOME=@prefix@/env/lib/jvm exec @prefix@/env/bin/bazel-real""".lstrip()
# NVIDIA's installer always logs to /tmp, and fails if another user's log is there.
RUNFILE = """
rm -f /tmp/cuda-installer.log
sh {file} --silent --override --toolkit --no-man-page --tmpdir="$TMPDIR" --installpath=@prefix@ ||
  {{ cat /tmp/cuda-installer.log; exit 1; }}
rm -f /tmp/cuda-installer.log
"""


def wrapper(name: str, command: str) -> str:
    """A command that writes a wrapper script. TensorFlow's configure would resolve a symbolic link."""
    lines = shlex.join(["#!/bin/sh", f'{command} "$@"'])
    return f"printf '%s\\n' {lines} >@prefix@/bin/{name}; chmod 755 @prefix@/bin/{name}"


def exposed(name: str) -> list[str]:
    """Commands that make the tool's own programs appear in bin."""
    links = f'cd @prefix@/env/bin; for file in {LINKED.get(name, name)}; do ln -s "../env/bin/$file" ../../bin; done'
    if name == "gcc":
        drivers = {"gcc": "gcc", "cc": "gcc", "g++": "g++", "c++": "g++", "cpp": "cpp"}
        scripts = [
            wrapper(own, f"exec @prefix@/env/bin/{TRIPLE}-{real} {HOST_SYSTEM}") for own, real in drivers.items()
        ]
        beside = f"cd @prefix@/bin; ln -s ../env/{TRIPLE}/bin/* ."
        return [RUNTIME, SPECS.format(triple=TRIPLE), *scripts, beside]
    if name == "clang":
        return [RUNTIME, links, *(wrapper(own, f"exec @prefix@/env/bin/{own} {CLANG}") for own in ("clang", "clang++"))]
    if name == "bazel":
        return [BAZEL_HELPERS, wrapper("bazel", BAZEL)]
    if name == "cudnn":
        return ["cd @prefix@; ln -s env/include env/lib ."]
    return [BINUTILS if name == "binutils" else links]


def conda_sources(files: str, lock: CondaLock) -> list[GivenSource]:
    """Return the downloads that CREATE needs: micromamba, and these packages."""

    def record(file: str, into: str) -> GivenSource:
        return {"url": f"{CHANNEL}/{file}", "sha256": lock["sha256"][file], "into": into}

    installer = next(each["files"] for each in lock["binaries"] if each["tool"] == "micromamba")
    packages: list[GivenSource] = [{**record(file, "packages"), "unpack": False} for file in files.split()]
    return [record(installer, "micromamba"), *packages]


def from_conda(name: str, binary: Offer, lock: CondaLock) -> Recipe:
    return {
        "sources": conda_sources(binary["files"], lock),
        "install": [IN_SUBFOLDER, *exposed(name)],
        "exports": {"JAVA_HOME": "@prefix@/env/lib/jvm" if binary["version"][:2] != "8." else "@prefix@/env"}
        if name == "jdk"
        else {},
        "disk_mib": {"cudnn": 6000, "clang": 4000, "gcc": 2500, "bazel": 2500, "jdk": 2000}.get(name, 1000),
    }


def from_file(name: str, file: GivenSource) -> Recipe:
    """The recipe for one download: NVIDIA's runfile, an archive with bin/ or lib/ at its top, or the program itself."""
    own = source.file_name(str(file.get("url", "")))
    is_archive = not own or own.lower().endswith((".tgz", ".zip", ".whl", ".tar")) or ".tar." in own.lower()
    if own.endswith(".run"):
        install = RUNFILE.format(file=shlex.quote(own))
    elif is_archive:
        install = "cp -a . @prefix@"
    else:
        install = f"install -D -m 755 {shlex.quote(own)} @prefix@/bin/{checks.PROGRAM.get(name, name)}"
    return {
        "sources": [{**file, "unpack": is_archive}],
        "install": [install],
        "disk_mib": 18000 if own.endswith(".run") else 1000,
    }


def recipe(name: str, binary: Offer, lock: CondaLock) -> Recipe:
    made = from_file(name, binary["file"]) if "file" in binary else from_conda(name, binary, lock)
    exports = {"cuda": {"CUDA_HOME": "@prefix@"}, "cudnn": {"CUDNN_ROOT": "@prefix@"}}.get(name, {})
    # An empty CC keeps the host's compiler out of the identity, so a new compiler does not reinstall the tool.
    return {"exports": exports, **made, "env": {"CC": ""}, "artifact": False}
