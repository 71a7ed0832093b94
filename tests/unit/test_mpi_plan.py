import pytest

from plugins.module_utils.build import plan as build_plan
from plugins.module_utils.build import recipe
from plugins.module_utils.errors import Refusal
from plugins.module_utils.hardware import toolkit
from plugins.module_utils.mpi import plan, summary, verdict
from plugins.plugin_utils import shipped, site

CUDA = {"home": "/cuda", "version": "13.0", "runtime_dir": "/cuda/lib", "driver_dir": "/stubs", "nvml_dir": "/stubs"}
PYTHON = {"python": "/v/bin/python", "base": "/usr/bin/python3", "abi": "cpython-312-x86_64-linux-gnu", "headers": True}
OTHER = {"path": "/opt/mpi", "libdir": "/opt/mpi/lib", "version": "5.0.8", "cuda": True, "ucx": True}
HOST = {
    "root": False,
    "prefix": "/p",
    "architecture": "x86_64",
    "glibc": "2.36",
    "driver": "580.105.08",
    "current": "compiled",
    "compiler": "gcc 13.3.0",
    "fortran": None,
    "present": ["g++", "make", "perl", "patch"],
    "gdrcopy": None,
    "toolkit": CUDA,
    "ucx": None,
    "others": [],
    "pythons": [PYTHON],
    "wheels_for": [],
    "slurm_pmix": True,
}
LOCK = shipped.toolchain_files()["lock"]
NEW = {"current": None}
PROVIDERS = {"make": ["make"], "ccache": ["ccache"], "Python.h": ["python3-dev"]}
MACHINE = {"system": "debian 12", "architecture": "x86_64", "cpu": [], "compilers": {"gcc": "gcc 13.3.0"}}


def planned(host=None, **variables):
    return plan.plan(variables, HOST | (host or {}), PROVIDERS, False, LOCK)


def recipes(host=None, **variables):
    return {each["name"]: each for each in planned(host, **variables)["recipes"]}


def tarball(name):
    return {"url": f"/srv/{name}.tar.gz", "sha256": "ab" * 32}


def versions_of(host=None, **variables):
    return {name: each["version"] for name, each in recipes(host, **variables).items()}


def test_a_new_prefix_gets_the_prebuilt_mpi_without_a_toolkit_or_build_tools():
    bare = NEW | {"toolkit": None, "present": []}
    assert versions_of(bare) == {"openmpi-cuda": "5.0.11", "mpi4py-cpython-312": "4.1.2"}
    made = recipes(bare, mca={"coll_ucc_priority": 90})["openmpi-cuda"]
    assert all(each["url"].startswith("https://conda.anaconda.org/conda-forge/") for each in made["sources"])
    assert "coll_ucc_enable = 1\n" in made["files"]["etc/openmpi-mca-params.conf"]
    assert "coll_ucc_priority = 90\n" in made["files"]["etc/openmpi-mca-params.conf"]
    assert (made["exports"]["SLURM_MPI_TYPE"], planned(bare)["notes"]) == ("pmix", [])


def test_an_existing_build_stays_and_the_faster_one_is_offered():
    assert versions_of() == {"ucx-cuda": "1.19.1", "openmpi-cuda": "5.0.11", "mpi4py-cpython-312": "4.1.2"}
    assert "ucc" not in str(recipes()).lower()
    assert "set openmpi_cuda_method=prebuilt" in planned()["notes"][-1]
    assert "ucx-cuda" not in recipes(method="Prebuilt")
    assert versions_of({"current": "with_ucc"})["ucx-cuda"] == "1.22.0"


@pytest.mark.parametrize(
    "variables",
    [{"method": "source"}, {"version": "5.0.8"}, {"options": ["--x"]}, {"env": {"CC": "gcc"}}, {"toolkit": "/cuda"}],
)
def test_a_compiled_open_mpi_gets_the_locked_ucx_and_ucc(variables):
    made = recipes(NEW, **variables)
    assert made["ucx-cuda"]["version"] == "1.22.0"
    assert "--with-ucc=@ucx-cuda@" in made["openmpi-cuda"]["options"]


@pytest.mark.parametrize(
    ("host", "variables", "cause"),
    [
        ({"architecture": "aarch64"}, {}, "this host is aarch64"),
        ({"driver": "470.256.02"}, {}, "driver 525 or newer"),
        ({}, {"ucx_version": "1.20.1"}, "a version, a source, patches or options are set for UCX"),
        ({}, {"version": "4.1"}, "openmpi_cuda_version is not 5"),
    ],
)
def test_where_the_lock_does_not_suit_everything_is_compiled_and_the_summary_says_why(host, variables, cause):
    made = planned(NEW | host, **variables)
    assert (made["has_ucc"], cause in made["notes"][-1]) == (False, True)
    with pytest.raises(Refusal, match=f"openmpi_cuda_method is 'prebuilt': .*{cause}"):
        planned(NEW | host, method="prebuilt", **variables)


