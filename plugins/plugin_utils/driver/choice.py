"""Choose the package source, the driver branch and the kind of kernel module that support every GPU of the host."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ...module_utils import values
from ...module_utils.driver.model import Card, DriverFacts
from ...module_utils.errors import Refusal
from ...module_utils.hardware.gpus import FIRST_TURING
from .model import Source, System
from .request import ROLE, Request

# The first PCI device id of each generation, from the lists of supported GPUs that come with the drivers.
FIRST_MAXWELL, FIRST_BLACKWELL = 0x1340, 0x2900
# The first branch for each model that came after the rest of its generation: H200, H200 NVL, RTX PRO 6000 Server, B300.
OLDEST_BRANCH = {0x2335: 550, 0x233B: 565, 0x2BB5: 575, 0x3182: 580}
LAST_BRANCH_BEFORE_TURING = 580
# The first branch whose open kernel modules also support GeForce and workstation cards.
OPEN_FOR_ALL = 545


class Choice(NamedTuple):
    source: str
    branch: int
    modules: str
    packages: list[str]


def before_turing(cards: Sequence[Card]) -> bool:
    return any(card["id"] < FIRST_TURING for card in cards)


def why_unsupported(branch: int, cards: Sequence[Card]) -> str | None:
    """Why a driver branch does not support these GPUs, or None if it supports them all."""
    for card in cards:
        oldest = OLDEST_BRANCH.get(card["id"], 570 if card["id"] >= FIRST_BLACKWELL else 0)
        if branch < oldest:
            return f"the GPU at {card['address']} needs branch {oldest} or newer, not {branch}"
        if before_turing([card]) and branch > LAST_BRANCH_BEFORE_TURING:
            return f"the GPU at {card['address']} needs branch {LAST_BRANCH_BEFORE_TURING} or older, not {branch}"
    return None


def why_unusable(offer: Source | None, asked: Request, host: DriverFacts) -> str | None:
    """Why the driver cannot be installed from this package source, or None if it can."""
    if not (offer and "branch" in offer):
        return f"no packages of it are known for {host['system']['id']} {host['system']['version']}"
    if offer.get("one_branch") and asked.branch not in (None, offer["branch"]):
        return f"it has only branch {offer['branch']}, and {ROLE}_branch is {asked.branch}"
    if asked.branch and asked.branch < offer.get("oldest_branch", 0):
        return f"it can be held to branch {offer['oldest_branch']} or newer only, and {ROLE}_branch is {asked.branch}"
    if host["nvswitch"] and host["nvswitch"] not in offer["nvswitch"]:
        return "it lacks the fabric manager that this host's NVSwitch needs"
    return why_unsupported(asked.branch or offer["branch"], host["cards"])


def kind_of_modules(asked: Request, branch: int, cards: Sequence[Card]) -> str:
    closed_only = before_turing(cards) or (branch < OPEN_FOR_ALL and not all(card["datacenter"] for card in cards))
    open_only = any(card["id"] >= FIRST_BLACKWELL for card in cards)
    if closed_only and open_only:
        raise Refusal("No kernel module drives both a Blackwell GPU and one older than Turing. Take one of them out.")
    possible = ["proprietary"] if closed_only else ["open"] if open_only else ["open", "proprietary"]
    if asked.modules not in ("auto", *possible):
        fix = f"branch {branch} drives this host's GPUs only with the {possible[0]} ones. Unset it."
        raise values.refuse(f"{ROLE}_modules", asked.modules, fix)
    return possible[0] if asked.modules == "auto" else asked.modules


def choose(asked: Request, host: DriverFacts, system: System) -> Choice:
    for card in host["cards"]:
        if card["id"] < FIRST_MAXWELL:
            raise Refusal(f"The GPU at {card['address']} is Kepler or older. Install its legacy driver yourself.")
    # NVIDIA's toolkits may be newer than the distribution's driver can run.
    preferred = ["nvidia", "distribution"] if asked.wants_extras else ["distribution", "nvidia"]
    offers, reasons = {"distribution": system.get("distribution"), "nvidia": system.get("nvidia")}, {}
    for source in preferred if asked.source == "auto" else [asked.source]:
        offer = offers[source]
        reasons[source] = why_unusable(offer, asked, host)
        if offer and not reasons[source]:
            branch = asked.branch or offer["branch"]
            modules = kind_of_modules(asked, branch, host["cards"])
            names = offer["open"] if modules == "open" else offer["proprietary"]
            return Choice(source, branch, modules, [name.format(branch=branch) for name in names])
    why = "; ".join(f"{source} cannot be used, because {reason}" for source, reason in reasons.items())
    raise values.refuse(f"{ROLE}_source", asked.source, f"{why}. Change it or {ROLE}_branch, or install one yourself.")
