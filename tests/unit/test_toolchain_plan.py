import re

import pytest
from builders import tool_host

from plugins.module_utils import versions
from plugins.module_utils.build import recipe
from plugins.module_utils.errors import Refusal
from plugins.module_utils.toolchain import plan, releases
from plugins.plugin_utils import shipped

FILES = shipped.toolchain_files()
FILE = {"url": "https://example.org/cuda.tar.xz", "sha256": "a" * 64}


def planned(tools, host=None):
    result = plan.plan({"tools": tools}, host or tool_host(), FILES)
    recipe.normalise_all(result["recipes"])
    return result


@pytest.mark.parametrize(
    ("version", "span", "inside"),
    [
        ("12.4.0", "12", True),
        ("12.4", "<=12", True),
        ("12.4", ">12", False),
        ("3.9.1", ">=3.10", False),
        ("8.4.0", ">=8.4, <11", True),
        ("11", "11.0", True),
        ("3.11.2", "3.1", False),
    ],
)
def test_a_bound_counts_for_as_many_places_as_it_has(version, span, inside):
    assert versions.within(version, span) == inside


@pytest.mark.parametrize(
    ("tools", "host", "version", "origin"),
    [
        ({"gcc": ">=11"}, {}, "12.2.0", "host"),
        ({"gcc": 8}, {}, "8.5.0", "binary"),
        ({"gcc": "8.4"}, {}, "8.4.0", "source"),
        ({"GCC": {"Version": "12", "From": "Source"}}, {}, "12.5.0", "source"),
        ({"gcc": "9"}, {"glibc": "2.12"}, "9.5.0", "source"),
        ({"gcc": "9"}, {"architecture": "aarch64"}, "9.5.0", "source"),
        ({"python": 3.1}, {}, "3.10.22", "binary"),
        ({"cmake": 4.1}, {"cmake": "4.1.2"}, "4.1.2", "host"),
        ({"cmake": 3.3}, {"cmake": "3.30.5"}, "3.30.5", "host"),
        ({"binutils": 2.4}, {"binutils": "2.27"}, "2.40", "binary"),
        ({"bazel": "7.7.0"}, {}, "7.7.0", "binary"),
        ({"bazel": "7.7.0"}, {"glibc": "2.17"}, "7.7.0", "source"),
        ({"cuda": "11.1"}, {}, "11.1.1", "binary"),
        ({"cuda": {"version": "12.9", "binary": FILE}}, {"cuda": "12.9"}, "12.9", "binary"),
        ("jdk", {}, "21.0.10", "binary"),
    ],
)
def test_the_host_comes_first_then_a_binary_that_runs_then_the_source(tools, host, version, origin):
    tool = [*planned(tools, tool_host(**host))["tools"].values()][-1]
    assert (tool["version"], tool["origin"]) == (version, origin)


@pytest.mark.parametrize(
    ("tools", "message"),
    [
        ({"gcc": "new"}, "toolchain_tools.gcc is 'new': give a version"),
        ({"gcc": "6"}, "Take one of 12.2.0 (host), 14.4.0 (binary)"),
        ({"rust": "1"}, "A key of toolchain_tools is 'rust'"),
        ({"gcc": {"from": "host", "options": "--x"}}, "source and host at once"),
        ({"gcc": {"from": "host", "version": 9}}, "In the host there is only 12.2.0"),
        ({"gcc": {"source": FILE}}, "also give its version"),
        ({"gcc": "12", "bazel": {"version": "3.1.0", "from": "source"}}, "Compiling bazel 3.1.0 needs >=7,<=10"),
    ],
)
def test_refusals(tools, message):
    with pytest.raises(Refusal, match=re.escape(message)):
        planned(tools)


def test_what_a_compile_needs_comes_before_it():
    host = tool_host("2.12", gcc="4.8.5", binutils="2.20", python=None, cmake=None) | {"lacking_libraries": ["xz"]}
    names = [each["name"] for each in planned({"clang": "16"}, host)["recipes"]]
    assert names == ["binutils2.44", "gcc14", "cmake3", "python-xz", "python3.13", "clang16", "toolchain"]


def test_cudnn_suits_the_toolkit():
    for cuda in ("11", "12"):
        assert planned({"cuda": cuda, "cudnn": "8.9"})["tools"]["cudnn"]["package"] == f"cudnn8.9-cuda{cuda}"


@pytest.mark.parametrize(
    ("name", "version"), [(name, version) for name in releases.SOURCES for version in releases.sources(name)]
)
def test_every_source_has_a_valid_recipe(name, version):
    own = planned({name: {"version": version, "from": "source"}})["recipes"][-2]
    assert version in own["sources"][0]["url"]
    assert bool(own["patches"]) == (version == "3.1.0")


def test_every_locked_file_has_its_checksum():
    lock = FILES["lock"]
    assert {file for each in lock["binaries"] for file in each["files"].split()} == set(lock["sha256"])


def test_several_versions_of_cuda_are_installed_and_the_module_has_the_first():
    toolkits = planned({"cuda": ["13.0", "12.8"], "cmake": "any"})["recipes"]
    by_name = {each["name"]: each for each in toolkits}
    assert [by_name[name]["version"] for name in ("cuda13.0", "cuda12.8")] == ["13.0.2", "12.8.1"]
    assert [name for name in by_name["toolchain"]["depends"] if "cuda" in name] == ["cuda13.0"]


def test_without_a_version_cuda_is_the_newest_that_suits_old_gpus_and_has_a_cudnn():
    assert planned(["cuda", "cudnn"])["tools"]["cuda"]["version"] == "12.8.1"
