"""Choose where one tool comes from: the host, else a binary that runs on it, else its source."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, cast

from .. import values, versions
from ..errors import Refusal
from . import compiled, releases
from .model import CondaLock, Offer, Tool, ToolchainFacts
from .tool_requests import ToolRequest


class Need(NamedTuple):
    """What a build requires of a tool. `span` is a version range, and `by` names that build in error messages."""

    span: str = ""
    by: str = ""
    best: str = ""  # the versions to install if there is a choice
    cuda: str = ""  # for cuDNN, the toolkit's major version
    lld: bool = False  # for clang, it must be able to link with lld


def binaries(request: ToolRequest, host: ToolchainFacts, lock: CondaLock) -> list[Offer]:
    if request.binary:
        return [{"version": request.span, "file": request.binary}]
    locked = [
        cast(Offer, {**each, "glibc": lock["glibc"]}) for each in lock["binaries"] if each["tool"] == request.name
    ]
    known = [
        *(locked if host["architecture"] == "x86_64" else []),
        *releases.binaries(request.name, host["architecture"]),
    ]
    return [each for each in known if versions.numbers(host["glibc"]) >= versions.numbers(each["glibc"])]


def sources(request: ToolRequest) -> list[Offer]:
    known = {request.span: request.source} if request.source else releases.sources(request.name)
    return [{"version": version, "source": each} for version, each in known.items() if request.name in compiled.RECIPES]


def offers(request: ToolRequest, host: ToolchainFacts, lock: CondaLock) -> list[Offer]:
    """Every available version of the tool, in order of preference."""

    def newest_first(listed: Sequence[Offer]) -> list[Offer]:
        return sorted(listed, key=lambda each: [-number for number in versions.numbers(each["version"])])

    by_origin = {
        "host": cast("list[Offer]", host["tools"].get(request.name, [])),
        "binary": newest_first(binaries(request, host, lock)),
        "source": newest_first(sources(request)),
    }
    return [{**offer, "origin": origin} for origin in request.origins for offer in by_origin[origin]]


def fits(offer: Tool, need: Need) -> bool:
    same_cuda = not need.cuda or offer.get("cuda", need.cuda) == need.cuda
    return same_cuda and (offer.get("lld", True) or not need.lld) and versions.within(offer["version"], need.span)


def refusal(request: ToolRequest, need: Need, offered: Sequence[Offer]) -> Refusal:
    fitting = dict.fromkeys(f"{each['version']} ({each['origin']})" for each in offered if fits(each, need))
    demand = f"{need.by} needs {request.name} {need.span}{' with lld' * need.lld}. " if need.span else ""
    if request.origins == ("host",):
        where = request.path or "the host"
        seen = f"only {', '.join(each['version'] for each in offered)}" if offered else "no complete, working version"
        fix = f"{demand}In {where} there is {seen}. Give another path, or let the role install the tool."
        return values.refuse(request.variable, request.path or request.span, fix)
    choices = f"Take one of {', '.join(fitting)}, or give" if fitting else "No download is known for this host, so give"
    return values.refuse(
        request.variable, request.span, f"{demand}{choices} a fitting version with its path, binary or source."
    )


def choose(request: ToolRequest, need: Need, host: ToolchainFacts, lock: CondaLock) -> Offer:
    offered = offers(request, host, lock)
    fitting = [offer for offer in offered if fits(offer, need) and versions.within(offer["version"], request.span)]
    if not fitting:
        raise refusal(request, need, offered)
    alike = [offer for offer in fitting if offer["origin"] == fitting[0]["origin"]]
    return next((offer for offer in alike if versions.within(offer["version"], need.best)), alike[0])
