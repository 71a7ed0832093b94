"""Turn the variables of `nvidia_driver` into a checked request."""

from __future__ import annotations

import re
from typing import NamedTuple

from ...module_utils import values
from ...module_utils.provision import addresses

ROLE = "nvidia_driver"


class Request(NamedTuple):
    install: bool
    source: str
    branch: int | None
    modules: str
    repository: dict[str, str]
    toolkit: bool | str  # a string is the requested version
    cudnn: bool
    nccl: bool
    container_toolkit: bool
    hold: bool | None  # None holds only a driver that the role has installed or upgraded

    @property
    def wants_extras(self) -> bool:
        return bool(self.toolkit or self.cudnn or self.nccl or self.container_toolkit)


def toolkit(value: object) -> bool | str:
    text = values.trimmed(value).lower()
    if re.fullmatch(r"1\d([.-]\d+)?", text):
        return text.replace("-", ".")
    if not (values.unset(value) or text in (*values.YES, *values.NO)):
        raise values.refuse(f"{ROLE}_cuda_toolkit", value, "give true, false, or a version such as '12.9'.")
    return text in values.YES


def branch(value: object) -> int | None:
    if not (values.unset(value) or re.fullmatch(r"[5-9]\d[05]", values.trimmed(value))):
        raise values.refuse(f"{ROLE}_branch", value, "give the first number of a driver's version, such as 580.")
    return None if values.unset(value) else int(values.trimmed(value))


def read(given: values.Variables) -> Request:
    def flag(key: str) -> bool:
        return values.flag(f"{ROLE}_{key}", given.get(key))

    def choice(key: str, *choices: str) -> str:
        return values.choice(f"{ROLE}_{key}", given.get(key) or "auto", ("auto", *choices))

    for shared in ("allow_reboot", "force_proof"):
        values.flag(f"gpunode_{shared}", given.get(shared))
    return Request(
        install=flag("install"),
        source=choice("source", "distribution", "nvidia"),
        branch=branch(given.get("branch")),
        modules=choice("modules", "open", "proprietary"),
        repository=addresses.read(f"{ROLE}_repository", given.get("repository")),
        toolkit=toolkit(given.get("cuda_toolkit")),
        cudnn=flag("cudnn"),
        nccl=flag("nccl"),
        container_toolkit=flag("container_toolkit"),
        hold=values.optional_flag(f"{ROLE}_hold", given.get("hold")),
    )
