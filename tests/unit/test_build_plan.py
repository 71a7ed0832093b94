import io
import tarfile
from types import SimpleNamespace

import pytest

from plugins.module_utils.build import archives, logs, plan, recipe, settings, source, store
from plugins.module_utils.build.builder import Builder
from plugins.module_utils.errors import Refusal

MACHINE = {"system": "debian 12", "architecture": "x86_64", "cpu": ["avx2"], "compilers": {"gcc": "gcc 12.2.0"}}
SOURCE = {"url": "https://example.org/a-1.tar.gz", "sha256": "ab" * 32}
PACKAGE = {"name": "a", "version": "1", "sources": [SOURCE]}


def planned(prefix="/opt/x", machine=None, **changes):
    return plan.identify(recipe.normalise_all([PACKAGE | changes]), MACHINE | (machine or {}), prefix)[0]


def test_the_identity_of_released_builds_stays():
    """Users' installs and artifacts are found by it."""
    assert planned().label == "a-1-d9793c29981dad7c"


@pytest.mark.parametrize(
    "change",
    [
        {"options": ["--x"]},
        {"env": {"CFLAGS": "-g"}},
        {"inputs": {"cuda": "12.4"}},
        {"patches": [{"name": "p", "text": "x"}]},
        {"sources": [SOURCE | {"sha256": "cd" * 32}]},
        {"prefix": "/opt/y"},
        {"machine": {"system": "debian 13"}},
        {"machine": {"architecture": "aarch64"}},
        {"machine": {"cpu": ["avx2", "avx512f"]}},
        {"machine": {"compilers": {"gcc": "gcc 14.2.0"}}},
    ],
)
def test_each_input_changes_the_identity(change):
    assert planned(**change).identity != planned().identity


@pytest.mark.parametrize(
    "change",
    [
        {"sources": [{"URL": "/mirror/a.tgz", "SHA256": "sha256:" + "AB" * 32 + "\r\n"}]},
        {"version": 1, "system": "Autotools"},
        {"disk_mib": "2G", "job_memory_mib": 7, "files": {"etc/x": "y"}, "exports": {"A": "b"}},
    ],
)
def test_spelling_origin_and_settings_do_not(change):
    assert planned(**change).identity == planned().identity


@pytest.mark.parametrize(("flags", "shared"), [("-O3", True), ("-march=native", False)])
def test_a_portable_build_serves_other_cpus_unless_it_is_tuned(flags, shared):
    here, there = (planned(portable=True, env={"CFLAGS": flags}, machine={"cpu": cpu}) for cpu in (["avx2"], []))
    assert (here.identity == there.identity) == shared


@pytest.mark.parametrize(
    ("change", "phrase"),
    [
        ({"name": "../a"}, r"packages\[0\].name is '../a'"),
        ({"optoins": []}, "'optoins'"),
        ({"system": "custom"}, "a.install"),
        ({"depends": ["b"]}, "a.depends"),
        ({"env": {"A B": 1}}, "a.env is 'A B'"),
        ({"options": "--x='y"}, "close its quotes"),
        ({"files": {"../x": ""}}, "a.files"),
        ({"sources": [{"url": SOURCE["url"]}]}, r"a.sources\[0\].sha256 is None"),
        ({"sources": [SOURCE | {"git": "x"}]}, "url and git"),
        ({"sources": [{"git": "--upload-pack=x"}]}, "begin with '-'"),
    ],
)
def test_a_wrong_recipe_is_refused_by_name(change, phrase):
    with pytest.raises(Refusal, match=phrase):
        planned(**change)


def test_an_option_stays_one_argument_and_unknown_placeholders_stay_text():
    (command,) = planned(options=["--x=$(id) a@b@c @prefix@"]).recipe["steps"]["configure"]
    assert recipe.expand(command[-1], {"prefix": "/p"}) == "--x=$(id) a@b@c /p"


@pytest.mark.parametrize(("cores", "memory", "jobs"), [(224, 2_000_000, 224), (64, 8192, 8), (4, 100, 1)])
def test_parallelism(cores, memory, jobs):
    assert plan.parallelism(cores, memory, 1024) == jobs


