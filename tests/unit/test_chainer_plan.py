import json
import re
from collections import defaultdict

import pytest
from builders import tool_host
from hosts.chainer import FILES

from plugins.module_utils.build import plan as build_plan
from plugins.module_utils.build import recipe
from plugins.module_utils.chainer import plan, profiles, verdict
from plugins.module_utils.errors import Refusal
from plugins.module_utils.mpi import plan as mpi_plan

WHEELS = FILES["own"]["lock"]
CUDNN = {"include_dir": "/usr/include", "library": "/usr/lib/libcudnn.so.9", "version": "9.14.0"}
MACHINE = {"system": "debian 12", "architecture": "x86_64", "cpu": [], "compilers": defaultdict(str)}


def planned(cuda="13.0", minor=12, capability="9.0", *, variables=None, of_mpi=None, lacks=(), **found):
    python = {"base": "/usr/bin/python3", "version": [3, minor], "abi": f"cpython-3{minor}-x86_64", "headers": True}
    folders = dict.fromkeys(("home", "runtime_dir", "driver_dir", "nvml_dir", "nvcc"), "/cuda")
    toolkit = cuda and {**folders, "version": cuda, "lacks": lacks, "has_cudnn_8": False, "registered": True}
    for_mpi = {
        "architecture": "x86_64",
        "glibc": "2.36",
        "driver": None,
        "current": "compiled",
        "root": False,
        "prefix": "/p",
        "compiler": "gcc 12.2.0",
        "present": ["g++", "make", "perl", "patch"],
        **dict.fromkeys(("fortran", "gdrcopy", "ucx", "slurm_pmix")),
        "toolkit": toolkit,
        "others": [],
        "pythons": [],
        "wheels_for": [python],
    }
    mpi = mpi_plan.plan(of_mpi or {}, for_mpi, {}, False, FILES["toolchain"]["lock"], caller={"without_cuda": True})
    host = {
        "path": "/v",
        "data": None,
        "python": python,
        "entries": [],
        "own_mpi4py": False,
        "cudnn": None,
        "toolchain": tool_host(),
        "architecture": "x86_64",
        "toolkit": toolkit,
        "has_gpu": bool(capability),
        "capabilities": [capability] if capability else [],
    }
    return plan.plan(variables or {}, host | found, mpi, FILES)


def downloads(result):
    return " ".join(source.get("url", "") for each in result["recipes"] for source in each["sources"])


@pytest.mark.parametrize(
    ("host", "profile", "files"),
    [
        (("13.0", 12, "9.0"), "cuda13", ["cupy_cuda13x-13.6.0-cp312", "nvidia_nccl_cu13", "numpy-1.26.4-cp312"]),
        (("12.4", 13, "9.0"), "cuda12", ["cupy_cuda12x-13.6.0-cp313", "numpy-2.2.6-cp313"]),
        (("12.9", 10, "12.0"), "cuda12", ["cupy_cuda12x-13.6.0-cp310"]),
        (("11.8", 11, "8.9"), "cuda11", ["cupy_cuda11x-13.6.0-cp311", "nvidia_nccl_cu11"]),
        (("10.2", 8, "7.0"), "legacy", ["cupy_cuda102-7.8.0-cp38", "numpy-1.23.5-cp38"]),
        (("12.4", 11, None), "cuda12", ["cupy_cuda12x"]),
        ((None, 11, None), "cpu", ["numpy-1.26.4-cp311"]),
    ],
)
def test_the_profile_fits_cuda_python_and_gpu(host, profile, files):
    result = planned(*host)
    assert result["title"].endswith(f"profile {profile}")
    assert all(name in downloads(result) for name in files)
    assert ("cupy" in downloads(result)) == (profile != "cpu")


@pytest.mark.parametrize(
    ("host", "more", "message"),
    [
        (
            ("13.0", 12, "7.0"),
            {},
            "cannot compile for compute capability 7.0. The nearest that works is cuda12, with CUDA 12.9",
        ),
        (("11.0", 8, "9.0"), {}, "is cuda11, with CUDA 11.8 (openmpi_cuda_toolkit) and Python 3.9"),
        (("10.2", 11, "7.5"), {}, "legacy needs Python 3.8 and CUDA 9.2, 10.0"),
        (
            ("11.1", 8, "8.6"),
            {},
            "no profile has a CuPy for CUDA 11.1. The nearest that works is legacy, with CUDA 11.0",
        ),
        (("12.4", 8, "8.0"), {}, "is cuda12, with CUDA 12.4 (openmpi_cuda_toolkit) and Python 3.9"),
        (("12.4", 14, "8.0"), {}, "The nearest that works is 3.13"),
        ((None, 12, "9.0"), {}, "the host has no CUDA toolkit. The nearest that works is cuda13"),
        (("12.4",), {"variables": {"profile": "Legacy"}}, "chainermn_env_profile is 'legacy'"),
        (("12.4",), {"lacks": ["libnvrtc"]}, "lacks libnvrtc"),
        (("10.2", 8, "7.0"), {"architecture": "aarch64"}, "has no wheel for Python 3.8 on aarch64"),
        ((), {"variables": {"chainerx": "cuda"}}, "chainermn_env_cudnn"),
        ((), {"variables": {"chainerx": "gpu"}}, "chainermn_env_chainerx is 'gpu'"),
        ((), {"entries": ["__editable__.chainer-7.8.1.pth"]}, "an editable or egg install"),
        (
            (),
            {"variables": {"profile": "cpu"}, "entries": ["cupy-7.8.0.dist-info", "cupy_cuda110-7.8.0.dist-info"]},
            "overwrite each other",
        ),
    ],
)
def test_an_impossible_combination_is_refused_with_the_nearest(host, more, message):
    with pytest.raises(Refusal, match=re.escape(message)):
        planned(*host, **more)


