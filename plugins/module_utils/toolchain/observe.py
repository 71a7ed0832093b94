"""Find the tools that the host has, and the programs and headers that compiling a tool would need."""

from __future__ import annotations

import glob
import os
import platform
import re
import shutil
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from typing import cast

from .. import values
from ..build import machine, settings
from ..hardware import toolkit
from ..system import files, process
from . import checks, tool_requests
from .model import Tool, ToolchainFacts

PROGRAMS = {
    "binutils": r"ld",
    "gcc": r"gcc(-\d+)?",
    "python": r"python3(\.\d+)?",
    "cmake": r"cmake3?",
    "clang": r"clang(-\d+)?",
    "jdk": r"javac",
    "bazel": r"bazel(-[\d.]+)?",
}
# For each tool, the other tools to look for too: those that it is compiled with, or must match.
NEEDED = {"cmake": ("gcc",), "clang": ("gcc", "cmake", "python"), "bazel": ("gcc", "python", "jdk"), "cudnn": ("cuda",)}
BASIC_PROGRAMS = ("gcc", "g++", "perl", "zip", "unzip", "srun")
HEADERS = {"zlib": "zlib.h", "bzip2": "bzlib.h", "xz": "lzma.h", "libffi": "ffi.h", "sqlite": "sqlite3.h"}
PYTHON_VERSION = f"{checks.WHOLE_PYTHON}; import sys; print(sys.version)"


def is_bazelisk(program: str) -> bool:
    """Bazelisk must not be run, because it would download a Bazel just to print a version."""
    if os.path.getsize(program) > 20 << 20:
        return False
    with open(program, "rb") as stream:
        return "bazelisk" in os.path.realpath(program) or b"bazelbuild/bazelisk/" in stream.read()


def version_of(name: str, program: str) -> str | None:
    if name in checks.COMPILERS:
        family, _space, version = (machine.compiler(program) or "").partition(" ")
        return version if family == name else None
    if name == "bazel" and is_bazelisk(program):
        return None
    said = process.run([program, *{"python": ["-c", PYTHON_VERSION], "jdk": ["-version"]}.get(name, ["--version"])])
    found = re.search(r"\d+(\.\d+)+|\d+$", re.sub(r"\(.*?\)|javac 1\.", " ", said.text.splitlines()[0]))
    return found[0] if said.ok and found else None


def works(tool: Tool) -> bool:
    """Test a compiler. A gcc from a site's modules often needs LD_LIBRARY_PATH, and a clang may lack a C++ library."""
    if tool["name"] not in checks.COMPILERS:
        return True
    if tool["name"] == "gcc" and os.path.dirname(tool["program"]) == "/usr/bin":
        return os.path.exists(tool["cxx"])
    with tempfile.TemporaryDirectory() as folder:
        return checks.run(tool, folder).ok


def has_lld(clang: str) -> bool:
    """clang prints the bare name of a program that it cannot find."""
    return process.run([clang, "-print-prog-name=ld.lld"], env={"PATH": "/usr/bin:/bin"}).stdout.startswith("/")


def programs(name: str, folders: Sequence[str]) -> list[str]:
    """Find the tool's programs. The unversioned name comes first, so that the host's default version is preferred."""
    pattern = re.compile(PROGRAMS.get(name, name))
    found: dict[str, str] = {}
    for folder in folders:
        for path in sorted(
            glob.glob(f"{glob.escape(folder)}/{pattern.pattern[:2]}*"), key=lambda path: (len(path), path)
        ):
            if pattern.fullmatch(os.path.basename(path)) and os.access(path, os.X_OK):
                found.setdefault(os.path.realpath(path), path)
    return list(found.values())


def on_host(name: str, path: str | None, folders: Sequence[str], cuda_homes: Sequence[str]) -> list[Tool]:
    if name == "cuda":
        places = [path] if path else toolkit.usual_places(":".join(folders))
        toolkits = (toolkit.with_parts(found) for found in map(toolkit.describe, dict.fromkeys(places)) if found)
        whole = [found for found in toolkits if found["nvcc"] and not found["lacks"]]
        return [cast(Tool, {**found, "name": name, "program": f"{found['nvcc']}/bin/nvcc"}) for found in whole]
    if name == "cudnn":
        return [
            cast(Tool, {**found, "name": name}) for found in map(toolkit.cudnn, [path] if path else cuda_homes) if found
        ]
    listed = [path] if path and os.path.isfile(path) else programs(name, [f"{path}/bin", path] if path else folders)
    tools = (checks.tool(name, version_of(name, program) or "", program) for program in listed)
    working = [tool for tool in tools if tool["version"] and works(tool)]
    return [{**tool, "lld": has_lld(tool["program"])} for tool in working] if name == "clang" else working


def lacking_libraries() -> list[str]:
    folders = ["/usr/include", f"/usr/include/{platform.machine()}-linux-gnu"]
    openssl = files.read_stripped(f"{toolkit.folder_with(folders, 'openssl/opensslv.h')}/openssl/opensslv.h")
    recent = re.search(r'"OpenSSL (1\.1\.1|[3-9])', openssl)
    lacking = [name for name, header in HEADERS.items() if not toolkit.folder_with(folders, header)]
    return lacking if recent else [*lacking, "openssl"]


def observe(
    requested: Mapping[str, tool_requests.ToolRequest], also: Iterable[str], prefix_given: object
) -> ToolchainFacts:
    """Tools inside the prefix do not count as the host's, even if the user has put them on PATH."""
    home = os.path.expanduser("~")
    prefix = settings.prefix_of(prefix_given, os.geteuid() == 0, home)
    listed = process.search_path().split(":")
    folders = [folder for folder in listed if not folder.startswith(f"{prefix}/") and "ccache" not in folder]
    names = {*requested, *also, "make", "patch", "binutils"}
    names |= {need for name in names for need in NEEDED.get(name, ())}
    tools: dict[str, list[Tool]] = {}
    for name in (name for name in tool_requests.TOOLS if name in names):
        request = requested.get(name)
        path = settings.folder(f"{request.variable}.path", request.path, "", home) if request and request.path else None
        homes = [*(found["home"] for found in tools.get("cuda", [])), "/usr"]
        found = on_host(name, path, folders, homes) if not request or "host" in request.origins else []
        tools[name] = [each for each in found if path or not each["home"].startswith(f"{prefix}/")]
    return {
        "prefix": prefix,
        "architecture": platform.machine(),
        "glibc": platform.libc_ver()[1],
        "tools": tools,
        "programs": {name: shutil.which(name, path=":".join(folders)) for name in BASIC_PROGRAMS},
        "lacking_libraries": lacking_libraries(),
        "certificates": toolkit.folder_with(["/etc/pki/tls", "/etc/ssl"], "certs") or "/etc/ssl",
    }


def for_role(variables: values.Variables) -> ToolchainFacts:
    return observe(
        tool_requests.read_several("toolchain_tools", variables.get("tools"))[0], (), variables.get("prefix")
    )
