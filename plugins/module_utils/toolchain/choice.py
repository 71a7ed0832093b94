"""Choose where one tool comes from: the host, else a binary that runs on it, else its source."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, cast

from .. import values, versions
from ..errors import Refusal
from . import compiled, releases
from .model import CondaLock, Offer, Tool, ToolchainFacts
from .wishes import Wish


class Need(NamedTuple):
    """What a build requires of a tool. `span` is a version range, and `by` names that build in error messages."""

    span: str = ""
    by: str = ""
    best: str = ""  # the versions to install if there is a choice
    cuda: str = ""  # for cuDNN, the toolkit's major version
    lld: bool = False  # for clang, it must be able to link with lld


def binaries(wish: Wish, host: ToolchainFacts, lock: CondaLock) -> list[Offer]:
    if wish.binary:
        return [{"version": wish.span, "file": wish.binary}]
    locked = [cast(Offer, {**each, "glibc": lock["glibc"]}) for each in lock["binaries"] if each["tool"] == wish.name]
    known = [*(locked if host["architecture"] == "x86_64" else []), *releases.binaries(wish.name, host["architecture"])]
    return [each for each in known if versions.numbers(host["glibc"]) >= versions.numbers(each["glibc"])]


def sources(wish: Wish) -> list[Offer]:
    known = {wish.span: wish.source} if wish.source else releases.sources(wish.name)
    return [{"version": version, "source": each} for version, each in known.items() if wish.name in compiled.RECIPES]


def offers(wish: Wish, host: ToolchainFacts, lock: CondaLock) -> list[Offer]:
    """Every available version of the tool, in order of preference."""

    def newest_first(listed: Sequence[Offer]) -> list[Offer]:
        return sorted(listed, key=lambda each: [-number for number in versions.numbers(each["version"])])

    by_origin = {
        "host": cast("list[Offer]", host["tools"].get(wish.name, [])),
        "binary": newest_first(binaries(wish, host, lock)),
        "source": newest_first(sources(wish)),
    }
    return [{**offer, "origin": origin} for origin in wish.origins for offer in by_origin[origin]]


def fits(offer: Tool, need: Need) -> bool:
    same_cuda = not need.cuda or offer.get("cuda", need.cuda) == need.cuda
    return same_cuda and (offer.get("lld", True) or not need.lld) and versions.within(offer["version"], need.span)


def refusal(wish: Wish, need: Need, offered: Sequence[Offer]) -> Refusal:
    fitting = dict.fromkeys(f"{each['version']} ({each['origin']})" for each in offered if fits(each, need))
    demand = f"{need.by} needs {wish.name} {need.span}{' with lld' * need.lld}. " if need.span else ""
    if wish.origins == ("host",):
        where = wish.path or "the host"
        seen = f"only {', '.join(each['version'] for each in offered)}" if offered else "no complete, working version"
        fix = f"{demand}In {where} there is {seen}. Give another path, or let the role install the tool."
        return values.refuse(wish.variable, wish.path or wish.span, fix)
    choices = f"Take one of {', '.join(fitting)}, or give" if fitting else "No download is known for this host, so give"
    return values.refuse(
        wish.variable, wish.span, f"{demand}{choices} a fitting version with its path, binary or source."
    )


def choose(wish: Wish, need: Need, host: ToolchainFacts, lock: CondaLock) -> Offer:
    offered = offers(wish, host, lock)
    fitting = [offer for offer in offered if fits(offer, need) and versions.within(offer["version"], wish.span)]
    if not fitting:
        raise refusal(wish, need, offered)
    alike = [offer for offer in fitting if offer["origin"] == fitting[0]["origin"]]
    return next((offer for offer in alike if versions.within(offer["version"], need.best)), alike[0])
