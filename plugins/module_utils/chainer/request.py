"""Turn the variables of `chainermn_env` into a checked request."""

from __future__ import annotations

from typing import NamedTuple

from .. import values
from ..build import recipe, source
from ..build.model import GivenSource
from ..toolchain import tool_requests
from . import profiles

ROLE = "chainermn_env"


class Request(NamedTuple):
    name: str
    path: object
    python: str | None
    profile: str
    chainerx: str | None  # native or cuda
    cudnn: object
    abseil_source: GivenSource
    env: dict[str, str]
    tools: dict[str, tool_requests.ToolRequest]
    data: object
    force_proof: bool


def back_end(value: object) -> str | None:
    word = values.trimmed(value).lower()
    if values.unset(value) or word in values.NO:
        return None
    return "native" if word in values.YES else values.choice(f"{ROLE}_chainerx", value, ("false", "native", "cuda"))


def read(given: values.Variables) -> Request:
    return Request(
        name=values.identifier(f"{ROLE}_name", given.get("name") or "chainermn"),
        path=given.get("path"),
        python=None if values.unset(given.get("python")) else values.trimmed(given["python"]),
        profile=values.choice(f"{ROLE}_profile", given.get("profile") or "auto", ("auto", *profiles.NAMES)),
        chainerx=back_end(given.get("chainerx")),
        cudnn=given.get("cudnn"),
        abseil_source=source.given(f"{ROLE}_abseil_source", given.get("abseil_source")),
        env=recipe.environment(f"{ROLE}_chainerx_env", given.get("chainerx_env")),
        tools=tool_requests.read(f"{ROLE}_tools", given.get("tools")),
        data=given.get("data"),
        force_proof=values.flag("gpunode_force_proof", given.get("force_proof")),
    )
