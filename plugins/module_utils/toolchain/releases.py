"""The downloads that do not come from conda-forge. In a URL, @ stands for the version."""

from __future__ import annotations

from ..build.model import GivenSource
from .model import Offer

BAZEL = "https://github.com/bazelbuild/bazel/releases/download/@/bazel-@"
CUDA = "https://developer.download.nvidia.com/compute/cuda"

# From Spack's recipes of these names (llvm for clang). Python's are pyenv's, and Bazel 7.7.0's is Homebrew's.
SOURCES = {
    "gcc": (
        "https://ftp.gnu.org/gnu/gcc/gcc-@/gcc-@.tar.xz",
        {
            "8.4.0": "e30a6e52d10e1f27ed55104ad233c30bd1e99cfb5ff98ab022dc941edd1b2dd4",
            "9.5.0": "27769f64ef1d4cd5e2be8682c0c93f9887983e6cfd1a927ce5a0a2915a95cf8f",
            "11.5.0": "a6e21868ead545cf87f0c01f84276e4b5281d672098591c1c896241f09363478",
            "12.5.0": "71cd373d0f04615e66c5b5b14d49c1a4c1a08efa7b30625cd240b11bab4062b3",
            "13.4.0": "9c4ce6dbb040568fdc545588ac03c5cbc95a8dbf0c7aa490170843afb59ca8f5",
            "14.3.0": "e0dc77297625631ac8e50fa92fffefe899a4eb702592da5c32ef04e2293aca3a",
        },
    ),
    "binutils": (
        "https://ftp.gnu.org/gnu/binutils/binutils-@.tar.bz2",
        {
            "2.36.1": "5b4bd2e79e30ce8db0abd76dd2c2eae14a94ce212cfc59d3c37d23e24bc6d7a3",
            "2.40": "f8298eb153a4b37d112e945aa5cb2850040bcf26a3ea65b5a715c83afe05e48a",
            "2.44": "f66390a661faa117d00fab2e79cf2dc9d097b42cc296bf3f8677d1e7b452dc3a",
        },
    ),
    "cmake": (
        "https://github.com/Kitware/CMake/releases/download/v@/cmake-@.tar.gz",
        {
            "3.31.8": "e3cde3ca83dc2d3212105326b8f1b565116be808394384007e7ef1c253af6caa",
        },
    ),
    "python": (
        "https://www.python.org/ftp/python/@/Python-@.tar.xz",
        {
            "3.8.7": "ddcc1df16bb5b87aa42ec5d20a5b902f2d088caa269b28e01590f97a798ec50a",
            "3.8.20": "6fb89a7124201c61125c0ab4cf7f6894df339a40c02833bfd28ab4d7691fafb4",
            "3.9.25": "00e07d7c0f2f0cc002432d1ee84d2a40dae404a99303e3f97701c10966c91834",
            "3.10.22": "c61fe9b1a1a7ec2a0b0388e664187c378a5325a89e3606d220abf5bdfccb2543",
            "3.11.17": "bfb74ad39efae27cda510f134ab408e00f9992c56851cfc0b1cdb5646da11599",
            "3.12.15": "c2c4321961fab0fb999d66e0cecf521c2ab3994c7992873ea99e306c1094fd5a",
            "3.13.16": "f4b1bfb3c79b5bb11b8d228a12504163b4c0dab4d679828d8f5f26b6cb6ab35d",
        },
    ),
    "clang": (
        "https://github.com/llvm/llvm-project/archive/llvmorg-@.tar.gz",
        {
            "16.0.6": "56b2f75fdaa95ad5e477a246d3f0d164964ab066b4619a01836ef08e475ec9d5",
            "17.0.6": "81494d32e6f12ea6f73d6d25424dbd2364646011bb8f7e345ca870750aa27de1",
            "18.1.8": "09c08693a9afd6236f27a2ebae62cda656eba19021ef3f94d59e931d662d4856",
        },
    ),
    "bazel": (
        f"{BAZEL}-dist.zip",
        {
            "3.1.0": "d7f40d0cac95a06cea6cb5b7f7769085257caebc3ee84269dd9298da760d5615",
            "3.7.2": "de255bb42163a915312df9f4b86e5b874b46d9e8d4b72604b5123c3a845ed9b1",
            "4.2.1": "12ea7aa11e2bdb12de1dceb9939a22e96f5a480437cb17c123379d8e0fdf5e82",
            "5.0.0": "072dd62d237dbc11e0bac02e118d8c2db4d0ba3ba09f1a0eb1e2a460fb8419db",
            "5.1.1": "7f5d3bc1d344692b2400f3765fd4b5c0b636eb4e7a8a7b17923095c7b56a4f78",
            "5.3.0": "ee801491ff0ec3a562422322a033c9afe8809b64199e4a94c7433d4e14e6b921",
            "6.1.0": "c4b85675541cf66ee7cb71514097fdd6c5fc0e02527243617a4f20ca6b4f2932",
            "6.5.0": "fc89da919415289f29e4ff18a5e01270ece9a6fe83cb60967218bac4a3bb3ed2",
            "7.4.1": "83386618bc489f4da36266ef2620ec64a526c686cf07041332caff7c953afaf5",
            "7.7.0": "277946818c77fff70be442864cecc41faac862b6f2d0d37033e2da0b1fee7e0f",
        },
    ),
}
# From Spack's recipes.
LIBRARIES = {
    "gmp": (
        "6.2.1",
        "https://ftp.gnu.org/gnu/gmp/gmp-6.2.1.tar.bz2",
        "eae9326beb4158c386e39a356818031bd28f3124cf915f8c5b1dc4c7a36b4d7c",
    ),
    "mpfr": (
        "4.2.0",
        "https://ftp.gnu.org/gnu/mpfr/mpfr-4.2.0.tar.bz2",
        "691db39178e36fc460c046591e4b0f2a52c8f2b3ee6d750cc2eab25f1eaa999d",
    ),
    "mpc": (
        "1.3.1",
        "https://ftp.gnu.org/gnu/mpc/mpc-1.3.1.tar.gz",
        "ab642492f5cf882b74aa0cb730cd410a81edcdbec895183ce930e706c1c759b8",
    ),
    "zlib": (
        "1.3.1",
        "https://zlib.net/fossils/zlib-1.3.1.tar.gz",
        "9a93b2b7dfdac77ceba5a558a580e74667dd6fede4585b91eefb60f03b72df23",
    ),
    "bzip2": (
        "1.0.8",
        "https://sourceware.org/pub/bzip2/bzip2-1.0.8.tar.gz",
        "ab5a03176ee106d3f0fa90e381da478ddae405918153cca248e682cd0c4a2269",
    ),
    "xz": (
        "5.4.7",
        "https://downloads.sourceforge.net/lzmautils/xz-5.4.7.tar.bz2",
        "9976ed9cd0764e962d852d7d519ee1c3a7f87aca3b86e5d021a45650ba3ecb41",
    ),
    "libffi": (
        "3.4.4",
        "https://github.com/libffi/libffi/releases/download/v3.4.4/libffi-3.4.4.tar.gz",
        "d66c56ad259a82cf2a9dfc408b32bf5da52371500b84745f7fb8b645712df676",
    ),
    "sqlite": (
        "3.46.0",
        "https://www.sqlite.org/2024/sqlite-autoconf-3460000.tar.gz",
        "6f8e6a7b335273748816f9b3b62bbdc372a889de8782d7f048c653a447417a7d",
    ),
    "openssl": (
        "3.0.18",
        "https://www.openssl.org/source/openssl-3.0.18.tar.gz",
        "d80c34f5cf902dccf1f1b5df5ebb86d0392e37049e5d73df1b3abae72e4ffe8b",
    ),
}
# From Hermit's bazel.hcl and JAX's build/tools/utils.py. Those of 3.1.0 and 7.7.0 are from public build scripts.
BAZEL_BINARIES = {
    "x86_64": {
        "3.1.0": "753434f4fa730266cf5ce21d1fdd425e1e167dd9347ad3e8adc19e8c0d54edca",
        "3.7.2": "70dc0bee198a4c3d332925a32d464d9036a831977501f66d4996854ad4e4fc0d",
        "4.2.1": "1a4f3a3ce292307bceeb44f459883859c793436d564b95319aacb8af1f20557c",
        "5.0.0": "399eedb225cff7a13f9f027f7ea2aad02ddb668a8eb89b1d975d222e4dc12ed9",
        "5.1.1": "5e126060d9169b462a18e97435356c3b3712d20fdbef9ac7609016838a90e7d3",
        "5.3.0": "3d144b890b85d95fb13df941bfd010fc3628e9afaa4c85e7d1a002e4fd02b249",
        "6.1.0": "6c25a6d716545d6b672ec46f770521cd9ebb63d73617b8f4e6747825d1db1839",
        "6.5.0": "a40ac69263440761199fcb8da47ad4e3f328cbe79ffbf4ecc14e5ba252857307",
        "7.4.1": "c97f02133adce63f0c28678ac1f21d65fa8255c80429b588aeeba8a1fac6202b",
        "7.7.0": "fe7e799cbc9140f986b063e06800a3d4c790525075c877d00a7112669824acbf",
    },
    "arm64": {
        "6.5.0": "5afe973cadc036496cac66f1414ca9be36881423f576db363d83afc9084c0c2f",
        "7.4.1": "d7aedc8565ed47b6231badb80b09f034e389c5f2b1c2ac2c55406f7c661d8b88",
    },
}
# From Spack's recipe cuda. Each key is the CUDA version and that of the bundled driver, which is not installed.
RUNFILES = {
    "linux": {
        "11.1.1_455.32.00": "3eae6727086024925ebbcef3e9a45ad379d8490768fd00f9c2d8b6fd9cd8dd8f",
        "11.2.2_460.32.03": "0a2e477224af7f6003b49edfd2bfee07667a8148fe3627cfd2765f6ad72fa19d",
        "11.8.0_520.61.05": "9223c4af3aebe4a7bbed9abd9b163b03a1b34b855fbc2b4a0d1b706ac09a5a16",
        "12.2.2_535.104.05": "2b39aae3e7618d9f59a3c8fa1f1bc61f29c0b0e0df75fb05076badb352952ef2",
        "12.3.2_545.23.08": "24b2afc9f770d8cf43d6fa7adc2ebfd47c4084db01bdda1ce3ce0a4d493ba65b",
        "12.8.1_570.124.06": "228f6bcaf5b7618d032939f431914fc92d0e5ed39ebe37098a24502f26a19797",
        "13.0.2_580.95.05": "81a5d0d0870ba2022efb0a531dcc60adbdc2bbff7b3ef19d6fd6d8105406c775",
    },
    "linux_sbsa": {
        "11.1.1_455.32.00": "9ab1dbafba205c06bea8c88e38cdadb3038af19cb56e7b3ba734d3d7a84b8f02",
        "11.2.2_460.32.03": "2f915ad631331eebdafaabd971723a60290ae8bb090d771075b9e6a0b28cbae6",
        "11.8.0_520.61.05": "e6e9a8d31163c9776b5e313fd7590877c5684e1ecddee741154f95704d4ed27c",
        "12.2.2_535.104.05": "4113a15e6b27a02638c72edeb5f89de4c9ea312febba12fc4cefff2edc882268",
        "12.3.2_545.23.08": "761b84e292b94c4d330f445d36326dfff90a418e909fb0baf3d6f03e24106d08",
        "12.8.1_570.124.06": "353cbab1b57282a1001071796efd95c1e40ec27a3375e854d12637eaa1c6107c",
        "13.0.2_580.95.05": "93ab4c77ae2bc0f1f600ef48ccd3ff25a3203a6a6161a84511a33cbf5b5621fc",
    },
}


