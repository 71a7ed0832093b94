"""The sets of packages that work together, and which of them fits a host. Run bin/lock-wheels after a change."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from .. import values, versions
from .model import ChainerFacts, Cuda

# By Python's minor version. NumPy 1 is what Chainer was written for; Python 3.13 has none.
NUMPY = {8: "1.23.5", 9: "1.26.4", 10: "1.26.4", 11: "1.26.4", 12: "1.26.4", 13: "2.2.6"}
COMMON = (
    *("setuptools==75.3.4", "pip==25.0.1", "six==1.17.0", "filelock==3.16.1", "typing-extensions==4.12.2"),
    # The last release that can load the generated code of Chainer's Caffe importer.
    "protobuf==3.20.3",
)
FOR_CHAINERX = {"pybind11": "pybind11==2.13.6", "openblas": "scipy-openblas32==0.3.29.0.0"}
FASTRLOCK = "fastrlock==0.8.3"


class Profile(NamedTuple):
    name: str
    pythons: Sequence[int]
    cudas: Sequence[str] = ()
    pins: Sequence[str] = ()

    def cuda_pins(self, cuda: str) -> list[str]:
        return [*(pin.format(cuda=cuda.replace(".", "")) for pin in self.pins), FASTRLOCK]

    def serves(self, cuda: str) -> bool:
        return cuda in self.cudas or cuda.partition(".")[0] in self.cudas

    @property
    def needs(self) -> str:
        pythons = " to ".join(dict.fromkeys(f"3.{minor}" for minor in (self.pythons[0], self.pythons[-1])))
        return f"Python {pythons}" + (f" and CUDA {', '.join(self.cudas)}" if self.cudas else "")


CPU = Profile("cpu", range(8, 14))
GPU = (
    # CuPy 7 is the one that Chainer asks for. Its wheels hold NCCL.
    Profile("legacy", [8], ("9.2", "10.0", "10.1", "10.2", "11.0"), ["cupy-cuda{cuda}==7.8.0"]),
    Profile(
        "cuda11",
        range(9, 14),
        [f"11.{minor}" for minor in range(2, 9)],
        ["cupy-cuda11x==13.6.0", "nvidia-nccl-cu11==2.21.5"],
    ),
    Profile("cuda12", range(9, 14), ["12"], ["cupy-cuda12x==13.6.0", "nvidia-nccl-cu12==2.27.7"]),
    Profile("cuda13", range(9, 14), ["13"], ["cupy-cuda13x==13.6.0", "nvidia-nccl-cu13==2.28.3"]),
)
NAMES = [profile.name for profile in (CPU, *GPU)]
# From each CUDA release on: the oldest compute capability that it compiles for, and the newest generation.
CAPABILITIES = {
    (9, 2): ((3, 0), 7),
    (11, 0): ((3, 5), 8),
    (11, 8): ((3, 5), 9),
    (12, 0): ((5, 0), 9),
    (12, 8): ((5, 0), 12),
    (13, 0): ((7, 5), 12),
}


def settings(cuda: Cuda) -> dict[str, str]:
    """Turn cuDNN off if CuPy cannot load it. Otherwise every rank warns at start-up that it uses Chainer's own kernels.

    CuPy's wheels include cuDNN up to CUDA 10.2, use the host's cuDNN 8 for CUDA 11 and 12, and have none for CUDA 13.
    """
    has_cudnn = versions.within(cuda["version"], "<13" if cuda["has_cudnn_8"] else "<11")
    return {} if has_cudnn else {"CHAINER_CUDNN": "0"}


def base_pins(minor: int) -> list[str]:
    return [f"numpy=={NUMPY[minor]}", *COMMON]


def every_pin() -> set[tuple[int, str]]:
    on_gpus = {
        (minor, pin) for each in GPU for minor in each.pythons for cuda in each.cudas for pin in each.cuda_pins(cuda)
    }
    return on_gpus | {(minor, pin) for minor in CPU.pythons for pin in (*base_pins(minor), *FOR_CHAINERX.values())}


def runs_on(cuda: str, capabilities: Sequence[str]) -> bool:
    since = max((release for release in CAPABILITIES if release <= (*versions.numbers(cuda), 0)[:2]), default=None)
    oldest, newest = CAPABILITIES[since] if since else ((99, 0), 0)
    return all(oldest <= versions.numbers(each) and versions.numbers(each)[0] <= newest for each in capabilities)


def nearest(cuda: str | None, minor: int, capabilities: Sequence[str]) -> str:
    """Suggest the working combination that needs the fewest changes, and among those the closest CUDA version."""

    def as_number(version: str) -> float:
        major, rest = (*versions.numbers(version), 0)[:2]
        return major + rest / 10

    releases = [(each, {"12": "12.9", "13": "13.0"}.get(one, one)) for each in GPU for one in each.cudas]
    releases += [(each, cuda) for each in GPU if cuda and each.serves(cuda)]
    fitting = [(each, release) for each, release in releases if runs_on(release, capabilities)]
    if not fitting:
        return "No profile serves these GPUs together; chainermn_env_profile=cpu works without them."
    profile, release = min(
        fitting,
        key=lambda pair: (
            (pair[1] != cuda) + (minor not in pair[0].pythons),
            abs(as_number(pair[1]) - as_number(cuda or "13")),
        ),
    )
    python = min(profile.pythons, key=lambda each: abs(each - minor))
    return (
        f"The nearest that works is {profile.name}, with CUDA {release} (openmpi_cuda_toolkit) and Python 3.{python} "
        "(chainermn_env_python); or use chainermn_env_profile=cpu."
    )


def obstacle(profile: Profile | None, cuda: Cuda | None, minor: int, capabilities: Sequence[str]) -> str | None:
    if not cuda:
        return "the host has no CUDA toolkit"
    if not profile:
        return f"no profile has a CuPy for CUDA {cuda['version']}"
    if not (profile.serves(cuda["version"]) and minor in profile.pythons):
        return f"{profile.name} needs {profile.needs}, and the host has Python 3.{minor} and CUDA {cuda['version']}"
    if not runs_on(cuda["version"], capabilities):
        return f"CUDA {cuda['version']} cannot compile for compute capability {', '.join(capabilities)}"
    return (
        f"the toolkit in {cuda['home']} lacks {', '.join(cuda['lacks'])}, which CuPy needs" if cuda["lacks"] else None
    )


def choose(asked: str, host: ChainerFacts) -> Profile:
    """On a host without a GPU, such as an image build, a complete CUDA toolkit is enough to select a GPU profile."""
    cuda, minor, capabilities = host["toolkit"], host["python"]["version"][1], host["capabilities"]
    if minor not in CPU.pythons:
        fix = f"it is Python 3.{minor}. The nearest that works is 3.{CPU.pythons[-1]}: name such an interpreter."
        raise values.refuse("chainermn_env_python", host["python"]["base"], fix)
    if asked == "cpu" or (asked == "auto" and not host["has_gpu"] and (not cuda or cuda["lacks"])):
        return CPU
    fitting = (
        each for each in GPU if each.name == asked or (asked == "auto" and cuda and each.serves(cuda["version"]))
    )
    profile = next(fitting, None)
    fault = obstacle(profile, cuda, minor, capabilities)
    if fault or not profile:
        raise values.refuse(
            "chainermn_env_profile",
            asked,
            f"{fault}. {nearest(cuda['version'] if cuda else None, minor, capabilities)}",
        )
    return profile
