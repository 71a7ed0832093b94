"""A small real task for each tool. It runs in an empty environment, because that is how Bazel runs tools."""

from __future__ import annotations

import posixpath
import re
import shlex

from ..system import process
from .model import Tool

COMPILERS = {"gcc": "g++", "clang": "clang++"}
PROGRAM = {"binutils": "ld", "python": "python3", "jdk": "javac", "cuda": "nvcc"}
WHOLE_PYTHON = (
    "import bz2, ctypes, lzma, os, sqlite3, ssl, sysconfig, venv, zlib; "
    "assert os.path.exists(sysconfig.get_config_var('INCLUDEPY') + '/Python.h')"
)
USE_PYTHON = (
    f"{WHOLE_PYTHON}; assert lzma.decompress(lzma.compress(b'x')) == b'x' and ctypes.CDLL(None).abs(-3) == 3; "
    "assert sqlite3.connect(':memory:').execute('select 6 * 7').fetchone() == (42,); ssl.create_default_context()"
)
CPLUSPLUS = r"""cat >main.cc <<'END'
#include <stdexcept>
int main() {{ try {{ throw std::runtime_error("7"); }} catch (std::exception &e) {{ return *e.what() != '7'; }} }}
END
{cxx} main.cc -o main
./main
"""
# For each tool: the text that reports a pass, and the shell script.
CHECKS = {
    "gcc": ("built a C++ program that ran", CPLUSPLUS),
    "clang": ("built a C++ program that ran", CPLUSPLUS),
    "binutils": (
        "assembled, archived and linked",
        "printf '.data\\n.globl seven\\nseven: .byte 7\\n' | {bin}/as -o a.o; {bin}/ar rc a.a a.o\n"
        "{program} -r -u seven a.a -o b.o; {bin}/nm b.o | grep 'D seven'",
    ),
    "python": ("used ssl, sqlite3, ctypes and lzma", f"{{program}} -c {shlex.quote(USE_PYTHON)}"),
    "cmake": (
        "ran a script",
        "echo 'include(CMakePackageConfigHelpers)\nfile(WRITE out 42)' >s.cmake; {program} -P s.cmake; grep 42 out",
    ),
    "jdk": (
        "compiled a class that ran",
        "echo 'class A {{ public static void main(String[] a) {{ System.out.println(6 * 7); }} }}' >A.java\n"
        "{program} A.java; {bin}/java -cp . A | grep 42",
    ),
    "bazel": (
        "started its Java runtime, and ran a command",
        "touch WORKSPACE\n"
        'own=$({program} --batch --ignore_all_rc_files --output_user_root="$PWD/out" info install_base)\n'
        '"$own/process-wrapper" /bin/echo 42 | grep 42',
    ),
    "cuda": (
        "assembled a kernel",
        "printf '.version 7.0\\n.target sm_75\\n.address_size 64\\n.visible .entry k() {{ ret; }}\\n' >k.ptx\n"
        "{program} --version; {bin}/ptxas -arch=sm_75 k.ptx -o k.cubin; test -s k.cubin",
    ),
    "cudnn": ("has its headers and its library", "grep -r CUDNN_MAJOR {include_dir}/cudnn*.h; test -s {library}"),
    "make": ("made a target", "printf 'out:\\n\\ttouch out\\n' >Makefile; {program}; test -e out"),
    "patch": ("changed a file", "echo a >f; printf '1c1\\n< a\\n---\\n> b\\n' | {program} f; grep b f"),
    "patchelf": ("changed a program", "cp /bin/sh s; {program} --set-rpath /x s; {program} --print-rpath s | grep /x"),
}


def tool(name: str, version: str, program: str) -> Tool:
    folder, file = posixpath.split(program)
    cxx: Tool = {"cxx": f"{folder}/{re.sub(name, COMPILERS[name], file)}"} if name in COMPILERS else {}
    return {"name": name, "version": version, "program": program, "home": posixpath.dirname(folder), **cxx}


def command(found: Tool, folder: str) -> list[str]:
    """The command that checks a tool. If we installed a compiler, its program must load that compiler's libstdc++."""
    paths = {key: shlex.quote(str(value)) for key, value in found.items()}
    script = CHECKS[found["name"]][1].format(**paths, bin=shlex.quote(posixpath.dirname(found.get("program", ""))))
    script += f"ldd main | grep libstdc++ | grep -F {paths['runtime']}/\n" if found.get("runtime") else ""
    enter = 'cd "$0"; mkdir check; cd check; export HOME="$PWD" TMPDIR="$PWD"\n'
    return ["env", "-i", "PATH=/usr/bin:/bin", "sh", "-ec", enter + script, folder]


def run(found: Tool, folder: str) -> process.Outcome:
    return process.run(command(found, folder), 900)