@pytest.mark.parametrize("count", [0, 1, 4])
def test_search_path_does_not_reach_the_builds_own_commands(count):
    """It is not part of the identity, so it must not affect the result."""
    own = PACKAGE | {"name": "b", "depends": ["a"], "search_path": [f"/extra/{n}" for n in range(count)]}
    dependency, build = plan.identify(recipe.normalise_all([PACKAGE, own]), MACHINE, "/opt/x")
    env = Builder(build, settings.normalise({}, True, "/root"), print).environment({})
    assert env["PATH"].split(":")[1] == f"{dependency.path}/bin"
    assert env["CMAKE_PREFIX_PATH"] == dependency.path


def test_folders():
    assert settings.normalise({}, True, "/root").prefix == "/opt/gpunode"
    chosen = settings.normalise({"gpunode_build_cache": "~/c/", "gpunode_build_jobs": "4"}, False, "/home/a")
    assert (chosen.prefix, chosen.cache, chosen.jobs) == ("/home/a/.local/gpunode", "/home/a/c", 4)
    with pytest.raises(Refusal, match="gpunode_prefix is '/my files'"):
        settings.normalise({"gpunode_prefix": "/my files"}, False, "/home/a")


def test_the_mirror_comes_first_and_its_password_is_never_shown():
    origins = source.origins(source.normalise("a", SOURCE), "https://me:secret@mirror/x/")
    assert list(map(source.without_password, origins)) == ["https://mirror/x/a-1.tar.gz", SOURCE["url"]]


@pytest.mark.parametrize(
    ("output", "said"),
    [
        ("[  7%] Building a\n[ 42%] Building b\n", "42%"),
        ("[12/345] Compiling\n", "12/345"),
        ("[1,234 / 5,678] Compiling\n", "1,234 / 5,678"),
        ("  CC       a.lo\n  CCLD     a\n  CXX      b.lo\n", "2 files compiled"),
        ("checking for gcc... gcc\n", ""),
    ],
)
def test_progress(output, said):
    assert logs.progress(output) == said


NOISE = (
    "checking for error: handling... yes\n  CC       error.lo\ngcc -Werror -c error.c\nsh: 1: git: not found\n"
    'a.c:1:1: warning: unused error: x\n   12 |   puts("error: x");\nmake: [Makefile:1: x] Error 1 (ignored)\n'
)


@pytest.mark.parametrize(
    "error",
    [
        "b.c:3:10: fatal error: cuda.h: No such file or directory",
        "b.c:(.text+0x5): undefined reference to `f'",
        "/usr/bin/ld: cannot find -lcuda",
        "CMake Error at CMakeLists.txt:3 (find_package):",
        "gcc: fatal error: Killed signal terminated program cc1",
        "ModuleNotFoundError: No module named 'x'",
    ],
)
def test_the_first_real_error(error):
    output = f"{NOISE}\x1b[01m{error}\n" + "  CC  c.lo\n" * 50 + "c.c:1:1: error: later\nmake: *** [all] Error 2\n"
    assert logs.first_error(output).splitlines()[0] == error


def test_configure_fails_on_its_last_line():
    output = "configure: error: an optional part\n" + "checking\n" * 50 + "configure: error: the cause\n"
    assert "optional" not in logs.first_error(output)
    assert logs.first_error(output).endswith("the cause")


def test_an_archive_cannot_write_outside_its_folder(tmp_path):
    with tarfile.open(tmp_path / "a.tar", "w") as archive:
        link = tarfile.TarInfo("out")
        link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path)
        archive.addfile(link)
        archive.addfile(tarfile.TarInfo("out/escaped"), io.BytesIO())
    with pytest.raises(Refusal, match="outside its folder"):
        archives.unpack_source(str(tmp_path / "a.tar"), "a.tar", tmp_path / "work/source")
    assert not (tmp_path / "escaped").exists()


def test_an_install_of_a_later_format_is_left_alone(tmp_path):
    (tmp_path / store.MANIFEST).write_text('{"format": 2}')
    with pytest.raises(Refusal, match="later release"):
        store.is_installed(SimpleNamespace(path=tmp_path))