def test_every_pin_is_locked():
    keys = {tuple(key.removesuffix(" x86_64").split()) for key in WHEELS if "aarch64" not in key}
    assert all((pin,) in keys or (pin, f"cp3{minor}") in keys for minor, pin in profiles.every_pin())
    assert {key[0] for key in keys} == {pin for _minor, pin in profiles.every_pin()}


def test_only_what_would_hide_the_locked_packages_is_set_aside():
    rivals = [
        "chainermn",
        "chainermn-1.3.1.dist-info",
        "cupy",
        "cupy-7.8.0-py3.8.egg-info",
        "cupy_cuda110-7.8.0.dist-info",
        "cupyx",
        "numpy.libs",
    ]
    own = ["chainercv", "chainercv-0.13.1.dist-info", "cupy_xarray-0.1.4.dist-info", "numpydoc", "six.py"]
    assert planned(entries=[*rivals, *own])["environment"]["conflicts"] == rivals


@pytest.mark.parametrize(
    ("change", "rebuilt"),
    [
        ({"of_mpi": {"options": "--enable-debug"}}, {"openmpi-cuda", "mpi4py-cpython-312", "chainermn"}),
        ({"cuda": "12.8"}, {"ucx-cuda", "openmpi-cuda", "mpi4py-cpython-312", "chainermn"}),
        ({"cuda": "13.0"}, {"ucx-cuda", "openmpi-cuda", "mpi4py-cpython-312", "cupy-cp312", "chainermn"}),
        ({"variables": {"chainerx": "CUDA"}, "cudnn": CUDNN}, {"chainerx-cp312", "chainermn"}),
        ({"path": "/other", "capability": "8.0"}, set()),
    ],
)
def test_a_change_rebuilds_what_was_compiled_against_it_and_no_more(change, rebuilt):
    def identities(result):
        for each in result["recipes"]:
            each["patches"] = [{"text": str(path)} for path in each.get("patches", [])]
            each["sources"] = [{"sha256": "a" * 64, **source} for source in each["sources"]]
        builds = build_plan.identify(recipe.normalise_all(result["recipes"]), MACHINE, "/p")
        return {(build.name, build.identity) for build in builds}

    before = {"cuda": "12.4", "variables": {"chainerx": True}}
    assert {
        name for name, _identity in identities(planned(**before | change)) - identities(planned(**before))
    } == rebuilt


def test_chainerx_gets_the_tools_that_the_host_lacks():
    old = tool_host(gcc="4.8.5", cmake="2.8.12")
    result = planned("11.8", 11, "8.6", variables={"chainerx": "cuda"}, cudnn=CUDNN, toolchain=old)
    built = next(each for each in result["recipes"] if each["name"] == "chainerx-cp311")
    assert built["env"]["CXX"] == "@gcc11@/bin/g++"
    assert built["configure"][0][0] == "@cmake3@/bin/cmake"
    assert planned(variables={"chainerx": True})["toolchain"]["recipes"] == []


def test_a_host_without_cuda_gets_an_mpi_without_it():
    mpi = planned(None, capability=None)["recipes"][0]
    assert mpi["name"] == "openmpi-cuda"
    assert {"--without-cuda", "--without-ucx"} <= set(mpi["options"])


def output(**changes):
    report = {"size": 2, "device": "@cupy:0", "no_gpu": None, "checked": ["MPI"], "first_loss": 2.3, "last_loss": 0.1}
    report |= {"weights": "abc", "library": "/p/libmpi.so", "modules": ["/p/site/chainer/__init__.py"]}
    return "\n".join(f"result {json.dumps(each)}" for each in (report | {"rank": 0}, report | {"rank": 1} | changes))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"rank": 0, "size": 1}, "failed"),
        ({"weights": "abd"}, "different weights"),
        ({"last_loss": float("nan")}, "its loss went from 2.3 to nan"),
        ({"library": "/usr/lib/libmpi.so"}, "loaded /usr/lib/libmpi.so"),
        ({"modules": ["/usr/lib/numpy/__init__.py"]}, "loaded /usr/lib/numpy"),
    ],
)
def test_the_proof_is_not_fooled(changes, message):
    results = verdict.judge("two ranks", True, output(), "/p/libmpi.so", ["/p/site/"])
    assert {each["status"] for each in results} == {"passed"}
    with pytest.raises(Refusal, match=message):
        verdict.judge("two ranks", True, output(**changes), "/p/libmpi.so", ["/p/site/"])


@pytest.mark.parametrize(
    ("version", "on_host", "is_used"),
    [
        ("10.2", False, True),
        ("11.0", False, False),
        ("12.4", False, False),
        ("12.4", True, True),
        ("13.0", True, False),
    ],
)
def test_chainer_looks_for_cudnn_only_where_cupy_can_load_one(version, on_host, is_used):
    assert profiles.settings({"version": version, "has_cudnn_8": on_host}) == (
        {} if is_used else {"CHAINER_CUDNN": "0"}
    )
