"""The recipe of ChainerX: its Python package, and its library and headers for C++."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence

from .. import values, versions
from ..build.model import GivenSource, Recipe
from ..hardware.model import Cudnn
from ..mpi.recipes import RPATH, with_flags
from ..toolchain import nvcc
from ..toolchain.choice import Need
from ..toolchain.plan import Toolchain, packages
from . import profiles
from .model import ChainerFacts, Cuda
from .recipes import CHAINER, VERSION, Layers
from .request import ROLE, Request

# From Spack's recipes abseil_cpp and cppgsl. Microsoft's GSL takes the place of gsl-lite, under the same header.
ABSEIL: GivenSource = {
    "url": "https://github.com/abseil/abseil-cpp/archive/refs/tags/20220623.0.tar.gz",
    "sha256": "4208129b49006089ba1d6710845a45e31c59b0ab6bff9e5788a87f55c5abd602",
}
GSL: GivenSource = {
    "url": "https://github.com/microsoft/GSL/archive/refs/tags/v4.0.0.tar.gz",
    "sha256": "f0e32cb10654fea91ad56bde89170d78cfbf4363ee0b01d8f097de2ba49f6ce9",
}
# SciPy's build of OpenBLAS puts its name before each symbol.
LAPACK = ("gesv", "getrf", "getri", "gesdd", "geqrf", "orgqr", "potrf", "syevd")
SYMBOLS = [name for kind in "sd" for name in (f"cblas_{kind}gemm", *(f"{kind}{each}_" for each in LAPACK))]
# ChainerX relies on these headers, which newer compilers no longer include indirectly.
FORCED_INCLUDES = "-include cstdint -include limits -include stdexcept -include string"
OPENBLAS = "@source@/.openblas/scipy_openblas32/lib"
PKG_CONFIG = f"""Name: chainerx
Description: ChainerX
Version: {VERSION}
Cflags: -I@prefix@/include {FORCED_INCLUDES}
Libs: -L@prefix@/lib -Wl,-rpath,@prefix@/lib -lchainerx -pthread
"""
INSTALL = """
mkdir -p @prefix@/site @prefix@/include
cp -R chainerx @prefix@/site
echo 'build_chainerx = True' >@prefix@/site/chainerx/_build_info.py
cp out/chainerx/python/_core.so* @prefix@/site/chainerx/_core.so
cp {openblas}/*.so* @prefix@/lib
cp -R out/gsl-lite/include/gsl @prefix@/include
(cd out/abseil && find absl -name '*.h' -o -name '*.inc' | tar -c -T -) | tar -x -C @prefix@/include
(cd chainerx_cc && find chainerx -name '*.h' | tar -c -T -) | tar -x -C @prefix@/include
cp -R examples @prefix@
"""


def cuda_and_cudnn(host: ChainerFacts) -> tuple[Cuda, Cudnn]:
    cuda, cudnn = host["toolkit"], host["cudnn"]
    if not (cuda and cuda["nvcc"] and cudnn):
        fix = f"that back end needs nvcc and cuDNN's headers. Name cuDNN's folder in {ROLE}_cudnn, or use native."
        raise values.refuse(f"{ROLE}_chainerx", "cuda", fix)
    return cuda, cudnn


def cuda_options(cuda: Cuda, cudnn: Cudnn, capabilities: Sequence[str]) -> list[str]:
    # If the host has no GPU, generate PTX, which the driver compiles for any GPU at run time.
    oldest = "75" if versions.numbers(cuda["version"]) >= (13,) else "60"
    targets = [f"arch=compute_{each},code=sm_{each}".replace(".", "") for each in capabilities]
    return [
        *("-DCHAINERX_BUILD_CUDA=ON", f"-DCUDA_TOOLKIT_ROOT_DIR={cuda['nvcc']}"),
        *(f"-DCUDNN_INCLUDE_DIR={cudnn['include_dir']}", f"-DCUDNN_LIBRARY={cudnn['library']}"),
        # With the host's flags, nvcc would pass each -include to the compiler twice, so nvcc gets its own flags.
        "-DCUDA_PROPAGATE_HOST_FLAGS=OFF",
        "-DCUDA_NVCC_FLAGS=" + ";".join(["-O2", "-DNDEBUG", "-Xcompiler", "-fPIC", *FORCED_INCLUDES.split()]),
        f"-DCHAINERX_NVCC_GENERATE_CODE={';'.join(targets or [f'arch=compute_{oldest},code=compute_{oldest}'])}",
    ]


def compilers(asked: Request, cuda: str | None, chain: Toolchain) -> dict[str, str]:
    """CC and CXX for the build. If the user sets CXX, that compiler is used without a version check."""
    if "CXX" in asked.env:
        return {}
    need = Need(f">=7.3,<={nvcc.newest_gcc(cuda)}", f"ChainerX with CUDA {cuda}") if cuda else Need(">=7.3", "ChainerX")
    gcc = chain.take("gcc", need._replace(best="12"))
    return {"CC": gcc["program"], "CXX": gcc["cxx"]}


def recipe(asked: Request, layers: Layers, chain: Toolchain) -> Recipe:
    cuda, cudnn = cuda_and_cudnn(layers.host) if asked.chainerx == "cuda" else (None, None)
    options = [
        *("-DCMAKE_INSTALL_PREFIX=@prefix@", "-DCHAINERX_BUILD_PYTHON=ON", "-DCHAINERX_WARNINGS_AS_ERRORS=OFF"),
        *(f"-DPYTHON_EXECUTABLE={layers.python}", "-Dpybind11_DIR=@source@/.pybind11/pybind11/share/cmake/pybind11"),
        *(f"-D{part}_LIBRARIES={OPENBLAS}/libscipy_openblas.so" for part in ("BLAS", "LAPACK")),
        # Link-time optimisation would compile the bindings once more, on one core.
        *("-DCMAKE_INTERPROCEDURAL_OPTIMIZATION=OFF", "-DCMAKE_POSITION_INDEPENDENT_CODE=ON"),
        *(cuda_options(cuda, cudnn, layers.host["capabilities"]) if cuda and cudnn else []),
    ]
    env = {**compilers(asked, cuda["version"] if cuda else None, chain), **asked.env}
    # CMake 4 rejects ChainerX's CMake files, which ask for compatibility with 3.1.
    cmake = chain.take("cmake", Need(">=3.22,<=3", "ChainerX"))["program"]
    rpaths = ["@prefix@/lib"]
    rpaths += [str(cuda["runtime_dir"]), posixpath.dirname(cudnn["library"])] if cuda and cudnn else []
    renames = " ".join(f"-D{name}=scipy_{name}" for name in SYMBOLS)
    compile_it = f"{env['CXX']} -I@prefix@/include {FORCED_INCLUDES} @prefix@/examples/gradient.cc -o gradient"
    sites = f"@prefix@/site:@{layers.name('chainer')}@/site"
    return layers.layer(
        layers.name("chainerx"),
        VERSION,
        [[cmake, "--install", "out"], INSTALL.format(openblas=OPENBLAS)],
        Recipe(
            sources=[
                CHAINER,
                *(layers.wheel(pin, f".{name}") for name, pin in profiles.FOR_CHAINERX.items()),
                {**(asked.abseil_source or ABSEIL), "into": "out/abseil"},
                {**GSL, "into": "out/gsl-lite"},
                {"folder": f"{layers.files['folder']}/chainerx", "into": "examples"},
            ],
            patches=layers.patches("numpy", "chainerx-offline", *(["chainerx-cuda"] if cuda else [])),
            depends=[layers.name("chainer"), *packages(chain.tools)],
            # Always use Abseil's own optional, so that programs compiled as a newer C++ standard match the library.
            prepare=[
                ["sed", "-i", r"s/^\(#define ABSL_OPTION_USE_STD_[A-Z_]*\) 2/\1 0/", "out/abseil/absl/base/options.h"]
            ],
            configure=[[cmake, "-S", "chainerx_cc", "-B", "out", *options]],
            build=[[cmake, "--build", "out", "--parallel", "@jobs@"]],
            env=with_flags(
                env, CXXFLAGS=f"{FORCED_INCLUDES} {renames}", LDFLAGS=f"{RPATH} -Wl,-rpath,{':'.join(rpaths)}"
            ),
            inputs={"cuda": cuda["version"], "cudnn": versions.series(cudnn["version"], 1)} if cuda and cudnn else {},
            test=[
                f"{compile_it} -L@prefix@/lib -Wl,-rpath,@prefix@/lib -lchainerx -pthread && ./gradient",
                layers.python_test(sites, "from chainerx import eye; eye(2).dot(eye(2))"),
            ],
            files={"lib/pkgconfig/chainerx.pc": PKG_CONFIG},
            creates=["lib/libchainerx.so", "include/chainerx/array.h", "site/chainerx/_core.so"],
            disk_mib=1500,
            job_memory_mib=2048,
        ),
    )
