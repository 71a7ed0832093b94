"""Turn the variables of `openmpi_cuda` into a checked request."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from .. import values, versions
from ..build import recipe, source
from ..build.model import GivenPatch, GivenSource
from . import releases


class Package(NamedTuple):
    """What the user asks of one source build. `asked` may be a series, such as 4.1."""

    variable: str
    asked: str
    source: GivenSource
    patches: list[GivenPatch]
    options: list[str]

    @property
    def customised(self) -> bool:
        return bool(self.source or self.patches or self.options)

    def release(self, known: Mapping[str, str], download: Callable[[str], GivenSource]) -> tuple[str, GivenSource]:
        """The exact version, and its source."""
        name = f"{self.variable}_version"
        if self.source:
            in_name = re.search(r"\d+\.\d+\.\d+", source.file_name(str(self.source.get("url", ""))))
            version = in_name[0] if in_name else self.asked
            if len(versions.numbers(version)) < 3 or not releases.is_in(version, self.asked):
                fix = f"give the full version of what {self.variable}_source holds, such as {next(iter(known))}."
                raise values.refuse(name, self.asked, fix)
            return version, self.source
        for version in known:
            if releases.is_in(version, self.asked):
                return version, {**download(version), "variable": f"{self.variable}_source"}
        fix = (
            f"its checksum is not known to this collection. Use {', '.join(known)} "
            f"(in quotes: YAML reads 1.20 as 1.2), or give url and sha256 in {self.variable}_source."
        )
        raise values.refuse(name, self.asked, fix)


class Request(NamedTuple):
    openmpi: Package
    ucx: Package
    use_ucx: bool | str  # a string is the folder of an existing UCX
    existing: bool | str
    toolkit: str | None
    cuda: bool
    env: dict[str, str]
    mca: dict[str, str | None]
    pythons: list[str]
    mpi4py_source: GivenSource
    install_packages: bool
    force_proof: bool

    def without_cuda(self) -> Request:
        """UCX is left out too, because it is built only for GPU transfers."""
        return self._replace(cuda=False, toolkit=None, use_ucx=False)


def package(variable: str, given: values.Variables, key: str, usual: str) -> Package:
    asked = given.get(f"{key}version")
    version = usual if values.unset(asked) else values.trimmed(asked).lower().lstrip("v")
    if version and not re.fullmatch(r"\d+(\.\d+){0,2}((a|b|rc)\d+)?", version):
        raise values.refuse(f"{variable}_version", asked, "give a version, or the start of one, such as 4.1.")
    patches = source.given_patches(f"{variable}_patches", given.get(f"{key}patches"))
    return Package(
        variable,
        version,
        source.given(f"{variable}_source", given.get(f"{key}source")),
        patches,
        recipe.words(f"{variable}_options", given.get(f"{key}options")),
    )


def flag_or_folder(name: str, value: object) -> bool | str:
    text = values.trimmed(value)
    if text.startswith(("/", "~")):
        return text
    if text.lower() not in (*values.YES, *values.NO):
        raise values.refuse(name, value, "give true, false, or the folder of an install.")
    return values.flag(name, value)


def mca(given: object) -> dict[str, str | None]:
    settings: dict[str, str | None] = {}
    for key, value in values.mapping("openmpi_cuda_mca", given).items():
        if not re.fullmatch(r"\w+", key) or re.search(r"[\r\n#]", values.trimmed(value)):
            raise values.refuse(
                f"openmpi_cuda_mca.{key}", value, "a parameter has a one-word name and a one-line value."
            )
        text = str(int(value)) if isinstance(value, bool) else values.trimmed(value)
        settings[key.lower()] = None if values.unset(value) else text
    return settings


def normalise(given: values.Variables) -> Request:
    pythons = given.get("pythons")
    listed = values.trimmed(pythons).split(",") if isinstance(pythons, str) else pythons
    names = [values.trimmed(name) for name in values.sequence("openmpi_cuda_pythons", listed) if not values.unset(name)]
    ucx = package("openmpi_cuda_ucx", given, "ucx_", "")
    toolkit = None if values.unset(given.get("toolkit")) else values.trimmed(given["toolkit"])
    asked = Request(
        openmpi=package("openmpi_cuda", given, "", "5"),
        ucx=ucx if ucx.asked or ucx.source else ucx._replace(asked="1.19"),
        use_ucx=flag_or_folder("openmpi_cuda_ucx", given.get("ucx", True)),
        existing=flag_or_folder("openmpi_cuda_existing", given.get("existing", True)),
        toolkit=toolkit,
        cuda=True,
        env=recipe.environment("openmpi_cuda_env", given.get("env")),
        mca=mca(given.get("mca")),
        pythons=list(dict.fromkeys(names)),
        mpi4py_source=source.given("openmpi_cuda_mpi4py_source", given.get("mpi4py_source")),
        install_packages=values.flag("openmpi_cuda_install_packages", given.get("install_packages", True)),
        force_proof=values.flag("gpunode_force_proof", given.get("force_proof")),
    )
    return asked.without_cuda() if (toolkit or "").lower() == "none" else asked
