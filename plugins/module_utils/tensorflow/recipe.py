"""The recipe of the wheel."""

from __future__ import annotations

import posixpath
import shlex

from .. import versions
from ..build import wheels
from ..build.model import GivenSource, Recipe
from ..hardware.toolkit import OLD_GPUS_CUDNN
from ..mpi.releases import PYTHON_TOOLS
from ..toolchain import plan as toolchain
from . import configure, releases, tree, trial
from .configure import PYTHON, SITE
from .model import Folders, TensorFlowFacts
from .request import Request
from .tools import Chosen
from .tree import PIP_PACKAGE, Tree

# --batch leaves no Bazel server running, and the user's and the system's rc files are ignored.
BAZEL = "bazel --batch --nosystem_rc --nohome_rc --bazelrc=.gpunode.bazelrc build"
KERNEL = "#include <string>\\n#include <cudnn.h>\\n__global__ void k(float *x) { *x = sinf(*x); }\\n"
CHECK_WHEEL = """
cd @prefix@; sha256sum --check SHA256SUMS
{python} -c 'import sys, zipfile; sys.exit(zipfile.ZipFile(sys.argv[1]).testzip())' tensorflow*.whl
"""


def python_steps(chosen: Chosen) -> list[str]:
    """Commands that create a virtual environment with only the locked packages, and link other tools into its bin."""
    links = [name for name in ("bazel", "patchelf") if name in chosen.tools]
    return [
        f"{shlex.quote(chosen.tools['python']['program'])} -m venv --without-pip .python; mkdir -p {SITE}",
        f'for folder in .python/lib/python3*/site-packages; do echo {SITE} >"$folder/locked.pth"; done',
        *(f"ln -s {shlex.quote(chosen.tools[name]['program'])} .python/bin/{name}" for name in links),
    ]


def trials(source: Tree, chosen: Chosen) -> list[str]:
    """Quick compiler tests for errors that Bazel would reach only after hours."""
    cxx, found = shlex.quote(chosen.compiler["cxx"]), []
    if versions.series(source.version) in releases.FIXES:
        found.append(f"echo 'int main() {{}}' | {cxx} -x c++ - -l:libstdc++.a -o \"$TMPDIR/trial\"")
    if chosen.capabilities and not source.hermetic_cuda:
        cuda, numbers = chosen.tools["cuda"], [each.replace(".", "") for each in chosen.capabilities]
        if chosen.compiler["name"] == "gcc":
            command = [cuda["program"], "-ccbin", chosen.compiler["cxx"]]
            command += [f"-gencode=arch=compute_{number},code=sm_{number}" for number in numbers]
        else:
            command = [chosen.compiler["cxx"], *(f"--cuda-gpu-arch=sm_{number}" for number in numbers)]
            command += [] if cuda["home"] == "/usr" else [f"--cuda-path={cuda.get('nvcc', cuda['home'])}"]
        command += [f"-I{chosen.tools['cudnn']['include_dir']}", "-c", "trial.cu"]
        found.append(f"cd \"$TMPDIR\"; printf '{KERNEL}' >trial.cu; {shlex.join(command)}")
    return found


def packing(source: Tree) -> str:
    """The command that collects the wheel. It runs with Bazel's, whose output may be on a Slurm node's local disk."""
    if source.target == "wheel":
        return f"mkdir .wheel; cp bazel-bin/{PIP_PACKAGE}/wheel_house/*.whl .wheel"
    return f"bazel-bin/{PIP_PACKAGE}/build_pip_package @source@/.wheel"


def bazelrc(asked: Request, folders: Folders) -> str:
    options = [
        # The options would be logged, and a cache's address may hold a password.
        *("--noannounce_rc", "--color=no", "--curses=no", "--show_progress_rate_limit=2"),
        f"--repository_cache={folders['repository_cache']}",
        *(f"--distdir={folder}" for folder in folders["distdirs"]),
        *([f"--disk_cache={folders['disk_cache']}"] if folders["disk_cache"] else []),
        *([f"--remote_cache={asked.remote_cache}"] if asked.remote_cache else []),
    ]
    return f"startup --output_user_root={folders['output_dir']}\nbuild {shlex.join(options)}"


def launcher(asked: Request, host: TensorFlowFacts) -> list[str]:
    """The srun command that wraps the build. It first cancels any job that a killed build left behind."""
    if asked.slurm is None:
        return []
    srun = host["toolchain"]["programs"]["srun"] or "srun"
    name = f"build-{asked.name}-{host['toolchain']['prefix']}"
    cancel = f'{shlex.quote(posixpath.join(posixpath.dirname(srun), "scancel"))} --user="$(id -un)" --name="$0"'
    memory = [] if any(word.startswith("--mem") for word in asked.slurm) else [f"--mem-per-cpu={asked.job_memory_mib}"]
    own = [f"--job-name={name}", "--ntasks=1", "--cpus-per-task=@jobs@", "--unbuffered", *memory]
    return ["sh", "-c", f'{cancel}; exec "$@"', name, srun, *own, *asked.slurm]


