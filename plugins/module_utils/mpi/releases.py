"""The releases that can be downloaded, and the pairs that are known not to build."""

from __future__ import annotations

from .. import values, versions
from ..build.model import GivenSource
from ..versions import numbers

# From Spack's recipes, in repos/spack_repo/builtin/packages/{openmpi,ucx}/package.py of spack/spack-packages.
# That of Open MPI 5.0.11 is the one on its download page, as Buildroot's openmpi.hash quotes it.
OPENMPI = {
    "5.0.11": "e668a3c4acd50c41dc204c8a6dd98a611e0f26af89cf677577fa9be8a2698003",
    "5.0.10": "0acecc4fc218e5debdbcb8a41d182c6b0f1d29393015ed763b2a91d5d7374cc6",
    "5.0.9": "dfb72762531170847af3e4a0f21d77d7b23cf36f67ce7ce9033659273677d80b",
    "5.0.8": "53131e1a57e7270f645707f8b0b65ba56048f5b5ac3f68faabed3eb0d710e449",
    "5.0.7": "119f2009936a403334d0df3c0d74d5595a32d99497f9b1d41e90019fee2fc2dd",
    "4.1.8": "466f68e3132a1dc02710cc2011fafced8336d98359fa2dae4dddcfd5719f12a9",
    "4.1.7": "54a33cb7ad81ff0976f15a6cc8003c3922f0f3d8ceed14e1813ef3603f22cd34",
}
UCX = {
    "1.20.1": "545c419a7b5e04643cb8bff5a19b3b5071a8f8f0605f1e8efb36f8f3d7bfb9d3",
    "1.19.1": "dea5d821fce05b6ffe175a74e6e148386dd85791409fc71242f3d1369100fd8a",
    "1.18.1": "8018dd75f11b5e8d6e57dcdb5b798d2c1f000982c353efde1f3170025c6c3b4c",
}

# From the Python Package Index. The tools are the last that run on Python 3.8, and need no compiler.
PYPI = "https://files.pythonhosted.org/packages"
MPI4PY: GivenSource = {
    "url": f"{PYPI}/75/83/231445bbcf7ef10864746c244ff2d82000011449b79275642c5d4ed8c8f4/mpi4py-4.1.2.tar.gz",
    "sha256": "56860286dc45f20e8821e93cb06669e30462348bf866f685553fa4b712d58d02",
}
PYTHON_TOOLS: dict[str, GivenSource] = {
    "setuptools": {
        "url": f"{PYPI}/cd/b1/961ba076c7d3732e3a97e6681c55ef647afb795fe8bfcd27becec8a762ce"
        "/setuptools-75.3.4-py3-none-any.whl",
        "sha256": "2dd50a7f42dddfa1d02a36f275dbe716f38ed250224f609d35fb60a09593d93e",
    },
    "cython": {
        "url": f"{PYPI}/00/ec/e61deec9bcfbb0e1b36f8b5ba75cb44644419b4bfd0fdd666bffd21d9579"
        "/cython-3.2.9-py3-none-any.whl",
        "sha256": "a2b0e87f6b80790c929308ca0831d686f7a180feab684fe8cd4a4380bd96aaca",
    },
    "pip": {
        "url": f"{PYPI}/c9/bc/b7db44f5f39f9d0494071bddae6880eb645970366d0a200022a1a93d57f5/pip-25.0.1-py3-none-any.whl",
        "sha256": "c46efd13b6aa8279f33f2864459c8ce587ea6a1a59ee20de055868d8f7688f7f",
    },
}


def openmpi_download(version: str) -> GivenSource:
    url = f"https://download.open-mpi.org/release/open-mpi/v{versions.series(version)}/openmpi-{version}.tar.bz2"
    return {"url": url, "sha256": OPENMPI[version]}


def ucx_download(version: str) -> GivenSource:
    url = f"https://github.com/openucx/ucx/releases/download/v{version}/ucx-{version}.tar.gz"
    return {"url": url, "sha256": UCX[version]}


def gcc_major(compiler: str | None) -> int:
    return numbers(compiler)[0] if compiler and compiler.startswith("gcc") else 0


def check_openmpi(version: str, compiler: str | None, patched: bool) -> None:
    """Refuse a release that is known not to build. A user's patch may fix that, so then only the series is checked."""
    fault = None
    if not (4, 1) <= numbers(version) < (6,):
        fault = "the role builds Open MPI 4.1 and 5. Use one of those."
    elif version == "5.0.6" and not patched:
        fault = "that release does not build with CUDA. Use 5.0.8 or newer."
    elif version == "5.0.7" and gcc_major(compiler) >= 14 and not patched:
        fault = f"that release does not build with {compiler}. Use 5.0.8 or newer."
    if fault:
        raise values.refuse("openmpi_cuda_version", version, fault)


def check_ucx(version: str, cuda: str, compiler: str | None, patched: bool) -> None:
    release, toolkit, fault = numbers(version), numbers(cuda), None
    if release < (1, 9):
        fault = "Open MPI needs UCX 1.9 or newer."
    elif (release < (1, 19) and toolkit >= (13,)) or (release <= (1, 14, 0) and toolkit >= (12,)):
        fault = None if patched else f"that release does not build with CUDA {cuda}."
    elif (release < (1, 19) and gcc_major(compiler) >= 15) or (release < (1, 14) and gcc_major(compiler) >= 13):
        fault = None if patched else f"that release does not build with {compiler}."
    if fault:
        raise values.refuse("openmpi_cuda_ucx_version", version, f"{fault} Use 1.19.1 or newer.")
