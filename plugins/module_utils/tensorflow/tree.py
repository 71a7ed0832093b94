"""Read the required versions and the build targets from a source tree. They override the table in releases.py."""

from __future__ import annotations

import re
from typing import NamedTuple

from .. import values, versions
from ..build.model import Recipe
from ..toolchain.model import Tools
from ..toolchain.plan import packages
from . import releases
from .request import ROLE, Request

PIP_PACKAGE = "tensorflow/tools/pip_package"
FACTS = "facts"
# Extracts the relevant lines of the tree, each with its file's name in front.
GATHER = f"""
{{
  echo unpacked
  grep -H . .bazelversion
  grep -HE '^(build|common)(:[a-z_]+ | .*HERMETIC_)' .bazelrc
  grep -HoE HERMETIC_CUDA_VERSION configure.py
  grep -HE '^(TF_)?VERSION = "' tensorflow/tensorflow.bzl tensorflow/tf_version.bzl
  grep -HE '^ *name = "' {PIP_PACKAGE}/BUILD
  grep -HoE "Python :: 3[.][0-9]+" {PIP_PACKAGE}/setup.py*
  ls requirements_lock_*.txt
}} >@prefix@/{FACTS} 2>/dev/null || true
"""


class Tree(NamedTuple):
    version: str
    row: releases.Row
    target: str
    hermetic_cuda: bool
    configs: frozenset[str]


def sources(asked: Request, version: str, folder: str) -> Recipe:
    """The keys of a recipe that give the patched tree."""
    fixes = [f"{folder}/patches/{name}" for name in releases.FIXES.get(versions.series(version), ())]
    return {"sources": [asked.source or releases.download(asked.version)], "patches": [*fixes, *asked.patches]}


def recipe(asked: Request, folder: str, tools: Tools) -> Recipe:
    """The package NAME-source, which holds the extracted lines. It reveals a bad patch before any tool is compiled."""
    return {
        "name": f"{asked.name}-source",
        "version": asked.version,
        "system": "custom",
        **sources(asked, asked.version, folder),
        "depends": packages(tools),
        "install": [GATHER],
        "creates": [FACTS],
        "env": {"CC": ""},
        "modulefile": False,
        "portable": True,
        "disk_mib": 700,
    }


def expected(version: str) -> Tree:
    """What the table predicts for a release, for use until its source has been unpacked."""
    hermetic = versions.within(version, ">=2.18")
    target = "wheel" if versions.within(version, ">=2.17") else "build_pip_package"
    return Tree(version, releases.row_of(version), target, hermetic, frozenset(["cuda_wheel", "cuda_nvcc"] * hermetic))


def read(asked: Request, facts: str) -> Tree:
    def first(pattern: str, otherwise: str) -> str:
        found = re.search(pattern, facts, re.MULTILINE)
        return found[1] if found else otherwise

    version = first(r'VERSION = "(\d+\.\d+\.\d+)', asked.version)
    row = releases.row_of(version)
    targets = [name for name in ("wheel", "build_pip_package") if f'name = "{name}"' in facts]
    if not targets or versions.within(version, "<2.4"):
        origin = {key: value for key, value in asked.source.items() if key in ("ref", "folder", "sha256")}
        raise values.refuse(
            f"{ROLE}_source", origin, "that is not a source tree of TensorFlow 2.4 or newer. Correct it."
        )
    listed = re.findall(r"lock_3_(\d+)\.txt", facts) or re.findall(r"Python :: 3\.(\d+)", facts)
    minors = [minor for minor in map(int, listed) if minor >= 8]
    hermetic = "configure.py:HERMETIC_CUDA_VERSION" in facts
    row = row._replace(
        bazel=first(r"^\.bazelversion:\W*(\d+\.\d+\.\d+)", row.bazel),
        python=f">=3.{min(minors)},<=3.{max(minors)}" if minors else row.python,
        best_cuda=first(r'HERMETIC_CUDA_VERSION="?([\d.]+)', row.best_cuda),
        best_cudnn=first(r'HERMETIC_CUDNN_VERSION="?([\d.]+)', row.best_cudnn),
    )
    if hermetic and not versions.within(row.best_cuda, row.cuda):
        row = row._replace(cuda=f">={versions.series(row.best_cuda)}")
    return Tree(
        version, row, targets[0], hermetic, frozenset(re.findall(r"^\.bazelrc:\w+:(\w+) ", facts, re.MULTILINE))
    )
