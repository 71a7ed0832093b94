"""The types that describe tools: those of the host, those that can be installed, and those that were chosen."""

from __future__ import annotations

from typing import Mapping, TypedDict

from ..build.model import GivenSource, Recipe
from ..build.wheels import RoleFiles


class Tool(TypedDict, total=False):
    """A tool that the host has or will get. In the paths of a tool that we install, @PACKAGE@ stands for its folder."""

    name: str
    version: str
    home: str
    program: str
    cxx: str  # the C++ compiler beside a C compiler
    runtime: str  # the folder that has a compiler's own C++ library
    lld: bool  # whether a clang of the host's can link with lld
    origin: str  # host, binary or source
    package: str | None  # None for a tool that the host already has
    # For CUDA and cuDNN.
    nvcc: str
    runtime_dir: str
    include_dir: str
    library: str


Tools = Mapping[str, Tool]


class Offer(Tool, total=False):
    """A version of a tool that could be chosen."""

    glibc: str  # the oldest glibc that the binary runs on
    cuda: str  # for cuDNN, the major version of the toolkit that it is for
    file: GivenSource  # upstream's binary download
    files: str  # the file names of conda-forge's packages, separated by spaces
    source: GivenSource


class LockedBinary(Offer, total=False):
    tool: str


class CondaLock(TypedDict):
    glibc: str
    binaries: list[LockedBinary]
    sha256: dict[str, str]


class ToolchainFiles(TypedDict):
    folder: str
    lock: CondaLock


class BuildFiles(TypedDict):
    """The controller's files for a role that builds with the toolchain: the role's own, and the toolchain's."""

    own: RoleFiles
    toolchain: ToolchainFiles


class ToolchainFacts(TypedDict):
    prefix: str
    architecture: str
    glibc: str
    tools: dict[str, list[Tool]]
    programs: dict[str, str | None]
    lacking_libraries: list[str]
    certificates: str


class ToolchainPlan(TypedDict):
    name: str
    prefix: str
    force_proof: bool
    tools: dict[str, Tool]
    recipes: list[Recipe]
