"""Real sources and a small real CUDA toolkit for the tests, from the package archives.

Debian's tarballs are repacked, so their checksums are not upstream's.
"""

import hashlib
import lzma
import re
import shutil
import sys
import urllib.request
import zipfile

from . import images

TARBALLS = {
    "hello": ("h/hello/hello_2.10.orig.tar.gz", "31e066137a962676e89f69d1b65382de95a7ef7d914b8cb956f41ea72e0f516b"),
    "cjson": ("c/cjson/cjson_1.7.15.orig.tar.gz", "5308fd4bd90cef7aa060558514de6a1a4a0819974a26e6ed13973c5f624c24b2"),
    "slurm": (
        "s/slurm-wlm/slurm-wlm_24.11.5.orig.tar.gz",
        "e1a5547edd212c38b5e3230a284133f777b32746551f094aaa81cc4af375e332",
    ),
    "ucx": ("u/ucx/ucx_1.13.1.orig.tar.xz", "1a88e09ca1b406c046a469c2ae271d2c330050b5664c0bcd9890e26c6ef09f3c"),
    "openmpi5": (
        "o/openmpi/openmpi_5.0.7.orig.tar.xz",
        "97f10c04e9b9a1771db3fd005009e4c07afa3ce739f940e41eb0fc7397cb9473",
    ),
    "openmpi4": (
        "o/openmpi/openmpi_4.1.4.orig.tar.xz",
        "ddaee7dbdb01eb4fab1fda5b5e03e8bbff026711806c095c1f39bb410f99f263",
    ),
    "binutils": (
        "b/binutils/binutils_2.40.orig.tar.xz",
        "d78c2d2eb24a9be1e02f8854cb1bd435556d7f584fb6bfb6b07e6527d43fc41d",
    ),
    "gcc": ("g/gcc-12/gcc-12_12.2.0.orig.tar.gz", "b8298be16aeeb96a889c6afed0a8e2241b47452e89cc81fe65ea849d5c740fcb"),
    "gmp": ("g/gmp/gmp_6.2.1+dfsg1.orig.tar.xz", "471b9e463e04362a0124f215afc5f0a4b99caedeeb62634c61bbc12988efa64c"),
    "mpfr": ("m/mpfr4/mpfr4_4.2.0.orig.tar.xz", "06a378df13501248c1b2db5aa977a2c8126ae849a9d9b7be2546fb4a9c26d993"),
    "mpc": ("m/mpclib3/mpclib3_1.3.1.orig.tar.gz", "ab642492f5cf882b74aa0cb730cd410a81edcdbec895183ce930e706c1c759b8"),
    "python": (
        "p/python3.11/python3.11_3.11.2.orig.tar.gz",
        "2411c74bda5bbcfcddaf4531f66d1adc73f247f529aee981b029513aefdbf849",
    ),
    "zlib": (
        "z/zlib/zlib_1.2.13.dfsg.orig.tar.bz2",
        "71feb7947e3c00ef125f83b79a4e529bde31171e5babe48b391f06758d1ab0a1",
    ),
    "bzip2": ("b/bzip2/bzip2_1.0.8.orig.tar.gz", "ab5a03176ee106d3f0fa90e381da478ddae405918153cca248e682cd0c4a2269"),
    "xz": ("x/xz-utils/xz-utils_5.4.1.orig.tar.xz", "5d9827aa1875b21c288f78864bb26d2650b436ea8d2cad364e4921eb6266a5a5"),
    "libffi": (
        "libf/libffi/libffi_3.4.4.orig.tar.gz",
        "d66c56ad259a82cf2a9dfc408b32bf5da52371500b84745f7fb8b645712df676",
    ),
    "sqlite": (
        "s/sqlite3/sqlite3_3.40.1.orig.tar.xz",
        "aaa776260ab4dc976db34aa7891819484c8676b5b2783123ebc6301e2ca5d655",
    ),
    "openssl": (
        "o/openssl/openssl_3.0.20.orig.tar.gz",
        "c80a01dfc70ece4dc21168932c37739042d404d46ccc81a5986dd75314ecda6f",
    ),
    "tensorflow": (
        "t/tensorflow/tensorflow_2.14.1+dfsg.orig.tar.xz",
        "9dfff0627def4e999f66a80d0fb57fd0651d12d525dcd67d6c24f1e9bca72b93",
    ),
}
CUDA_WHEELS = ["nvidia-cuda-runtime-cu11==11.8.89", "nvidia-cuda-nvcc-cu11==11.8.89", "nvidia-nvml-dev-cu11==11.8.86"]
DRIVER_LIBRARIES = {"libcuda1": "libcuda", "libnvidia-ml1": "libnvidia-ml"}


def read(url):
    with urllib.request.urlopen(url, timeout=180) as stream:
        return stream.read()


def source(name):
    """A recipe's source. Its URL does not exist, so it must come from a mirror or from the controller."""
    path, sha256 = TARBALLS[name]
    return {"url": f"file:///nowhere/{path}", "sha256": sha256}


def tarball(name):
    path, sha256 = TARBALLS[name]
    file = path.rpartition("/")[2]

    def fetch(folder):
        data = read(f"{images.archive_url('12')}/pool/main/{path}")
        assert hashlib.sha256(data).hexdigest() == sha256, f"{path} has changed"
        (folder / file).write_bytes(data)

    return images.cached(name, sha256, fetch) / file


def downloads(*names, records=()):
    """A folder for gpunode_downloads, with these tarballs and the files of the collection's own `records`."""

    def gather(folder):
        for name in names:
            shutil.copy(tarball(name), folder)
        for record in records:
            (folder / record["url"].rpartition("/")[2]).write_bytes(read(record["url"]))

    return images.cached("downloads", ([TARBALLS[name] for name in names], records), gather)


def cuda_toolkit():
    """A tarball with the headers and runtime of CUDA 11.8. The driver's libraries serve as its stubs."""

    def assemble(folder):
        parts, cuda = folder / "parts", folder / "cuda"
        images.run(sys.executable, "-m", "pip", "download", "-q", "--no-deps", "-d", parts, *CUDA_WHEELS)
        for wheel in parts.glob("*.whl"):
            zipfile.ZipFile(wheel).extractall(parts)
        for headers in parts.glob("nvidia/*/include"):
            shutil.copytree(headers, cuda / "include", dirs_exist_ok=True)
        (cuda / "lib64/stubs").mkdir(parents=True)
        shutil.copy(parts / "nvidia/cuda_runtime/lib/libcudart.so.11.0", cuda / "lib64")
        (cuda / "lib64/libcudart.so").symlink_to("libcudart.so.11.0")
        index = lzma.decompress(
            read(f"{images.archive_url('12')}/dists/bookworm/non-free/binary-amd64/Packages.xz")
        ).decode()
        for package, library in DRIVER_LIBRARIES.items():
            (parts / "driver.deb").write_bytes(
                read(f"{images.archive_url('12')}/" + re.search(rf"pool/\S+/{package}_\S+", index)[0])
            )
            images.run("dpkg-deb", "-x", parts / "driver.deb", parts)
            shutil.copy(max(parts.glob(f"usr/**/{library}.so.*.*")), cuda / f"lib64/stubs/{library}.so")
        images.run("tar", "-czf", folder / "cuda.tar.gz", "-C", folder, "cuda")
        shutil.rmtree(parts)
        shutil.rmtree(cuda)

    return images.cached("cuda", CUDA_WHEELS, assemble) / "cuda.tar.gz"
