"""The types of the role tf_source_build: what it finds on a host, and what it plans."""

from __future__ import annotations

from typing import TypedDict

from ..build.model import Recipe
from ..toolchain.model import Tool, ToolchainFacts, ToolchainPlan


class Folders(TypedDict):
    path: str
    wheelhouse: str | None
    output_dir: str
    disk_cache: str | None
    repository_cache: str
    from_controller: str
    gathered_wheels: str
    distdirs: list[str]


class TensorFlowFacts(TypedDict):
    toolchain: ToolchainFacts
    folders: Folders
    environment: str  # the Python version of a virtual environment that is there already
    built_version: str | None  # the TensorFlow version of the current build
    output_fault: str | None
    output_room_mib: int
    memory_mib: int
    avx: bool
    has_xxd: bool
    has_gpu: bool
    capabilities: list[str]
    slurm_fault: str | None
    env: dict[str, str]


class Devices(TypedDict):
    on_gpu: bool  # the build is for GPUs
    has_gpu: bool


class InstallPlan(Devices):
    package: str
    prefix: str
    python: Tool
    how: str  # venv, user or target
    path: str
    wheelhouse: str | None
    extra: str
    force_proof: bool


class Downloads(TypedDict):
    """What offline.yml needs to know to gather the wheel's dependencies."""

    architecture: str
    glibc: str
    requirement: str
    python: str
    constraints: str
    has_wheelhouse: bool


class TensorFlowPlan(TypedDict):
    name: str
    title: str
    toolchain: ToolchainPlan
    recipes: list[Recipe]
    obstacles: list[str]
    output_dir: str
    offline: Downloads
    install: InstallPlan
