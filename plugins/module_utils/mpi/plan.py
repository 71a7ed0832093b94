"""Decide which MPI to use, what to install first, and what to build."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from .. import values, versions
from ..build.model import GivenSource, Recipe
from ..errors import Refusal
from ..hardware.model import Toolkit
from ..toolchain.model import CondaLock
from . import prebuilt, recipes, releases, request
from .model import BoundPython, Caller, InstalledMpi, InstalledUcx, MpiFacts, MpiPlan
from .request import Request

# These are installed if the role may install packages, but the build goes on without them.
OPTIONAL = ("ccache", "zlib.h", "infiniband/verbs.h", "rdma/rdma_cma.h", "numa.h")


def shortfall(other: InstalledMpi, asked: Request) -> str | None:
    if asked.method != "auto":
        return f"openmpi_cuda_method is {asked.method}"
    if asked.cuda and not other["cuda"]:
        return "it was built without CUDA"
    if not versions.is_in(other["version"], asked.openmpi.asked):
        return f"it is Open MPI {other['version']}, and openmpi_cuda_version is {asked.openmpi.asked}"
    if asked.use_ucx and not other["ucx"]:
        return "it has no UCX, and openmpi_cuda_ucx asks for one"
    if asked.openmpi.customised or asked.ucx.customised or asked.mca or asked.env or asked.toolkit:
        return "other variables of the role, such as options or patches, need a new build"
    return "openmpi_cuda_ucx names another UCX" if isinstance(asked.use_ucx, str) else None


def adopted(asked: Request, others: Sequence[InstalledMpi]) -> InstalledMpi | None:
    fitting = next((other for other in others if not shortfall(other, asked)), None)
    if isinstance(asked.existing, str) and not fitting:
        reason = shortfall(others[0], asked) if others else "it holds no Open MPI with a working ompi_info and mpicc"
        raise values.refuse("openmpi_cuda_existing", asked.existing, f"{reason}. Set it to false to build one.")
    return fitting


def choose_route(asked: Request, host: MpiFacts, lock: CondaLock) -> str:
    """Return prebuilt; with_ucc, which compiles Open MPI with the locked UCX and UCC; or compiled, which has no UCC.

    Unless the method is given, a prefix keeps the build that programs have been linked to.
    """
    cause = prebuilt.obstacle(asked, host, lock)
    if asked.method == "prebuilt" and cause:
        raise values.refuse("openmpi_cuda_method", asked.method, f"{cause}. Set it to auto or source.")
    kept = host["current"] if asked.method == "auto" else None
    if not cause and asked.method != "source" and kept in (None, "prebuilt"):
        return "prebuilt"
    return "compiled" if kept == "compiled" or prebuilt.ucx_obstacle(asked, host, lock) else "with_ucc"


def compiles_ucx(asked: Request, route: str | None) -> bool:
    return route == "compiled" and asked.use_ucx is True


def checked_toolkit(asked: Request, host: MpiFacts, route: str | None) -> Toolkit:
    cuda = host["toolkit"]
    if not cuda:
        place = "it has no include/cuda.h" if asked.toolkit else "no CUDA toolkit is in the usual places"
        raise values.refuse(
            "openmpi_cuda_toolkit",
            asked.toolkit,
            f"{place}. Install one, name its folder, or set it to none to build without CUDA.",
        )
    parts = [(cuda["driver_dir"], "the stub libcuda.so", "cuda-driver-dev")]
    if compiles_ucx(asked, route):
        parts.append((cuda["runtime_dir"], "libcudart.so", "cuda-cudart-dev"))
        parts.append((cuda["nvml_dir"], "nvml.h and its stub", "cuda-nvml-dev"))
    lacking = [part for folder, *part in parts if not folder]
    if lacking:
        files, packages = (", ".join(column) for column in zip(*lacking))
        fix = f"CUDA {cuda['version']} there lacks {files}. Install NVIDIA's {packages}, or name a complete toolkit."
        raise values.refuse("openmpi_cuda_toolkit", asked.toolkit or cuda["home"], fix)
    values.path("openmpi_cuda_toolkit", cuda["home"])
    return cuda


def check_named_ucx(asked: Request, found: InstalledUcx | None) -> None:
    if isinstance(asked.use_ucx, str) and not (found and found["cuda"]):
        fault = "that UCX has no CUDA support" if found else "it holds no UCX with ucx_info and headers"
        raise values.refuse("openmpi_cuda_ucx", asked.use_ucx, f"{fault}. Set it to true to build one.")


def prerequisites(asked: Request, host: MpiFacts, route: str | None, also: Sequence[str]) -> list[str]:
    """What the host lacks, by the name of a program or a header."""
    wanted, builds_ucx = list(also), compiles_ucx(asked, route)
    if route in ("compiled", "with_ucc"):
        parts = [asked.openmpi, *([asked.ucx] if builds_ucx else [])]
        wanted += ["g++", "make", "perl", *(OPTIONAL if builds_ucx else OPTIONAL[:2])]
        wanted += ["patch"] if any(part.patches for part in parts) else []
        wanted += ["git", "autoreconf", "libtoolize", "flex"] if any("git" in part.source for part in parts) else []
    lacking = [
        *([] if host["compiler"] else ["gcc"]),
        *(name for name in dict.fromkeys(wanted) if name not in host["present"]),
    ]
    return lacking + ([] if all(each["headers"] for each in (*host["pythons"], *host["wheels_for"])) else ["Python.h"])


def packages_for(lacking: Sequence[str], providers: Mapping[str, Sequence[str]], may_install: bool) -> list[str]:
    blocking = [name for name in lacking if name not in OPTIONAL and not (may_install and name in providers)]
    if blocking:
        packages = " ".join(package for name in blocking for package in providers.get(name, []))
        raise Refusal(f"The host lacks {', '.join(blocking)}. Have root install {packages or 'that'}, and run again.")
    return [package for name in lacking for package in providers.get(name, [])] if may_install else []


def notes(asked: Request, host: MpiFacts, route: str | None, lock: CondaLock) -> list[str]:
    found = []
    if compiles_ucx(asked, route) and "infiniband/verbs.h" not in host["present"]:
        found.append("UCX has no InfiniBand, because the host lacks the verbs headers. Install them, and run again")
    if route and asked.cuda and asked.openmpi.asked == "5.0.10":
        found.append("Open MPI 5.0.10 crashes in an in-place MPI_Reduce_scatter_block on GPU buffers. Use 5.0.11")
    if route == "compiled" and asked.cuda:
        cause = prebuilt.ucx_obstacle(asked, host, lock)
        method = "source" if prebuilt.obstacle(asked, host, lock) else "prebuilt"
        offer = f". For a much faster one, set openmpi_cuda_method={method}, and compile your programs again"
        found.append(f"This MPI has no UCC, so it sums GPU buffers in main memory{f': {cause}' if cause else offer}")
    return found


def downloads(asked: Request, route: str | None, lock: CondaLock) -> list[GivenSource]:
    """The files to download. They depend on no compiler or toolkit, so they can be listed before the host has those."""
    own = prebuilt.sources("openmpi", lock) if route == "prebuilt" else []
    if route in ("compiled", "with_ucc"):
        own.append(asked.openmpi.release(releases.OPENMPI, releases.openmpi_download)[1])
    if route == "with_ucc":
        own += prebuilt.sources("ucx", lock)
    elif compiles_ucx(asked, route):
        own.append(asked.ucx.release(releases.UCX, releases.ucx_download)[1])
    return [*own, asked.mpi4py_source or releases.MPI4PY, *releases.PYTHON_TOOLS.values()]


def builds_for(
    asked: Request, host: MpiFacts, route: str | None, lock: CondaLock
) -> tuple[list[Recipe], Toolkit | None]:
    """Return the recipes of UCX and Open MPI, and the toolkit that they are compiled with."""
    if route in (None, "prebuilt"):
        return [prebuilt.openmpi(asked, host, lock)] if route else [], None
    cuda = checked_toolkit(asked, host, route) if asked.cuda else None
    check_named_ucx(asked, host["ucx"])
    below = [recipes.ucx(asked, host, cuda)] if cuda and compiles_ucx(asked, route) else []
    below += [prebuilt.ucx(lock)] if route == "with_ucc" else []
    return [*below, recipes.openmpi(asked, host, route == "with_ucc")], cuda


def plan(
    variables: values.Variables,
    host: MpiFacts,
    providers: Mapping[str, Sequence[str]],
    installed: bool,
    lock: CondaLock,
    toolkit_coming: bool = False,
    caller: Caller | None = None,
    gathering: bool = False,
) -> MpiPlan:
    """Plan MPI for one host.

    `providers` gives the system packages for each prerequisite, and `installed` says that the role has already
    installed them. `toolkit_coming` says that this run will install a CUDA toolkit first. `gathering` asks only for the
    downloads, for offline.yml.

    A role that builds on MPI says in `caller` which `programs` it needs too, and whether it can do `without_cuda`.
    """
    asked = request.normalise(variables)
    if toolkit_coming:
        return {"recipes": []}
    caller = caller or {}
    has_cuda = host["toolkit"] or asked.toolkit or any(each["cuda"] for each in host["others"])
    least = asked.without_cuda() if caller.get("without_cuda") and not has_cuda else asked
    other = adopted(least, host["others"])
    # The prebuilt MPI has CUDA support without a toolkit.
    asked = asked if not other and choose_route(asked, host, lock) == "prebuilt" else least
    route = None if other else choose_route(asked, host, lock)
    common: MpiPlan = {"other": other, "prefix": host["prefix"], "slurm_pmix": host["slurm_pmix"]}
    if gathering:
        return {**common, "recipes": [{"sources": downloads(asked, route, lock)}]}
    builds, cuda = builds_for(asked, host, route, lock)
    pythons: list[BoundPython] = [{**python, "package": recipes.mpi4py_name(python)} for python in host["pythons"]]
    # Environments of one Python version share a wheel.
    all_pythons = sorted([*pythons, *host["wheels_for"]], key=lambda python: str(python["base"]))
    one_of_each = {recipes.mpi4py_name(python): python for python in all_pythons}
    may_install = host["root"] and asked.install_packages and not installed
    return {
        "packages": packages_for(prerequisites(asked, host, route, caller.get("programs", [])), providers, may_install),
        "recipes": [*builds, *(recipes.mpi4py(asked, python, other) for python in one_of_each.values())],
        **common,
        "pythons": pythons,
        "cuda": cuda["version"] if cuda else None,
        "cuda_aware": asked.cuda,
        "has_ucc": route in ("prebuilt", "with_ucc"),
        "force_proof": asked.force_proof,
        "notes": notes(asked, host, route, lock),
    }
