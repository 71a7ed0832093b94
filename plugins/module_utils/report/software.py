"""Find a host's MPI, Python environments and build tools, and test each with the check of the role that installs it."""

from __future__ import annotations

import glob
import os
import re
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, cast

from .. import checks
from ..build import machine, settings, store
from ..build.model import Packages
from ..chainer import environment as chainer_env
from ..chainer import proof as chainer
from ..chainer.model import Training
from ..hardware import toolkit
from ..mpi import launchers, observe, pythons, recipes
from ..mpi import proof as mpi_proof
from ..mpi.model import InstalledMpi, SlurmPlace
from ..slurm.client import Slurm
from ..system import disks, files, process
from ..tensorflow import proof as tensorflow
from ..tensorflow.model import Devices
from ..toolchain import checks as tool_checks
from ..toolchain import plan as toolchain
from ..toolchain import proof as tools
from ..toolchain.model import Tool
from . import findings
from .findings import Finding, failed, not_provable, passed

PRINT_MPI_LIBRARY = """
import mpi4py
mpi4py.rc.initialize = False
from mpi4py import MPI
print("library", *sorted({line.split(None, 5)[-1].strip() for line in open("/proc/self/maps") if "/libmpi" in line}))
"""
PRINT_TENSORFLOW_SITE = (
    "import importlib.util, os; print(os.path.dirname(os.path.dirname(importlib.util.find_spec('tensorflow').origin)))"
)


def scratch() -> tempfile.TemporaryDirectory[str]:
    """A temporary folder in which programs can run. A hardened host mounts /tmp and /var/tmp with noexec."""
    mounts, places = files.read_stripped("/proc/self/mounts"), ("/var/tmp", "/tmp", "/var/lib")
    usable = (place for place in places if "noexec" not in disks.mount_of(place, mounts)[1].split(","))
    return tempfile.TemporaryDirectory(dir=next(usable, os.path.expanduser("~")), prefix="gpunode-")