def activation(asked: Request, path: str) -> Recipe:
    if asked.install == "venv":
        return {"search_path": [f"{path}/bin"], "exports": {"VIRTUAL_ENV": path}}
    return {"exports": {"PYTHONPATH": path} if asked.install == "target" else {}}


def constraints(source: Tree, chosen: Chosen) -> list[str]:
    bounds = [bound for span, bound in releases.BOUNDS.items() if versions.within(source.version, span)]
    has_old_gpus = any(versions.within(each, "<7.5") for each in chosen.capabilities)
    return bounds + [f"nvidia-cudnn-cu12{OLD_GPUS_CUDNN}"] * (has_old_gpus and source.hermetic_cuda)


def recipe(asked: Request, source: Tree, chosen: Chosen, host: TensorFlowFacts, files: wheels.RoleFiles) -> Recipe:
    python, folders = chosen.tools["python"], host["folders"]
    pins = [*(releases.FOR_PACKING if source.target != "wheel" else ()), *releases.build_pins(source.version)]
    minor, architecture = versions.numbers(python["version"])[1], host["toolchain"]["architecture"]
    locked: list[GivenSource] = [
        {**wheels.locked(files["lock"], pin, minor, architecture), "into": ".site"} for pin in pins
    ]
    patched = tree.sources(asked, source.version, files["folder"])
    usual_flags = ["-mavx"] if host["avx"] else []
    answers = configure.answers(source, chosen, usual_flags if asked.cpu_flags is None else asked.cpu_flags)
    bazel = f"{BAZEL} {shlex.join(configure.bazel_options(asked, source, chosen))}"
    build = f"{bazel} //{PIP_PACKAGE}:{source.target}"
    own_folders = [configure.folder_of(chosen, name) for name in ("binutils", "patch")]
    # Bazel runs that script with no PATH, and without root patchelf is in none of the system's folders.
    patchelf = f"""sed -i 's|"patchelf"|"@source@/.python/bin/patchelf"|' {PIP_PACKAGE}/build_pip_package.py"""
    return {
        "name": asked.name,
        "version": source.version,
        "system": "custom",
        "sources": [
            *patched["sources"],
            *locked,
            {**PYTHON_TOOLS["pip"], "into": ".pip", "unpack": False},
        ],
        "patches": patched["patches"],
        "depends": toolchain.packages(chosen.tools),
        "inputs": {name: versions.series(tool["version"]) for name, tool in chosen.tools.items() if name != "patch"},
        "env": {
            **answers,
            "CC": chosen.compiler["program"],
            # The same at each run, or Bazel would start over.
            "PATH": ":".join(dict.fromkeys([posixpath.dirname(PYTHON), *own_folders, "/usr/bin", "/bin"])),
            "PYTHONNOUSERSITE": "1",
        },
        "tuning": {
            "GPUNODE_BAZELRC": bazelrc(asked, folders),
            "GPUNODE_BAZEL_ROOT": folders["output_dir"],
            **host["env"],
        },
        "launcher": launcher(asked, host),
        "prepare": [
            *python_steps(chosen),
            *([f"test ! -f {PIP_PACKAGE}/build_pip_package.py || {patchelf}"] if source.target == "wheel" else []),
            "printf '%s\\n' \"$GPUNODE_BAZELRC\" >.gpunode.bazelrc",
            *trials(source, chosen),
        ],
        "configure": [
            # Bazel uses TEST_TMPDIR as its output root, so configure's calls of Bazel stay out of the home folder.
            'TEST_TMPDIR="$GPUNODE_BAZEL_ROOT" bash ./configure </dev/null',
            configure.check(answers),
            # All downloads come first, and on this host: a Slurm node may have no network.
            f"{build} --nobuild --keep_going",
        ],
        "trial": trial.commands(bazel, bool(chosen.capabilities)),
        "build": [f'{build} --jobs="${{SLURM_CPUS_PER_TASK:-@jobs@}}"; {packing(source)}'],
        "install": [
            f"cp .wheel/*.whl .pip/*.whl @prefix@; cp {configure.WRITTEN} @prefix@/tf_configure.bazelrc",
            "cd @prefix@; chmod 644 *.whl; sha256sum *.whl >SHA256SUMS",
        ],
        "test": [CHECK_WHEEL.format(python=shlex.quote(python["program"]))],
        "creates": ["SHA256SUMS"],
        "files": {releases.CONSTRAINTS: "".join(f"{bound}\n" for bound in constraints(source, chosen))},
        **activation(asked, folders["path"]),
        "portable": True,
        # Bazel's output has a folder of its own.
        "disk_mib": 4000,
        "job_memory_mib": asked.job_memory_mib,
    }