def sources(name: str) -> dict[str, GivenSource]:
    url, checksums = SOURCES.get(name, ("", {}))
    return {version: {"url": url.replace("@", version), "sha256": sha256} for version, sha256 in checksums.items()}


def binaries(name: str, architecture: str) -> list[Offer]:
    """Upstream's binary downloads, each with the oldest glibc that it runs on."""
    if name == "bazel":
        kind = architecture.replace("aarch64", "arm64")
        return [
            {
                "version": version,
                # Inferred from the systems that upstream builds them on.
                "glibc": "2.17" if kind == "x86_64" and version != "7.7.0" else "2.28",
                "file": {"url": f"{BAZEL.replace('@', version)}-linux-{kind}", "sha256": sha256},
            }
            for version, sha256 in BAZEL_BINARIES.get(kind, {}).items()
        ]
    kind = {"x86_64": "linux", "aarch64": "linux_sbsa"}.get(architecture, "") if name == "cuda" else ""
    return [
        {
            "version": both.partition("_")[0],
            "glibc": "2.17" if kind == "linux" and both < "12.5" else "2.28",
            "file": {
                "url": f"{CUDA}/{both.partition('_')[0]}/local_installers/cuda_{both}_{kind}.run",
                "sha256": sha256,
            },
        }
        for both, sha256 in RUNFILES.get(kind, {}).items()
    ]
