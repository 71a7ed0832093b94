"""Choose the tools and the CUDA of one build, or refuse versions that do not go together."""

from __future__ import annotations

from typing import NamedTuple

from .. import values, versions
from ..toolchain import nvcc
from ..toolchain.choice import Need
from ..toolchain.model import Tool, Tools
from ..toolchain.plan import Toolchain
from . import capabilities, releases
from .model import TensorFlowFacts
from .request import ROLE, Request
from .tree import Tree

# The first hermetic CUDA release that compiles for Blackwell, and one that supports every Blackwell GPU.
LATER_CUDA = ("12.8.1", "12.9.1")
LATER_CUDNN = "9.8.0"


class Chosen(NamedTuple):
    tools: Tools
    compiler: Tool
    capabilities: list[str]  # empty in a build for the CPU
    cuda: str
    cudnn: str


def wanted_capabilities(asked: Request, host: TensorFlowFacts) -> list[str]:
    on_gpu = asked.cuda if asked.cuda is not None else bool(asked.capabilities or host["has_gpu"])
    listed = (asked.capabilities or host["capabilities"]) if on_gpu else []
    if on_gpu and not listed:
        fix = f"no GPU here reports its compute capability. Give it, such as 8.6, or set {ROLE}_cuda to false."
        raise values.refuse(f"{ROLE}_compute_capabilities", [], fix)
    return listed


def cuda_span(asked: Request, tree: Tree, listed: list[str]) -> str:
    span = tree.row.cuda if asked.check_versions else ""
    fitting = capabilities.toolkits(span, listed)
    if fitting or not asked.check_versions:
        return f">={fitting[0]},<={fitting[-1]}" if fitting else ""
    others = [series for series, row in releases.ROWS.items() if capabilities.toolkits(row.cuda, listed)]
    nearest = min(
        others, key=lambda each: abs(versions.numbers(each)[1] - versions.numbers(tree.version)[1]), default=""
    )
    newest = [each for each in capabilities.COMPILED_BY if capabilities.toolkits(span, [each])][-1]
    too_new = versions.numbers(listed[-1]) > versions.numbers(newest)
    fixes = [f"use TensorFlow {nearest}"] * bool(nearest) + [f"set {ROLE}_cuda to false"]
    fixes += [f"name {newest}, whose code the driver compiles anew at the first start"] * too_new
    cause = f"that needs CUDA {capabilities.cuda_span(listed)}, and TensorFlow {tree.version} takes {span}"
    raise values.refuse(f"{ROLE}_compute_capabilities", listed, f"{cause}. You can {', or '.join(fixes)}.")


def hermetic(asked: Request, name: str, need: Need, defaults: list[str]) -> str:
    """Choose the version of a hermetic CUDA or cuDNN. Bazel downloads these itself, and needs the full version."""
    request = asked.tools.get(name)
    if not request or not (request.span or request.path):
        return next((version for version in defaults if versions.within(version, need.span)), defaults[0])
    fitting = [version for version in defaults if versions.within(version, request.span)]
    version = fitting[0] if fitting else request.span
    if len(request.origins) == 1 or version.count(".") < 2 or version != versions.series(version, 4):
        fix = f"Bazel downloads {name} for this release. Give a full version alone, such as {defaults[0]}, or nothing."
        raise values.refuse(request.variable, request.path or request.span, fix)
    if not versions.within(version, need.span):
        raise values.refuse(
            request.variable, request.span, f"{need.by} needs {name} {need.span}. Set a version in that range."
        )
    return version


def take_cuda(asked: Request, tree: Tree, listed: list[str], chain: Toolchain) -> tuple[str, str]:
    by, row = f"TensorFlow {tree.version} for compute capability {', '.join(listed)}", tree.row
    cuda = Need(cuda_span(asked, tree, listed), by, row.best_cuda)
    cudnn = Need(row.cudnn if asked.check_versions else "", f"TensorFlow {tree.version}", row.best_cudnn)
    if not tree.hermetic_cuda:
        return chain.take("cuda", cuda)["version"], chain.take("cudnn", cudnn)["version"]
    version = hermetic(asked, "cuda", cuda, [row.best_cuda, *LATER_CUDA])
    is_later = versions.within(version, ">=12.8") and versions.within(row.best_cudnn, "<9.8")
    return version, hermetic(asked, "cudnn", cudnn, [LATER_CUDNN if is_later else row.best_cudnn])


def choose(asked: Request, tree: Tree, host: TensorFlowFacts, chain: Toolchain) -> Chosen:
    row, title = tree.row, f"TensorFlow {tree.version}"

    def need(span: str, best: str = "", by: str = title) -> Need:
        return Need(span if asked.check_versions else "", by, best)

    listed = wanted_capabilities(asked, host)
    cuda, cudnn = take_cuda(asked, tree, listed, chain) if listed else ("", "")
    local_cuda = bool(listed) and not tree.hermetic_cuda
    # With a local CUDA, gcc and nvcc are safer, because clang supports only the toolkits released before it.
    family = asked.compiler or ("clang" if row.clang and not local_cuda else "gcc")
    if family == "clang" and not row.clang and asked.check_versions:
        raise values.refuse(f"{ROLE}_compiler", family, f"{title} is built with gcc. Use that.")
    # TensorFlow's kernels for new CPUs need an assembler that knows their instructions.
    chain.take("binutils", need(">=2.40" if versions.within(tree.version, ">=2.17") else ">=2.36"))
    if family == "clang":
        compiler = chain.take(
            "clang", need(row.clang, row.best_clang)._replace(lld=bool(listed) and tree.hermetic_cuda)
        )
    elif listed:
        compiler = chain.take("gcc", need(f"{row.gcc},<={nvcc.newest_gcc(cuda)}", by=f"{title} with CUDA {cuda}"))
    else:
        compiler = chain.take("gcc", need(row.gcc, "9" if versions.within(tree.version, "<=2.12") else "12"))
    present = host["environment"]
    if present and not versions.within(present, need(row.python).span):
        fix = f"it has Python {present}, and {title} needs {row.python}. Name another folder."
        raise values.refuse(f"{ROLE}_path", host["folders"]["path"], fix)
    chain.take("python", Need(present, host["folders"]["path"]) if present else need(row.python))
    chain.take("bazel", need(f">={row.bazel},<={versions.series(row.bazel, 1)}", row.bazel))
    if versions.within(tree.version, ">=2.13"):
        chain.take("patchelf")
    return Chosen(chain.tools, compiler, listed, cuda, cudnn)