def test_a_caller_that_needs_no_cuda_gets_the_prebuilt_mpi_unless_the_hosts_own_will_do():
    def for_caller(others):
        host = HOST | NEW | {"toolkit": None, "others": others}
        return plan.plan({}, host, PROVIDERS, False, LOCK, caller={"without_cuda": True})

    assert for_caller([])["has_ucc"]
    assert for_caller([OTHER | {"cuda": False}])["other"]["path"] == "/opt/mpi"


@pytest.mark.parametrize("variables", [{}, {"method": "source"}, {"ucx_version": "1.20.1"}])
def test_an_offline_folder_gets_every_download_of_the_route(variables):
    (listed,) = plan.plan(variables, HOST | NEW, PROVIDERS, False, LOCK, gathering=True)["recipes"]
    used = {source["url"] for each in planned(NEW, **variables)["recipes"] for source in each["sources"]}
    assert {source["url"] for source in listed["sources"]} == used


@pytest.mark.parametrize(("ratio", "status"), [("2.1", "passed"), ("250.0", "not_provable")])
def test_a_sum_that_is_much_slower_than_a_transfer_is_reported(ratio, status):
    assert [each["status"] for each in verdict.speed(f"sum over transfer {ratio}\n")] == [status]


@pytest.mark.parametrize(("asked", "version"), [(4.1, "4.1.8"), (5, "5.0.11"), (5.0, "5.0.11"), ("V5.0.8\r", "5.0.8")])
def test_versions_as_people_write_them(asked, version):
    made = recipes(version=asked)["openmpi-cuda"]
    assert made["sources"][0]["url"].endswith(f"/v{version[:3]}/openmpi-{version}.tar.bz2")
    assert ("--with-cuda-libdir=/stubs" in made["options"]) == version.startswith("5")


def test_ucx_takes_what_the_host_has():
    rich = {"present": [*HOST["present"], "infiniband/verbs.h"], "gdrcopy": "/usr"}
    assert {"--with-verbs=/usr", "--with-gdrcopy=/usr"} <= set(recipes(rich)["ucx-cuda"]["options"])
    assert {"--without-verbs", "--without-gdrcopy"} <= set(recipes()["ucx-cuda"]["options"])
    assert ["no InfiniBand" in str(planned(host)["notes"]) for host in (rich, {})] == [False, True]


@pytest.mark.parametrize(
    ("host", "variables", "rebuilt"),
    [
        ({}, {"options": "--enable-debug"}, {"openmpi-cuda", "mpi4py-cpython-312"}),
        ({}, {"ucx_options": ["--enable-stats"]}, {"ucx-cuda", "openmpi-cuda", "mpi4py-cpython-312"}),
        ({"toolkit": CUDA | {"version": "13.1"}}, {}, {"ucx-cuda", "openmpi-cuda", "mpi4py-cpython-312"}),
        ({}, {"mpi4py_source": tarball("mpi4py-4.1.0")}, {"mpi4py-cpython-312"}),
        ({"slurm_pmix": None, "pythons": [PYTHON, PYTHON | {"python": "/w/bin/python"}]}, {"mca": {"a": 1}}, set()),
    ],
)
def test_what_a_change_rebuilds(host, variables, rebuilt):
    def identities(made):
        builds = build_plan.identify(recipe.normalise_all(made["recipes"]), MACHINE, "/p")
        return {(build.name, build.identity) for build in builds}

    assert {name for name, _identity in identities(planned(host, **variables)) - identities(planned())} == rebuilt


def test_parameters_are_added_and_dropped():
    given = {"Mpi_Leave_Pinned": False, "mca_base_component_show_load_errors": None}
    text = recipes(mca=given)["openmpi-cuda"]["files"]["etc/openmpi-mca-params.conf"]
    assert "\nmpi_leave_pinned = 0\n" in text
    assert "show_load_errors" not in text


def test_an_mpi_that_meets_the_request_is_used_and_needs_no_toolkit():
    made = planned({"others": [OTHER | {"cuda": False, "path": "/usr"}, OTHER], "toolkit": None})
    assert [each["env"]["MPI4PY_BUILD_MPICC"] for each in made["recipes"]] == ["/opt/mpi/bin/mpicc"]
    assert "so none is built" in summary.lines(made, {}, {})[0]


@pytest.mark.parametrize(
    ("other", "variables"),
    [({"cuda": False}, {}), ({"version": "4.1.6"}, {}), ({"ucx": False}, {}), ({}, {"options": ["--x"]})],
)
def test_one_that_falls_short_is_not(other, variables):
    assert "openmpi-cuda" in recipes({"others": [OTHER | other]}, **variables)


