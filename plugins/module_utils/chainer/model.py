"""The types of the role chainermn_env: what it finds on a host, and what it plans."""

from __future__ import annotations

from typing import TypedDict

from ..build.model import Recipe
from ..hardware.model import Cudnn, ToolkitParts
from ..mpi.model import MpiPlan, Python
from ..toolchain.model import ToolchainFacts, ToolchainPlan


class Cuda(ToolkitParts):
    registered: bool  # the dynamic linker finds its libraries
    has_cudnn_8: bool  # the dynamic linker finds cuDNN 8


class ChainerFacts(TypedDict):
    path: str
    data: str | None
    python: Python
    entries: list[str]  # what the environment's site-packages holds
    own_mpi4py: bool
    architecture: str
    toolkit: Cuda | None
    cudnn: Cudnn | None
    toolchain: ToolchainFacts | None
    has_gpu: bool
    capabilities: list[str]


class Training(TypedDict):
    """What is needed to run the training example in an environment."""

    path: str
    layers: list[str]  # in the order of Python's path
    on_gpu: bool
    cuda: str | None
    chainerx: str | None
    data: str | None
    mpi: MpiPlan


class Environment(Training):
    python: str
    conflicts: list[str]
    wheel: str
    force_proof: bool


class ChainerPlan(TypedDict, total=False):
    """Until a CUDA toolkit that this run will install is present, the plan has only empty `recipes` and `changes`."""

    recipes: list[Recipe]
    changes: list[str]
    toolchain: ToolchainPlan | None
    environment: Environment
    title: str
    notes: list[str]
