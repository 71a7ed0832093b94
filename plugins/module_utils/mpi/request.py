"""Turn the variables of `openmpi_cuda` into a checked request."""

from __future__ import annotations

import re
from typing import NamedTuple

from .. import values
from ..build import recipe, source, source_request
from ..build.model import GivenSource

METHODS = ("auto", "prebuilt", "source")


class Request(NamedTuple):
    method: str
    openmpi: source_request.SourceRequest
    ucx: source_request.SourceRequest
    names_ucx: bool  # a variable gives the version, the source, patches or options of UCX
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
    ucx = source_request.read("openmpi_cuda_ucx", given, "ucx_", "")
    toolkit = None if values.unset(given.get("toolkit")) else values.trimmed(given["toolkit"])
    asked = Request(
        method=values.choice("openmpi_cuda_method", given.get("method", "auto"), METHODS),
        names_ucx=bool(ucx.asked or ucx.customised),
        openmpi=source_request.read("openmpi_cuda", given, "", "5"),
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
