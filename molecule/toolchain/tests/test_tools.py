import pytest
from hosts.mpi import PREFIX

LOAD = f". {PREFIX}/env/toolchain.sh; "
PROGRAM = b"""#include <iostream>
#include <thread>
int main() { std::thread([] { try { throw 42; } catch (int n) { std::cout << n; } }).join(); }
"""
MODULES = f". /usr/share/modules/init/sh; module use {PREFIX}/modulefiles; "


@pytest.fixture(scope="module")
def user(target):
    return lambda script, **options: target.run(script, user="operator1", **options).stdout


def test_a_program_built_by_the_new_gcc_finds_its_libstdcxx_in_an_empty_environment(user):
    assert user(LOAD + "g++ -x c++ - -pthread -o program; env -i ./program", stdin=PROGRAM) == "42"
    assert f"libstdc++.so.6 => {PREFIX}/pkg/gcc12/" in user("env -i ldd program")
    assert "GCC: (GNU) 12.2.0" in user(LOAD + "readelf -p .comment program")


def test_gcc_links_with_the_new_binutils_and_has_ar_beside_it(user):
    gcc = f"env -i PATH=/usr/bin {PREFIX}/pkg/gcc12/current/bin"
    assert user(f"{gcc}/gcc -print-prog-name=ld").startswith(f"{PREFIX}/pkg/binutils2.40/")
    assert user(f"{gcc}/ar --version").startswith("GNU ar (GNU Binutils) 2.40")


def test_python_uses_the_libraries_that_were_built_for_it(user):
    script = "import bz2, ctypes, lzma, sqlite3, ssl, zlib; print(open('/proc/self/maps').read())"
    loaded = user(f'env -i {PREFIX}/pkg/python3.11/current/bin/python3 -c "{script}"')
    assert all(f"{PREFIX}/pkg/python-{name}/" in loaded for name in ("openssl", "sqlite", "libffi", "xz", "zlib"))
    assert "/python3.11/site-packages/pip" in user(LOAD + "python -m pip --version")


def test_cmake_is_a_binary_and_finds_the_new_compiler(user):
    project = "cmake_minimum_required(VERSION 3.22)\nproject(p CXX)\n"
    said = user(LOAD + "mkdir -p p; cat >p/CMakeLists.txt; cmake -S p -B p/out", stdin=project.encode())
    assert f"CXX compiler: {PREFIX}/pkg/gcc12/" in said
    assert "cmake-3.31" in user(f"ls {PREFIX}/pkg/cmake3/current/env/conda-meta")


def test_an_environment_module_loads_and_unloads_its_dependencies(user):
    script = "set +e; " + MODULES + "module load gcc12; command -v g++; command -v readelf; module unload gcc12"
    gxx, readelf, after = user(f"{script}; hash -r; command -v readelf").split()
    assert gxx.startswith(f"{PREFIX}/pkg/gcc12/")
    assert readelf.startswith(f"{PREFIX}/pkg/binutils2.40/")
    assert after == "/usr/bin/readelf"


def test_root_owns_no_installed_file_and_the_home_folder_is_clean(user):
    assert (
        user(f"find {PREFIX} ! -user operator1; find . -maxdepth 1 -name .conda -o -name .mamba -o -name .cache") == ""
    )
