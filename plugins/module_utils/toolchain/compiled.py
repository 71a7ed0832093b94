"""The recipes of tools that are compiled. Each function takes the user's settings for the tool, and its build tools."""

from __future__ import annotations

import shlex

from .. import versions
from ..build.model import GivenSource, Recipe
from . import binaries, releases
from .model import Tools
from .tool_requests import LIBRARIES, ToolRequest

# Release tarballs include their built manuals, so makeinfo, which the host may lack, is not needed.
MAKE = ["make", "-C", "out", "MAKEINFO=true"]
SPECS = """
specs=$(dirname "$(@prefix@/bin/gcc -print-libgcc-file-name)")/specs
runtime=$(cd "$(dirname "$(@prefix@/bin/g++ -print-file-name=libstdc++.so)")" && pwd -P)
@prefix@/bin/gcc -dumpspecs >specs
printf '*link:\\n+ %%{!static:%%{!static-pie:-rpath %s}}\\n\\n' "$runtime" | cat specs - >"$specs"
ln -s gcc @prefix@/bin/cc
"""
BESIDE_GCC = "ar as ld nm objcopy objdump ranlib strip"
STATIC_RUNTIME = {"BAZEL_LINKOPTS": "-static-libstdc++:-static-libgcc", "BAZEL_LINKLIBS": "-l%:libstdc++.a:-lm"}


def library_source(request: ToolRequest, name: str) -> GivenSource:
    _version, url, sha256 = releases.LIBRARIES[name]
    return request.libraries.get(name) or {"url": url, "sha256": sha256}


def gnu(*options: str) -> Recipe:
    configure = ["../configure", "--prefix=@prefix@", "--disable-nls", "--disable-werror", *options, "MAKEINFO=true"]
    return {
        "configure": [["sh", "-ec", 'mkdir out; cd out; exec "$@"', "configure", *configure]],
        "build": [[*MAKE, "-j@jobs@"]],
        "install": [[*MAKE, "install-strip"]],
        "env": {"CFLAGS": "-O2", "CXXFLAGS": "-O2"},
    }


def binutils(request: ToolRequest, _tools: Tools) -> Recipe:
    options = ("--enable-plugins", "--enable-deterministic-archives", "--disable-gprofng", "--disable-gdb")
    # A sysroot makes ld read ld.so.conf, as the distribution's does.
    return {**gnu(*options, "--with-sysroot=/", *request.options), "disk_mib": 1000}


def gcc(request: ToolRequest, tools: Tools) -> Recipe:
    """The sanitizers are disabled, because those of an old release do not compile against a new C library."""
    folder = tools["binutils"]["program"].rpartition("/")[0]
    made = gnu(
        *("--enable-languages=c,c++", "--disable-multilib", "--disable-bootstrap", "--disable-libsanitizer"),
        *("--disable-libstdcxx-pch", "--without-isl", f"--with-as={folder}/as", f"--with-ld={folder}/ld"),
        *request.options,
    )
    beside = f'for name in {BESIDE_GCC}; do ln -s {shlex.quote(folder)}/"$name" @prefix@/bin; done'
    return {
        **made,
        "sources": [{**library_source(request, name), "into": name} for name in LIBRARIES["gcc"]],
        "install": [*made["install"], SPECS, beside],
        "disk_mib": 5000,
        "job_memory_mib": 1500,
    }


def library(request: ToolRequest, name: str, certificates: str) -> Recipe:
    """The recipe of a library that Python's standard modules need."""
    steps: dict[str, Recipe] = {
        "bzip2": {
            "system": "custom",
            "build": ['make CC="$CC" CFLAGS="-O2 -fPIC -D_FILE_OFFSET_BITS=64" libbz2.a'],
            "install": ["install -D -m 644 -t @prefix@/lib libbz2.a; install -D -m 644 -t @prefix@/include bzlib.h"],
        },
        "xz": {"options": ["--disable-static", "--disable-nls", "--disable-doc"]},
        "libffi": {"options": ["--disable-static", "--disable-docs", "--disable-multi-os-directory"]},
        "sqlite": {"options": ["--disable-static", "--disable-readline"]},
        "openssl": {
            "prepare": [],
            "configure": [
                ["./config", "--prefix=@prefix@", "--libdir=lib", f"--openssldir={certificates}", "no-tests"]
            ],
            "build": [["make", "-j@jobs@", "build_sw", "LDFLAGS=-Wl,-rpath,@prefix@/lib"]],
            "install": [["make", "install_sw"]],
        },
    }
    own = steps.get(name, Recipe())
    return {
        "name": f"python-{name}",
        "version": "own" if name in request.libraries else releases.LIBRARIES[name][0],
        "sources": [library_source(request, name)],
        "system": "autotools",
        **own,
        "install": [*own.get("install", [["make", "install"]]), "rm -rf @prefix@/bin @prefix@/share"],
        "modulefile": False,
        "portable": True,
    }


