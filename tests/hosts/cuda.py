"""CUDA 11.8 in NVIDIA's layout, from Debian's nvcc and NVIDIA's wheels, and the libraries of CUDA 11.0 and 12.4."""

import lzma
import re
import shutil
import sys
import zipfile
from urllib.request import urlretrieve

from . import images, sources

LIBRARIES = {
    "cuda-cupti": "11.8.87",
    "cuda-nvrtc": "11.8.89",
    "cublas": "11.11.3.6",
    "cufft": "10.9.0.58",
    "curand": "10.3.0.86",
    "cusolver": "11.4.1.48",
    "cusparse": "11.7.5.86",
}
CUDA_12 = {
    "cuda-runtime": "12.4.127",
    "cuda-nvrtc": "12.4.127",
    "nvjitlink": "12.4.127",
    "cublas": "12.4.5.8",
    "cufft": "11.2.1.3",
    "curand": "10.3.5.147",
    "cusolver": "11.6.1.9",
    "cusparse": "12.3.1.170",
}
CUDA_11_0 = "https://conda.anaconda.org/conda-forge/linux-64/cudatoolkit-11.0.3-h7761cd4_13.conda"
PROFILE = """TOP = $(_HERE_)/..
NVVMIR_LIBRARY_DIR = $(TOP)/nvvm/libdevice
PATH += $(TOP)/nvvm/bin:$(_HERE_):
INCLUDES += "-I$(TOP)/include"
LIBRARIES =+ "-L$(TOP)/lib64"
"""


def add_libraries(cuda, parts, libraries=LIBRARIES, major=11):
    pins = [f"nvidia-{name}-cu{major}=={version}" for name, version in libraries.items()]
    images.run(sys.executable, "-m", "pip", "download", "-q", "--no-deps", "--no-cache-dir", "-d", parts, *pins)
    for wheel in parts.glob("*.whl"):
        zipfile.ZipFile(wheel).extractall(parts)
    for headers in parts.glob("nvidia/*/include"):
        shutil.copytree(headers, cuda / "include", dirs_exist_ok=True)
    for library in parts.glob("nvidia/*/lib/lib*.so.*"):
        library.rename(cuda / "lib64" / library.name)
        (cuda / "lib64" / f"{library.name.partition('.so')[0]}.so").symlink_to(library.name)


def add_compiler(cuda, parts):
    archive = images.archive_url("12")
    index = lzma.decompress(sources.read(f"{archive}/dists/bookworm/non-free/binary-amd64/Packages.xz")).decode()
    package = re.search(r"pool/\S+/nvidia-cuda-toolkit_\S+", index)[0]
    (parts / "compiler.deb").write_bytes(sources.read(f"{archive}/{package}"))
    images.run("dpkg-deb", "-x", parts / "compiler.deb", parts)
    own = parts / "usr/lib/nvidia-cuda-toolkit"
    shutil.copytree(own / "bin/crt", cuda / "bin/crt")
    shutil.copytree(own / "libdevice", cuda / "nvvm/libdevice")
    (cuda / "nvvm/bin").mkdir()
    shutil.copy(own / "bin/cicc", cuda / "nvvm/bin")
    shutil.copy(own / "bin/nvcc", cuda / "bin")
    for name in ("ptxas", "nvlink", "fatbinary", "bin2c", "nvprune", "cudafe++"):
        shutil.copy(parts / "usr/bin" / name, cuda / "bin")
    (cuda / "bin/nvcc.profile").write_text(PROFILE)


def whole_toolkit():
    def assemble(folder):
        images.run("tar", "-xzf", sources.cuda_toolkit(), "-C", folder)
        add_libraries(folder / "cuda", folder / "parts")
        add_compiler(folder / "cuda", folder / "parts")
        shutil.rmtree(folder / "parts")

    return images.cached("whole-cuda", (LIBRARIES, PROFILE), assemble) / "cuda"


def libraries_12_4():
    def assemble(folder):
        (folder / "lib64").mkdir()
        add_libraries(folder, folder / "parts", CUDA_12, 12)
        shutil.rmtree(folder / "parts")

    return images.cached("cuda-12", CUDA_12, assemble) / "lib64"


def libraries_11_0():
    def assemble(folder):
        urlretrieve(CUDA_11_0, folder / "toolkit.conda")
        images.run("micromamba", "package", "extract", folder / "toolkit.conda", folder / "toolkit")
        (folder / "toolkit.conda").unlink()

    return images.cached("cuda-11.0", CUDA_11_0, assemble) / "toolkit/lib"
