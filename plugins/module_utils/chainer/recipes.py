"""The recipes of a Chainer environment's layers.

A layer is a folder of Python packages. Each is a separate build, so a change does not rebuild unrelated layers.
"""

from __future__ import annotations

import shlex
from collections.abc import Sequence

from ..build import wheels
from ..build.model import Command, GivenSource, Recipe
from ..mpi import launchers, releases
from ..mpi import recipes as mpi
from ..mpi.model import InstalledMpi
from . import profiles
from .model import ChainerFacts, Cuda

VERSION = "7.8.1"
# From the Python Package Index.
CHAINER: GivenSource = {
    "url": f"{releases.PYPI}/86/40/0d27458c1ac3e1c8f1a62ab62e3ec9e443412fa51d1e638ac669706097b7/chainer-7.8.1.tar.gz",
    "sha256": "179f06176f8d7a42385bc7811956db04e68213cfe30f5081491b9e2b6ff70de8",
}
PATCHES = ("import-checks", "numpy", "wait-for-gradients")
# CuPy opens the toolkit's libraries by name. Loading them by path first lets the dynamic linker find them.
PRELOAD = """\
import ctypes, glob, os
for name in "cudart nvrtc nvrtc-builtins nvJitLink nvToolsExt cublasLt cublas cufft curand cusparse cusolver".split():
    for path in sorted(glob.glob({folder!r} + "/lib" + name + ".so.*"), key=len)[:1]:
        ctypes.CDLL(path)
"""
# Up to CUDA 11.0, NVRTC opens this library by a name that is not its soname. So we link an empty library with that
# soname, which depends on the real one.
BUILTINS = "libnvrtc-builtins.so"
PRELOAD_BUILTINS = f'ctypes.CDLL(os.path.join(os.path.dirname(__file__), "{BUILTINS}"))\n'
# Hide CuPy's warning. Chainer gives its own, unless CHAINER_CUDNN=0 says that there is no cuDNN.
NO_CUDNN_WARNING = 'import warnings\nwarnings.filterwarnings("ignore", r"\\s*cudnn library could not be loaded")\n'


class Layers:
    """Makes the recipes of the layers. `files` has the role's folder and its lock file of wheels."""

    def __init__(self, host: ChainerFacts, files: wheels.RoleFiles) -> None:
        self.host, self.files = host, files
        self.python, self.minor = host["python"]["base"], host["python"]["version"][1]

    def name(self, layer: str) -> str:
        return f"{layer}-cp3{self.minor}"

    def wheel(self, pin: str, into: str) -> GivenSource:
        return {**wheels.locked(self.files["lock"], pin, self.minor, self.host["architecture"]), "into": into}

    def patches(self, *names: str) -> list[str]:
        return [f"{self.files['folder']}/patches/{name}.patch" for name in names]

    def layer(self, name: str, version: str, install: Sequence[Command], more: Recipe) -> Recipe:
        """The keys that all layers share. Byte code is compiled now, because users cannot write to a shared install."""
        precompile = [self.python, "-S", "-m", "compileall", "-qq", "-j", "@jobs@", "@prefix@/site"]
        return {
            "name": name,
            "version": version,
            "system": "custom",
            "modulefile": False,
            "portable": True,
            "install": [*install, f"{shlex.join(precompile)} || true"],
            **more,
        }

    def python_test(self, sites: str, code: str) -> list[str]:
        """A command that runs `code` outside the source tree, whose packages would shadow the installed ones."""
        return ["sh", "-ec", 'cd /; PYTHONPATH=$0 exec "$@"', sites, self.python, "-S", "-c", code]

    def chainer(self) -> Recipe:
        return self.layer(
            self.name("chainer"),
            VERSION,
            ["cp -R .site @prefix@/site", f"{shlex.quote(self.python)} -m zipfile -e dist/*.whl @prefix@/site"],
            Recipe(
                sources=[CHAINER, *(self.wheel(pin, ".site") for pin in profiles.base_pins(self.minor))],
                patches=self.patches(*PATCHES),
                build=[["env", "PYTHONPATH=@source@/.site", self.python, "-S", "setup.py", "--quiet", "bdist_wheel"]],
                test=[self.python_test("@prefix@/site", "import chainer, chainermn")],
                creates=["site/chainer/__init__.py", "site/numpy/__init__.py"],
                disk_mib=400,
            ),
        )

    def cupy(self, profile: profiles.Profile, cuda: Cuda) -> Recipe:
        pins = profile.cuda_pins(cuda["version"])
        legacy = profile.name == "legacy"
        # CuPy 7 begins with an import from __future__, which must stay first.
        install: list[Command] = [
            "cp -R .site @prefix@/site",
            f"sed -i '1{'a' if legacy else 'i'} import cupy_toolkit' @prefix@/site/cupy/__init__.py",
        ]
        prelude = "" if cuda["registered"] else PRELOAD.format(folder=cuda["runtime_dir"])
        if legacy and prelude:
            link = ["cc", "-shared", f"-Wl,-soname,{BUILTINS},--no-as-needed", f"{cuda['runtime_dir']}/{BUILTINS}"]
            install.append([*link, "-o", f"@prefix@/site/{BUILTINS}"])
            prelude += PRELOAD_BUILTINS
        if profile.name in ("cuda11", "cuda12"):
            prelude += NO_CUDNN_WARNING
        return self.layer(
            self.name("cupy"),
            pins[0].partition("==")[2],
            install,
            Recipe(
                sources=[self.wheel(pin, ".site") for pin in pins],
                files={"site/cupy_toolkit.py": prelude},
                creates=["site/cupy/__init__.py"],
                disk_mib=2500,
            ),
        )

    def environment(
        self, name: str, path: str, below: Sequence[str], other_mpi: InstalledMpi | None, cuda: Cuda | None
    ) -> Recipe:
        """The top layer: mpi4py, the examples and the modulefile. Its test trains a model before any layer is used."""
        wheel = mpi.mpi4py_name(self.host["python"])
        sites = ":".join(f"@{each}@/site" for each in ("prefix", *below))
        mpiexec = f"{other_mpi['path'] if other_mpi else f'@{mpi.OPENMPI}@'}/bin/mpiexec"
        launch = [mpiexec, *launchers.TWO_RANKS]
        train = [self.python, "-S", "@prefix@/examples/train.py", "--device=cpu", "--iterations=8"]
        return self.layer(
            name,
            VERSION,
            ["cp -R examples @prefix@", f"{shlex.quote(self.python)} -m zipfile -e @{wheel}@/*.whl @prefix@/site"],
            Recipe(
                sources=[{"folder": f"{self.files['folder']}/examples", "into": "examples"}],
                depends=[wheel, *below],
                test=[
                    [
                        "env",
                        f"PYTHONPATH={sites}",
                        "OMPI_MCA_oob_tcp_if_include=lo",
                        "OMP_NUM_THREADS=1",
                        *launch,
                        *train,
                    ]
                ],
                creates=["site/mpi4py/__init__.py", "examples/train.py"],
                modulefile=True,
                search_path=[*([f"{other_mpi['path']}/bin"] if other_mpi else []), f"{path}/bin"],
                exports={
                    "VIRTUAL_ENV": path,
                    "CHAINERMN_EXAMPLES": "@prefix@/examples",
                    **({"CUDA_PATH": cuda["home"]} if cuda else {}),
                    **(profiles.settings(cuda) if cuda else {}),
                },
            ),
        )