def python(request: ToolRequest, libraries: Tools) -> Recipe:
    homes = [each["home"] for each in libraries.values() if each["name"] in LIBRARIES["python"]]
    openssl = [f"--with-openssl={libraries['openssl']['home']}"] if "openssl" in libraries else []
    return {
        "system": "autotools",
        "options": ["--enable-shared", "--with-ensurepip=install", "--with-system-ffi", *openssl, *request.options],
        "install": [["make", "install"], "rm -r @prefix@/lib/python3.*/test; ln -s python3 @prefix@/bin/python"],
        "env": {
            "CPPFLAGS": " ".join(f"-I{home}/include" for home in homes),
            "LDFLAGS": " ".join(
                ["-Wl,-rpath,@prefix@/lib", *(f"-L{home}/lib -Wl,-rpath,{home}/lib" for home in homes)]
            ),
            # Otherwise ensurepip finds a pip in the user's site folder, and installs none.
            "PYTHONNOUSERSITE": "1",
        },
        "disk_mib": 1000,
    }


def cmake(request: ToolRequest, _tools: Tools) -> Recipe:
    options = ["-DCMAKE_USE_OPENSSL=OFF", "-DBUILD_TESTING=OFF", "-DCMAKE_BUILD_TYPE=Release", *request.options]
    return {
        "system": "autotools",
        "configure": [["./bootstrap", "--prefix=@prefix@", "--parallel=@jobs@", "--", *options]],
        "disk_mib": 1000,
    }


def clang(request: ToolRequest, tools: Tools) -> Recipe:
    """This clang uses the C++ library of the gcc that compiles it."""
    program = shlex.quote(tools["cmake"]["program"])
    options = [
        *("-DCMAKE_INSTALL_PREFIX=@prefix@", "-DCMAKE_BUILD_TYPE=Release", "-DLLVM_ENABLE_PROJECTS=clang;lld"),
        *("-DLLVM_TARGETS_TO_BUILD=Native;NVPTX", "-DLLVM_INCLUDE_TESTS=OFF", "-DLLVM_INCLUDE_BENCHMARKS=OFF"),
        *("-DLLVM_INSTALL_TOOLCHAIN_ONLY=ON", f"-DPython3_EXECUTABLE={tools['python']['program']}", *request.options),
    ]
    runtime = ' "-Wl,-rpath,$(dirname "$(readlink -f "$("$CXX" -print-file-name=libstdc++.so)")")"'
    settings = (
        """printf '%s\\n' "--gcc-install-dir=$(dirname "$("$CC" -print-libgcc-file-name)")\""""
        f"{runtime if tools['gcc']['package'] else ''} | tee @prefix@/bin/clang.cfg >@prefix@/bin/clang++.cfg"
    )
    return {
        "configure": [f"{program} -S llvm -B out {shlex.join(options)}"],
        "build": [f"{program} --build out --parallel @jobs@"],
        "install": [f"{program} --install out --strip", settings],
        "disk_mib": 8000,
        "job_memory_mib": 2048,
    }


def bazel(request: ToolRequest, tools: Tools) -> Recipe:
    """A Bazel built from source has no embedded Java runtime, so its wrapper points at the JDK that compiled it."""
    java = f'JAVA_HOME=$(dirname "$(dirname "$(readlink -f {shlex.quote(tools["jdk"]["program"])})")")'
    recent = versions.within(request.span, ">=5")
    local = "--tool_java_runtime_version=local_jdk" if recent else "--host_javabase=@local_jdk//:jdk"
    return {
        # Bazel's build rules run `python`, not `python3`.
        "prepare": [f"mkdir .bin; ln -s {shlex.quote(tools['python']['program'])} .bin/python"],
        "build": [f"export {java} PATH=@source@/.bin:$PATH; bash compile.sh"],
        "install": [
            "mkdir @prefix@/bin; install -D output/bazel @prefix@/libexec/bazel",
            binaries.wrapper("bazel", f"{java} exec @prefix@/libexec/bazel"),
        ],
        "env": {"EXTRA_BAZEL_ARGS": shlex.join([local, "--jobs=@jobs@", *request.options]), **STATIC_RUNTIME},
        "disk_mib": 5000,
    }


def jdk_for_bazel(version: str) -> str:
    return "21" if versions.within(version, ">=7") else "11" if versions.within(version, ">=5") else "8"


RECIPES = {"binutils": binutils, "gcc": gcc, "python": python, "cmake": cmake, "clang": clang, "bazel": bazel}
