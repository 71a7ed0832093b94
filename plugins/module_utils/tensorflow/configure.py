"""The answers to TensorFlow's configure, the checks of what it wrote, and Bazel's options."""

from __future__ import annotations

import posixpath
import shlex

from .. import values, versions
from ..toolchain.compiled import STATIC_RUNTIME
from .request import ROLE, Request
from .tools import Chosen
from .tree import Tree

PYTHON = "@source@/.python/bin/python"
SITE = "@source@/.site"
WRITTEN = ".tf_configure.bazelrc"


def folder_of(chosen: Chosen, name: str) -> str:
    return posixpath.dirname(str(chosen.tools[name]["program"]))


def cuda_answers(tree: Tree, chosen: Chosen) -> dict[str, str]:
    is_clang, program = chosen.compiler["name"] == "clang", chosen.compiler["program"]
    answers = {
        "TF_CUDA_CLANG": str(int(is_clang)),
        "CLANG_CUDA_COMPILER_PATH" if is_clang else "GCC_HOST_COMPILER_PATH": program,
    }
    if tree.hermetic_cuda:
        return {
            **answers,
            "HERMETIC_CUDA_VERSION": chosen.cuda,
            "HERMETIC_CUDNN_VERSION": chosen.cudnn,
            "HERMETIC_CUDA_COMPUTE_CAPABILITIES": ",".join(chosen.capabilities),
        }
    cuda, cudnn = chosen.tools["cuda"], chosen.tools["cudnn"]
    return {
        **answers,
        "TF_NEED_TENSORRT": "0",
        "TF_CUDA_PATHS": ",".join(dict.fromkeys([cuda["home"], cuda.get("nvcc", cuda["home"]), cudnn["home"]])),
        "TF_CUDA_VERSION": versions.series(chosen.cuda),
        "TF_CUDNN_VERSION": versions.series(chosen.cudnn, 1),
        "TF_CUDA_COMPUTE_CAPABILITIES": ",".join(chosen.capabilities),
    }


def answers(tree: Tree, chosen: Chosen, cpu_flags: list[str]) -> dict[str, str]:
    """The environment variables that answer configure's questions. It would prompt for any that is empty."""
    is_clang = chosen.compiler["name"] == "clang"
    return {
        "PYTHON_BIN_PATH": PYTHON,
        "PYTHON_LIB_PATH": SITE,
        "CC_OPT_FLAGS": " ".join(["-Wno-sign-compare", *cpu_flags]),
        **dict.fromkeys(("TF_NEED_ROCM", "TF_DOWNLOAD_CLANG", "TF_SET_ANDROID_WORKSPACE"), "0"),
        "TF_NEED_CUDA": str(int(bool(chosen.capabilities))),
        "TF_NEED_CLANG": str(int(is_clang)),
        **({"CLANG_COMPILER_PATH": chosen.compiler["program"]} if is_clang else {}),
        **(cuda_answers(tree, chosen) if chosen.capabilities else {}),
    }


def check(given: dict[str, str]) -> str:
    """A script that verifies what configure wrote, because it silently replaces a rejected answer with a default."""
    recorded = ("PYTHON_BIN_PATH", "TF_CUDA_PATHS", "TF_CUDA_COMPUTE_CAPABILITIES")
    texts = [f'{name}="{value}"' for name, value in given.items() if name in recorded or name.startswith("HERMETIC_")]
    texts += ["--config=cuda"] * (given["TF_NEED_CUDA"] == "1")
    texts += [f"--copt={flag}" for flag in given["CC_OPT_FLAGS"].split()]
    return (
        f'for text in {shlex.join(texts)}; do grep -qF -e "$text" {WRITTEN} ||\n'
        f'  {{ echo "error: configure did not accept $text. It wrote:"; cat {WRITTEN}; exit 1; }}; done'
    )


def cuda_options(tree: Tree, chosen: Chosen) -> list[str]:
    listed = ",".join(chosen.capabilities)
    if not tree.hermetic_cuda:
        cuda, cudnn = chosen.tools["cuda"], chosen.tools["cudnn"]
        folders = (cuda.get("runtime_dir", f"{cuda['home']}/lib64"), posixpath.dirname(cudnn["library"]))
        # The wheel then finds CUDA without LD_LIBRARY_PATH. A tree's own config may name other capabilities.
        rpaths = [f"--linkopt=-Wl,-rpath,{folder}" for folder in dict.fromkeys(folders)]
        return ["--config=cuda", *rpaths, f"--repo_env=TF_CUDA_COMPUTE_CAPABILITIES={listed}"]
    configs = ["cuda", *sorted({"cuda_wheel"} & tree.configs)]
    if chosen.compiler["name"] == "gcc" or versions.within(chosen.capabilities[-1], ">9.0"):
        configs += [name for name in ("cuda_nvcc", "nvcc_clang") if name in tree.configs][:1]
        if "nvcc" not in configs[-1]:
            fix = "this tree has no config for nvcc. Use clang, and no compute capability above 9.0."
            raise values.refuse(f"{ROLE}_compiler", chosen.compiler["name"], fix)
    return [
        *(f"--config={name}" for name in configs),
        f"--repo_env=HERMETIC_CUDA_COMPUTE_CAPABILITIES={listed}",
        # A tree with a hermetic C++ toolchain no longer selects CUDA's own under clang_local.
        *(["--crosstool_top=@local_config_cuda//crosstool:toolchain"] if "clang_local" in tree.configs else []),
    ]


def bazel_options(asked: Request, tree: Tree, chosen: Chosen) -> list[str]:
    python = versions.series(chosen.tools["python"]["version"])
    is_old_gcc = chosen.compiler["name"] == "gcc" and versions.within(chosen.compiler["version"], "<13")
    settings = {
        "CC": chosen.compiler["program"],
        # Where the CUDA toolchain looks for ar, ld and objcopy. It is /usr/bin otherwise, whatever the compiler.
        "GCC_HOST_COMPILER_PREFIX": folder_of(chosen, "binutils"),
        **(STATIC_RUNTIME if chosen.compiler["package"] else {}),
        **dict.fromkeys(("TF_PYTHON_VERSION", "HERMETIC_PYTHON_VERSION"), python),
        **({"WHEEL_NAME": "tensorflow", "ML_WHEEL_TYPE": "release"} if tree.target == "wheel" else {}),
    }
    return [
        "--config=opt",
        # Without it, a tree that has a hermetic C++ toolchain ignores the compiler that was chosen.
        *(["--config=clang_local"] if "clang_local" in tree.configs else []),
        *(cuda_options(tree, chosen) if chosen.capabilities else []),
        *(f"--repo_env={name}={value}" for name, value in settings.items()),
        *(["--copt=-Wno-gnu-offsetof-extensions"] if chosen.compiler["name"] == "clang" else []),
        # Before 13, gcc does not know these instructions, which XNNPACK uses.
        *(["--define=xnn_enable_avxvnniint8=false"] if is_old_gcc and versions.within(tree.version, ">=2.19") else []),
        # The published wheels of these releases use the old C++ ABI, and custom operations built for them must load.
        *(["--cxxopt=-D_GLIBCXX_USE_CXX11_ABI=0"] if versions.within(tree.version, "<=2.8") else []),
        *asked.options,
    ]