class Software:
    def __init__(
        self, asked: Mapping[str, Any], sources: Mapping[str, str], slurm: Slurm, slurm_works: bool, has_gpu: bool
    ) -> None:
        self.sources, self.has_gpu = sources, has_gpu
        self.prefix = settings.prefix_of(asked["prefix"], True, os.path.expanduser("~"))
        self.slurm: SlurmPlace = {"prefix": slurm.prefix, "config_dir": slurm.config_dir}
        self.pmix = launchers.Srun(self.slurm).has_pmix() if slurm_works else None
        ours = os.path.realpath(f"{self.prefix}/pkg/{recipes.OPENMPI}/current")
        others = sorted(observe.other_mpis(True, self.prefix), key=lambda each: not each["cuda"])
        self.mpi = observe.describe_mpi(ours) or next(iter(others), None)
        self.library = os.path.realpath(f"{self.mpi['libdir']}/libmpi.so") if self.mpi else ""
        usual = [
            shutil.which("python3", path=process.search_path()),
            *sorted(glob.glob(f"{self.prefix}/envs/*/bin/python3")),
        ]
        self.named = asked["pythons"] or [*filter(None, usual), *asked["mpi_pythons"]]
        self.bound: list[str] = []  # the interpreters whose mpi4py loads self.library

    def binding(self, python: str) -> list[Finding]:
        """Check that this interpreter's mpi4py, if it has one, loads the host's MPI library."""
        said = pythons.run_as_owner(python, "-c", PRINT_MPI_LIBRARY)
        if "No module named 'mpi4py'" in said.stderr:
            return []
        loaded = re.search(r"^library (.*)", said.stdout, re.MULTILINE)
        fix = f"Run playbooks/mpi.yml with openmpi_cuda_pythons={python}."
        if not loaded:
            return failed("mpi.mpi4py", f"mpi4py of {python} does not load.", fix, said.text[-2000:])
        if not self.mpi:
            return not_provable("mpi.mpi4py", f"{python} loads {loaded[1]}, and no Open MPI is there to compare with.")
        if self.library not in loaded[1].split():
            cause = f"mpi4py of {python} loads {loaded[1]}, and the host's MPI is {self.library}."
            return failed(
                "mpi.mpi4py",
                cause,
                f"{fix} If that is intended, list only the other interpreters in host_report_pythons.",
            )
        self.bound.append(python)
        return passed("mpi.mpi4py", f"{python} loads {self.library}")

    def exchange(self, mpi: InstalledMpi) -> list[Finding]:
        if not machine.compiler("gcc"):
            return not_provable("mpi.exchange", "The host has no C compiler for the test program.", "Install gcc.")
        with scratch() as folder:
            commands = mpi_proof.programs(mpi["path"], self.bound, self.sources, folder, mpi["cuda"])
            starters = launchers.starters(mpi["path"], self.pmix, self.slurm)
            results = mpi_proof.exchange(starters, commands, self.library, on_gpu=mpi["cuda"])
        if self.has_gpu and not mpi["cuda"]:
            reason = f"GPU buffers, because the Open MPI in {mpi['path']} was built without CUDA"
            results.append(checks.not_provable(reason, "Run playbooks/mpi.yml"))
        return findings.of_results("mpi.exchange", results + [mpi_proof.NO_PMIX] * (self.pmix is False))

    def training(self, path: str, layers: Sequence[str]) -> list[checks.CheckResult]:
        """Run a short ChainerMN training. `layers` are the lines of the environment's .pth file."""
        built = {line.split("/")[-3]: {"path": os.path.dirname(line)} for line in layers}
        on_gpu, cuda = any(name.startswith("cupy-") for name in built), toolkit.find(None, process.search_path())
        exported = re.search(
            r"^export CUDA_PATH=(/\S+)", files.read_stripped(f"{self.prefix}/env/{next(iter(built))}.sh"), re.M
        )
        chainerx = next((each["path"] for name, each in built.items() if name.startswith("chainerx-")), None)
        environment: Training = {
            "path": path,
            "layers": list(built),
            "on_gpu": on_gpu,
            "cuda": exported[1] if exported else cuda["home"] if cuda else None,
            "chainerx": chainerx and ("cuda" if on_gpu and "cuda" in store.recipe_inputs(chainerx) else "native"),
            "data": None,
            "mpi": {"other": self.mpi, "slurm_pmix": self.pmix},
        }
        return chainer.train(environment, cast(Packages, built), self.slurm)

    def chainermn(self, python: str) -> list[Finding]:
        path = os.path.dirname(os.path.dirname(python))
        site = chainer_env.site_of(path)
        layers = files.read_stripped(site / chainer_env.PTH).split() if site and python in self.bound else []
        fix = "Run playbooks/chainermn.yml again."
        return findings.run("chainermn.training", partial(self.training, path, layers), fix) if layers else []

    def tensorflow(self, python: str) -> list[Finding]:
        found = pythons.run_as_owner(python, "-c", PRINT_TENSORFLOW_SITE)
        if not found.ok:
            return []
        site, (user, env) = found.stdout.strip(), pythons.owner_of(python)
        asked = "import tensorflow as tf; print('cuda', tf.test.is_built_with_cuda())"
        on_gpu = self.has_gpu and "cuda True" in pythons.run_as_owner(python, "-c", asked).stdout
        proof = partial(tensorflow.multiply, python, site, Devices(on_gpu=on_gpu, has_gpu=self.has_gpu), user, env)
        return findings.run("tensorflow.product", proof, "Install it again, as playbooks/tensorflow.yml does.")

    def toolchain(self) -> list[Finding]:
        listed: list[Tool] = []
        for link in sorted(glob.glob(f"{self.prefix}/pkg/*/current")):
            named, home = re.fullmatch(r"([a-z]+)[\d.]*(-cuda\d+)?", link.split("/")[-2]), os.path.realpath(link)
            if named and named[1] in tool_checks.CHECKS:
                version = os.path.basename(home).rpartition("-")[0]
                listed.append({**toolchain.installed(named[1], version, home, False), "package": named[0]})
        with scratch() as folder:
            return findings.run("toolchain.tools", partial(tools.try_all, listed, folder))

    def examine(self, by_roles: Sequence[str]) -> list[Finding]:
        """Run the checks, except those of the roles in `by_roles`, which run their own with the user's variables."""
        interpreters = dict.fromkeys(pythons.interpreter(name, "A Python to examine") for name in self.named)
        found = [each for python in interpreters for each in self.binding(python)]
        if self.mpi and "openmpi_cuda" not in by_roles:
            found += findings.guarded("mpi.exchange", partial(self.exchange, self.mpi), "Run playbooks/mpi.yml.")
        for role, examine in (("chainermn_env", self.chainermn), ("tf_source_build", self.tensorflow)):
            found += [each for python in interpreters if role not in by_roles for each in examine(python)]
        return found + self.toolchain()
