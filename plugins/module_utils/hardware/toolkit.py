"""Find a CUDA toolkit, in NVIDIA's layout, conda's or Debian's."""

from __future__ import annotations

import glob
import os
import platform
import re
import shutil
from collections.abc import Iterable

from ..system import files
from .model import Cudnn, Toolkit, ToolkitParts

# cuDNN 9.11 dropped Maxwell, Pascal and Volta.
OLD_GPUS_CUDNN = "<9.11"
LIBRARIES = ("nvrtc", "cublas", "curand", "cusolver", "cusparse")


def folder_with(folders: Iterable[str], name: str) -> str | None:
    """The first of the folders that contains `name`."""
    return next((folder for folder in folders if os.path.exists(f"{folder}/{name}")), None)


def describe(folder: str) -> Toolkit | None:
    # Resolve /usr/local/cuda, because installing another toolkit changes where that symlink points.
    root = os.path.realpath(folder)
    home = folder_with([root, *sorted(glob.glob(f"{glob.escape(root)}/targets/*-linux"))], "include/cuda.h")
    number = re.search(r"^#define CUDA_VERSION (\d+)", files.read_stripped(f"{home}/include/cuda.h"), re.MULTILINE)
    if not (home and number):
        return None
    multiarch = f"lib/{platform.machine()}-linux-gnu"
    own = [f"{home}/{name}" for name in ("lib64", "lib", multiarch)]
    # Programs link against the toolkit's stubs of the driver libraries, or against the real ones if it has no stubs.
    linkable = [*(f"{lib}/stubs" for lib in own), f"/usr/{multiarch}", "/usr/lib64", "/usr/local/nvidia/lib64"]
    return {
        "home": home,
        "version": f"{int(number[1]) // 1000}.{int(number[1]) % 1000 // 10}",
        "runtime_dir": folder_with(own, "libcudart.so"),
        "driver_dir": folder_with(linkable, "libcuda.so"),
        "nvml_dir": folder_with(linkable, "libnvidia-ml.so") if folder_with([home, "/usr"], "include/nvml.h") else None,
    }


def with_parts(found: Toolkit) -> ToolkitParts:
    return {
        **found,
        # conda keeps the compiler two folders above the headers.
        "nvcc": folder_with([found["home"], os.path.normpath(f"{found['home']}/../..")], "bin/nvcc"),
        "lacks": [f"lib{name}" for name in LIBRARIES if not glob.glob(f"{found['runtime_dir']}/lib{name}.so.*")],
    }


def cudnn(folder: str) -> Cudnn | None:
    include = folder_with([f"{folder}/include", *glob.glob(f"{folder}/include/*-linux-gnu")], "cudnn.h")
    headers = "\n".join(files.read_stripped(f"{include}/{name}") for name in ("cudnn.h", "cudnn_version.h"))
    parts = re.findall(r"#define CUDNN_(?:MAJOR|MINOR|PATCHLEVEL)\s+(\d+)", headers)
    patterns = (f"{folder}/{lib}/libcudnn.so.{major}" for lib in ("lib*", "lib/*-linux-gnu") for major in parts[:1])
    library = next((path for pattern in patterns for path in sorted(glob.glob(pattern))), None)
    if not library:
        return None
    return {"home": folder, "version": ".".join(parts[:3]), "include_dir": include, "library": library}


def usual_places(search_path: str) -> list[str]:
    nvcc = shutil.which("nvcc", path=search_path)
    versioned = sorted(glob.glob("/usr/local/cuda-*"), key=lambda path: [*map(int, re.findall(r"\d+", path))])
    places = [
        *(os.environ.get(name) for name in ("CUDA_HOME", "CUDA_PATH")),
        "/usr/local/cuda",
        nvcc and os.path.dirname(os.path.dirname(os.path.realpath(nvcc))),
        *reversed(versioned),
        *("/opt/cuda", "/usr"),
    ]
    return [place for place in places if place]


def find(named: str | None, search_path: str) -> Toolkit | None:
    """The first toolkit that a program can be linked with, else the first of any kind."""
    found = list(filter(None, map(describe, [named] if named else usual_places(search_path))))
    return min(found, key=lambda toolkit: not toolkit["driver_dir"], default=None)
