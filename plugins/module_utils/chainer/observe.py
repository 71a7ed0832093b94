"""Observe the environment, its Python, the GPUs, and the parts of CUDA that CuPy and ChainerX need."""

from __future__ import annotations

import glob
import os
import platform
import re

from .. import values
from ..build import settings
from ..hardware import gpus, toolkit
from ..hardware.model import Cudnn
from ..mpi import pythons
from ..mpi.model import Python
from ..system import files, process
from ..toolchain import observe as toolchain
from . import request
from .model import ChainerFacts, Cuda
from .request import ROLE, Request


def find_toolkit(named: object, home: str) -> Cuda | None:
    """Find the CUDA toolkit that MPI is built with."""
    if values.trimmed(named).lower() == "none" and named is not None:
        return None
    folder = settings.optional_folder("openmpi_cuda_toolkit", named, home)
    found = toolkit.find(folder, process.search_path())
    if not found:
        return None
    listed = process.run(["ldconfig", "-p"]).stdout
    known = {os.path.realpath(path) for path in re.findall(r"=> (\S+)", listed)}
    cublas = glob.glob(f"{found['runtime_dir']}/libcublas.so.*")
    registered = any(os.path.realpath(path) in known for path in cublas)
    return {**toolkit.with_parts(found), "registered": registered, "has_cudnn_8": "libcudnn.so.8 " in listed}


def find_cudnn(asked: Request, cuda: Cuda | None, home: str) -> Cudnn | None:
    usual = [*([cuda["home"]] if cuda else []), "/usr"]
    named = settings.optional_folder(f"{ROLE}_cudnn", asked.cudnn, home)
    return next(filter(None, map(toolkit.cudnn, [named] if named else usual)), None)


def find_python(asked: Request, path: str) -> tuple[Python, bool]:
    """The Python to use, and whether the environment already exists. An existing environment keeps its Python."""
    if not os.path.exists(f"{path}/pyvenv.cfg"):
        if os.path.exists(path) and not (os.path.isdir(path) and not os.listdir(path)):
            raise values.refuse(f"{ROLE}_path", path, "that is neither a virtual environment nor empty. Name another.")
        if not os.access(files.nearest_existing(path), os.W_OK):
            raise values.refuse(f"{ROLE}_path", path, "you cannot write there. Name another, or run with --become.")
        return pythons.describe(asked.python or "python3", f"{ROLE}_python"), False
    found = pythons.describe(path, f"{ROLE}_path")
    if asked.python and pythons.describe(asked.python, f"{ROLE}_python")["abi"] != found["abi"]:
        fix = f"{path} has Python 3.{found['version'][1]}. Unset it, or name a new folder in {ROLE}_path."
        raise values.refuse(f"{ROLE}_python", asked.python, fix)
    return found, True


def observe(variables: values.Variables) -> ChainerFacts:
    asked, home = request.read(variables), os.path.expanduser("~")
    prefix = settings.prefix_of(variables.get("prefix"), os.geteuid() == 0, home)
    path = settings.folder(f"{ROLE}_path", asked.path, f"{prefix}/envs/{asked.name}", home)
    data = settings.optional_folder(f"{ROLE}_data", asked.data, home)
    if data and not os.path.exists(data):
        raise values.refuse(f"{ROLE}_data", data, "the host has no such file or folder. Correct it, or unset it.")
    python, exists = find_python(asked, path)
    cuda, seen = find_toolkit(variables.get("toolkit"), home), gpus.observe(None, 60)
    return {
        "path": path,
        "data": data,
        "python": python,
        "entries": sorted(os.listdir(python["site"])) if exists and os.path.isdir(python["site"]) else [],
        "own_mpi4py": exists and any(url.startswith(f"file://{prefix}/") for url in pythons.origins(python["site"])),
        "architecture": platform.machine(),
        "toolkit": cuda,
        "cudnn": find_cudnn(asked, cuda, home) if asked.chainerx == "cuda" else None,
        "toolchain": toolchain.observe(asked.tools, ("gcc", "cmake"), prefix) if asked.chainerx else None,
        "has_gpu": seen["status"] != "no_gpu",
        "capabilities": sorted({gpu["compute_capability"] for gpu in seen["gpus"] if gpu["compute_capability"]}),
    }
