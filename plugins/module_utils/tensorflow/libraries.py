"""Make sure that an installed wheel can load its libraries. This needs no GPU."""

from __future__ import annotations

import os
import re
from pathlib import Path

from ..errors import Refusal
from ..system import process

# TensorFlow opens these by name when it first uses a GPU, and ignores every GPU if one is missing.
CUDA_LIBRARIES = ("cudart", "cublas", "cublasLt", "cufft", "cusolver", "cusparse", "cudnn")
OF_THE_DRIVER = ("libcuda.so.1", "libnvidia-ml.so.1")


def missing_links(site: str) -> list[str]:
    """The libraries of NVIDIA's wheels that have no link in TensorFlow's folder, as paths from that folder.

    In some releases, the library search path omits one of NVIDIA's folders. It always includes TensorFlow's own folder.
    """
    own = Path(site, "tensorflow")
    found = sorted(Path(site).glob("nvidia/*/lib/*.so*"))
    return [os.path.relpath(path, own) for path in found if not (own / path.name).exists()]


def unresolved(site: str, user: str | None) -> list[str]:
    """What the dynamic linker cannot find for the wheel's main libraries, beyond the wheel's own files."""
    own = Path(site, "tensorflow")
    main = [*own.glob("libtensorflow*.so*"), *own.glob("python/_pywrap_tensorflow_internal.so")]
    said = process.run(["ldd", *map(str, main)], user=user).stdout if main else ""
    names = set(re.findall(r"^\s*(\S+) => not found", said, re.MULTILINE)) - set(OF_THE_DRIVER)
    return sorted(name for name in names if not any(own.rglob(name)))


def check(site: str, user: str | None, with_cuda_wheels: bool) -> None:
    lacking = unresolved(site, user)
    if with_cuda_wheels:
        found = (name for name in CUDA_LIBRARIES if not any(Path(site).glob(f"nvidia/*/lib/lib{name}.so.*")))
        lacking += [f"lib{name}.so" for name in found]
    if lacking:
        raise Refusal(
            f"TensorFlow in {site} does not work: it cannot find {', '.join(lacking)}. "
            "Install those libraries, or correct the paths in tf_source_build_tools, and run again."
        )
