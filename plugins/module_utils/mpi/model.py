"""The types of the role openmpi_cuda: what it finds on a host, and what it plans."""

from __future__ import annotations

from typing import TypedDict

from ..build.model import Recipe
from ..hardware.model import Toolkit


class Python(TypedDict):
    python: str
    version: list[int]
    base: str  # the interpreter that a virtual environment was made from
    abi: str
    headers: bool
    prefix: str
    virtual: bool
    site: str
    user_site: str
    mpi4py_site: str | None
    target: str  # where mpi4py goes


class BoundPython(Python):
    package: str  # the build of mpi4py that it gets


class InstalledMpi(TypedDict):
    path: str
    version: str
    libdir: str
    cuda: bool
    ucx: bool
    size: int


class InstalledUcx(TypedDict):
    path: str
    version: str
    cuda: bool


class SlurmPlace(TypedDict, total=False):
    prefix: str | None
    config_dir: str | None


class MpiFacts(TypedDict):
    root: bool
    prefix: str
    architecture: str
    glibc: str | None
    driver: str | None  # the version of NVIDIA's driver
    current: str | None  # how the prefix got its MPI: one of the routes of `plan.route`
    compiler: str | None
    fortran: str | None
    present: list[str]  # programs and headers
    gdrcopy: str | None
    toolkit: Toolkit | None
    ucx: InstalledUcx | None
    others: list[InstalledMpi]
    pythons: list[Python]
    wheels_for: list[Python]
    slurm_pmix: bool | None  # None if the host has no Slurm


class Caller(TypedDict, total=False):
    """What a role that builds on MPI asks for."""

    programs: list[str]
    without_cuda: bool


class MpiPlan(TypedDict, total=False):
    """Until a CUDA toolkit that this run will install is present, the plan has only an empty list of recipes."""

    recipes: list[Recipe]
    other: InstalledMpi | None  # an existing MPI that is used instead of a build
    prefix: str
    slurm_pmix: bool | None
    packages: list[str]
    pythons: list[BoundPython]
    cuda: str | None
    cuda_aware: bool
    has_ucc: bool
    force_proof: bool
    notes: list[str]