@pytest.mark.parametrize(
    ("host", "variables", "phrase"),
    [
        ({"toolkit": None}, {}, "openmpi_cuda_toolkit is None: no CUDA toolkit"),
        ({"toolkit": None}, {"toolkit": "/typo"}, "openmpi_cuda_toolkit is '/typo'"),
        ({"toolkit": CUDA | {"driver_dir": None}}, {}, "lacks the stub libcuda.so"),
        ({"toolkit": CUDA | {"nvml_dir": None}}, {}, "cuda-nvml-dev"),
        ({}, {"ucx_version": "1.18.1"}, "does not build with CUDA 13.0"),
        ({"toolkit": CUDA | {"version": "12.4"}}, {"ucx_source": tarball("ucx-1.14.0")}, "with CUDA 12.4"),
        ({"toolkit": CUDA | {"version": "11.8"}}, {"ucx_source": tarball("ucx-1.13.1")}, "with gcc 13.3.0"),
        ({}, {"source": tarball("openmpi-5.0.6")}, "does not build with CUDA"),
        ({"compiler": "gcc 14.2.0"}, {"version": "5.0.7"}, "does not build with gcc 14.2.0"),
        ({}, {"version": "3.0.0", "source": {"git": "/x"}}, "builds Open MPI 4.1 and 5"),
        ({}, {"version": "5.0.99"}, "not known to this collection"),
        ({}, {"version": "latest"}, "openmpi_cuda_version is 'latest'"),
        ({}, {"source": {"git": "/x"}}, "give the full version"),
        ({}, {"source": {"url": "/a.tgz"}}, "openmpi_cuda_source.sha256"),
        ({}, {"ucx": "maybe"}, "openmpi_cuda_ucx is 'maybe'"),
        ({"ucx": {"cuda": False}}, {"ucx": "/usr"}, "no CUDA support"),
        ({"others": [OTHER | {"cuda": False}]}, {"existing": "/opt/mpi"}, "built without CUDA"),
        ({}, {"mca": {"a": "1\nb = 2"}}, "openmpi_cuda_mca.a"),
        ({"pythons": [PYTHON | {"headers": False}]}, {}, "Have root install python3-dev"),
    ],
)
def test_refusals(host, variables, phrase):
    with pytest.raises(Refusal, match=phrase):
        planned(host, **variables)


def test_only_root_installs_packages_and_only_those_that_are_missing():
    assert planned({"root": True, "present": ["g++", "perl"]})["packages"] == ["make", "ccache"]
    assert planned({"root": True}, install_packages="no")["packages"] == planned()["packages"] == []


@pytest.mark.parametrize(("home", "lib"), [("", "lib64"), ("/targets/x86_64-linux", "lib")])
def test_toolkit_layouts(tmp_path, home, lib):
    root = tmp_path / f"cuda-12.4{home}"
    for name in ("include/cuda.h", "include/nvml.h", f"{lib}/libcudart.so", f"{lib}/stubs/libcuda.so"):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("#define CUDA_VERSION 12040\n")
    (tmp_path / "cuda").symlink_to("cuda-12.4")
    found = toolkit.find(str(tmp_path / "cuda"), "")
    assert (found["home"], found["version"], found["driver_dir"]) == (str(root), "12.4", f"{root}/{lib}/stubs")
    assert toolkit.find(str(tmp_path), "") is None


def reports(size=2, host="ok", gpus=("ok", "ok"), library="/ours"):
    lines = (
        f"proof rank={at % size} size={size} host={host} gpu={gpu} library={library}" for at, gpu in enumerate(gpus)
    )
    return "\n".join(lines)


def test_a_proof_says_why_it_used_no_gpu():
    assert verdict.judge("x", True, reports(), "/ours") is None
    assert verdict.judge("x", True, reports(gpus=["nodriver"] * 2), "/ours")[1] is False
    assert verdict.judge("x", True, reports(gpus=["peer", "cuda46"]), "/ours") == ("the GPU is taken", True)


@pytest.mark.parametrize(
    ("ok", "output", "phrase"),
    [
        (True, reports(size=1), "rank 0 of 1"),
        (True, reports(library="/usr/lib/libmpi.so"), "loaded /usr/lib/libmpi.so, not /ours"),
        (True, reports(host="wrong"), "host memory arrived damaged"),
        (True, reports(gpus=["ok", "wrong"]), "GPU memory arrived damaged"),
        (True, reports(gpus=["cuda803"] * 2), "error 803"),
        (True, "", "failed"),
        (False, reports(), "failed"),
    ],
)
def test_a_proof_is_never_falsely_green(ok, output, phrase):
    with pytest.raises(Refusal, match=phrase):
        verdict.judge("x", ok, output, "/ours")


@pytest.mark.parametrize("asked", [["MPI"], "mpi", "['mpi']"])
def test_features(asked):
    assert site.feature_roles(asked) == ["openmpi_cuda"]
