"""TensorFlow's releases, and what each is built with. docs/tensorflow.md says where the figures come from."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from .. import versions
from ..build.model import GivenSource
from . import capabilities

# From Spack's recipe py_tensorflow. That of 2.21.0 is in EasyBuild's and Homebrew's.
CHECKSUMS = {
    "2.4.1": "f681331f8fc0800883761c7709d13cda11942d4ad5ff9f44ad855e9dc78387e0",
    "2.4.4": "f1abc3ed92c3ce955db2a7db5ec422a3a98f015331183194f97b99fe77a09bb4",
    "2.5.3": "58d69b7163f7624debc243750976d27fa7dddbc6fb7c5215aec94732bcc670e1",
    "2.6.5": "305da42845ac584a42494e521c92a88ce92ee47d93022d4c0bb45180b5c19a8c",
    "2.7.4": "75b2e40a9623df32da16d8e97528f5e02e4a958e23b1f2ee9637be8eec5d021b",
    "2.8.4": "c08a222792bdbff9da299c7885561ee27b95d414d1111c426efac4ccdce92cde",
    "2.9.3": "59d09bd00eef6f07477eea2f50778582edd4b7b2850a396f1fd0c646b357a573",
    "2.10.1": "622a92e22e6f3f4300ea43b3025a0b6122f1cc0e2d9233235e4c628c331a94a3",
    "2.11.1": "624ed1cc170cdcc19e8a15d8cdde989a9a1c6b0534c90b38a6b2f06fb2963e5f",
    "2.12.1": "6bc4600cc0b88e9e40f1800096f5bddbbd3b6e5527a030dea631b87f2ae46b5b",
    "2.13.0": "e58c939079588623e6fa1d054aec2f90f95018266e0a970fd353a5244f5173dc",
    "2.13.1": "89c07aebd4f41fbe0d08cc88aef00305542134f2f16d3b62918dc3c1182f33e2",
    "2.14.0": "ce357fd0728f0d1b0831d1653f475591662ec5bca736a94ff789e6b1944df19f",
    "2.14.1": "6b31ed347ed7a03c45b906aa41628ac91c3db7c84cb816971400d470e58ba494",
    "2.15.0": "9cec5acb0ecf2d47b16891f8bc5bc6fbfdffe1700bdadc0d9ebe27ea34f0c220",
    "2.15.1": "f36416d831f06fe866e149c7cd752da410a11178b01ff5620e9f265511ed57cf",
    "2.16.1": "c729e56efc945c6df08efe5c9f5b8b89329c7c91b8f40ad2bb3e13900bd4876d",
    "2.16.2": "023849bf253080cb1e4f09386f5eb900492da2288274086ed6cfecd6d99da9eb",
    "2.17.0": "9cc4d5773b8ee910079baaecb4086d0c28939f024dd74b33fc5e64779b6533dc",
    "2.17.1": "2d3cfb48510f92f3a52fb05b820481c6f066a342a9f5296fe26d72c4ea757700",
    "2.18.0": "d7876f4bb0235cac60eb6316392a7c48676729860da1ab659fb440379ad5186d",
    "2.18.1": "467c512b631e72ad5c9d5c16b23669bcf89675de630cfbb58f9dde746d34afa8",
    "2.19.0": "4691b18e8c914cdf6759b80f1b3b7f3e17be41099607ed0143134f38836d058e",
    "2.19.1": "fcfb3e88ab3eebdbab98a03c869a4d2616d52ea166c8d8021de1ef921b47be8d",
    "2.20.0": "a640d1f97be316a09301dfc9347e3d929ad4d9a2336e3ca23c32c93b0ff7e5d0",
    "2.21.0": "ef3568bb4865d6c1b2564fb5689c19b6b9a5311572cd1f2ff9198636a8520921",
}
# docs/tensorflow.md gives the evidence for this choice.
DEFAULT = "2.18.1"


class Row(NamedTuple):
    """The tools of one series. A tool has a range of accepted versions; `best_` is the version that is preferred."""

    bazel: str
    python: str
    gcc: str
    clang: str  # empty if upstream tested this series with gcc
    best_clang: str
    cuda: str
    best_cuda: str
    cudnn: str
    best_cudnn: str


TABLE = """
series  bazel  python         gcc         clang      best  cuda           best    cudnn       best
2.4     3.1.0  3.8            >=7.3,<=10  -          -     >=11.0,<=11.4  11.1    8           8.0
2.5     3.7.2  >=3.8,<=3.9    >=7.3,<=10  -          -     >=11.2,<=11.4  11.2    >=8.1,<=8   8.2
2.6     3.7.2  >=3.8,<=3.9    >=7.3,<=12  -          -     >=11.2,<=11.4  11.2    >=8.1,<=8   8.2
2.7     3.7.2  >=3.8,<=3.9    >=7.3,<=12  -          -     >=11.2,<=11.4  11.2    >=8.1,<=8   8.2
2.8     4.2.1  >=3.8,<=3.10   >=7.3,<=12  -          -     >=11.2,<=11.7  11.2    >=8.1,<=8   8.2
2.9     5.0.0  >=3.8,<=3.10   >=9.3,<=12  -          -     >=11.2,<=11.7  11.2    >=8.1,<=8   8.2
2.10    5.1.1  >=3.8,<=3.10   >=9.3,<=12  -          -     >=11.2,<=11    11.2    >=8.1,<=8   8.2
2.11    5.3.0  >=3.8,<=3.10   >=9.3,<=12  -          -     >=11.2,<=11    11.2    >=8.1,<=8   8.2
2.12    5.3.0  >=3.8,<=3.11   >=9.3,<=12  -          -     >=11.8,<=12.1  11.8    >=8.6,<=8   8.6
2.13    5.3.0  >=3.8,<=3.11   >=9.3,<=12  16         16    >=11.8,<=12.2  11.8    >=8.6,<=8   8.6
2.14    6.1.0  >=3.9,<=3.11   >=9.3,<=12  16         16    >=11.8,<=12.2  11.8    >=8.7,<=8   8.7
2.15    6.1.0  >=3.9,<=3.11   >=9.3,<=13  >=16,<=17  16    >=12.2,<=12    12.2    8.9         8.9
2.16    6.5.0  >=3.9,<=3.12   >=9.3,<=13  >=16,<=18  17    >=12.3,<=12    12.3    8.9         8.9
2.17    6.5.0  >=3.9,<=3.12   >=12,<=13   >=16,<=18  17    >=12.3,<=12    12.3    8.9         8.9
2.18    6.5.0  >=3.9,<=3.12   >=12,<=13   >=16,<=18  17    >=12.5,<=12.6  12.5.1  >=9.3,<=9   9.3.0
2.19    6.5.0  >=3.9,<=3.12   12          >=16,<=18  18    >=12.5,<=12.6  12.5.1  >=9.3,<=9   9.3.0
2.20    7.4.1  >=3.9,<=3.13   >=12,<=14   >=17,<=19  18    >=12.5,<=12.8  12.5.1  >=9.3,<=9   9.3.0
2.21    7.7.0  >=3.10,<=3.13  >=12,<=14   >=17,<=19  18    >=12.5,<=12    12.5.1  >=9.3,<=9   9.3.0
2.22    7.7.0  >=3.10,<=3.14  >=12,<=14   >=17,<=19  18    >=12.5,<=12    12.5.1  >=9.10,<=9  9.10.0
"""
ROWS = {
    series: Row(*("" if cell == "-" else cell for cell in cells))
    for series, *cells in map(str.split, TABLE.strip().splitlines()[1:])
}
FIXES = {"2.4": ("2.4-static-libstdcxx.patch", "2.4-flatc-environment.patch")}
# The Python packages for the wheel's setup.py, and for the build in releases without a hermetic Python.
FOR_PACKING = ("setuptools==69.5.1", "wheel==0.38.4")
FOR_BUILDING = (
    *("keras-preprocessing==1.1.2", "six==1.16.0", "packaging==24.2", "opt-einsum==3.3.0", "requests==2.31.0"),
    *("urllib3==1.26.20", "idna==3.7", "certifi==2024.8.30", "charset-normalizer==3.3.2"),
)
# The wheel runs with this NumPy or a later one.
NUMPY = {"<=2.6": "numpy==1.19.5", "<=2.11": "numpy==1.21.6", "<=2.13": "numpy==1.23.5"}
# Version bounds that the wheel needs, but may not declare.
BOUNDS = {"<=2.11": "protobuf<3.20", "<=2.17": "numpy<2"}
CONSTRAINTS = "constraints.txt"


def row_of(version: str) -> Row:
    """A tree that is newer than the table starts from the last row."""
    return ROWS.get(versions.series(version), [*ROWS.values()][-1])


def default(in_use: str | None, gpus: Sequence[str]) -> str:
    """Keep the release that the host has built. Otherwise take the first from DEFAULT on that supports its GPUs."""
    if in_use in CHECKSUMS:
        return in_use
    latest_of_series = {versions.series(version): version for version in CHECKSUMS}.values()
    later = (each for each in latest_of_series if versions.numbers(each) >= versions.numbers(DEFAULT))
    return next((each for each in later if capabilities.toolkits(row_of(each).cuda, gpus)), DEFAULT)


def download(version: str) -> GivenSource:
    url = f"https://github.com/tensorflow/tensorflow/archive/refs/tags/v{version}.tar.gz"
    return {"url": url, "sha256": CHECKSUMS[version]}


def build_pins(version: str) -> list[str]:
    numpy = [pin for span, pin in NUMPY.items() if versions.within(version, span)]
    return [numpy[0], *FOR_BUILDING] if numpy else []


def every_pin() -> list[tuple[int, str]]:
    return [(minor, pin) for minor in range(8, 12) for pin in (*FOR_PACKING, *FOR_BUILDING, *NUMPY.values())]
