"""Decide whether a host gets the distribution's Slurm or a build, and plan that build or an upgrade."""

from __future__ import annotations

import time
from collections.abc import Iterator, Mapping
from typing import TypedDict

from ...module_utils import values, versions
from ...module_utils.build import source_request
from ...module_utils.build.model import GivenSource, Recipe
from ...module_utils.build.source_request import SourceRequest
from ...module_utils.errors import Refusal
from ...module_utils.facts.model import HostFacts
from ...module_utils.slurm import built, paths, releases
from ...module_utils.slurm.model import SlurmFacts
from ...module_utils.slurm.paths import ROLE
from . import recipe

OVERRIDES = {"gpunode_prefix": built.PREFIX, "gpunode_build_cache": "", "gpunode_build_dir": ""}


class BuildPlan(TypedDict):
    recipes: list[Recipe]  # in the order in which they come into use
    packages: list[str]  # what they need
    overrides: dict[str, str]  # for the variables that all builds share


class InstallPlan(BuildPlan):
    facts: HostFacts  # as if the build were already installed


class UpgradePlan(BuildPlan):
    changes: list[str]
    wait_minutes: int
    replaced_packages: list[str]


def read(variables: Mapping[str, object], usual: str = releases.CURRENT) -> tuple[str, SourceRequest]:
    """Return "auto", "distribution" or "upstream", and what to build."""
    given = variables.get("source")
    is_own = isinstance(given, Mapping) and bool(given)
    asked = source_request.read(
        ROLE, {"version": variables.get("version"), "source": given if is_own else None}, "", usual
    )
    if is_own:
        return "upstream", asked
    return values.choice(f"{ROLE}_source", given or "auto", ("auto", "distribution", "upstream")), asked


def plan_build(facts: HostFacts, asked: SourceRequest, between: list[str]) -> BuildPlan:
    host, munge_prefix = facts["slurm"], facts["munge"]["prefix"] if "munge" in facts else None
    missing = host["origin"]["missing_for_build"]
    if missing is None:
        fix = f"Install Slurm yourself, and name its folder in {ROLE}_prefix."
        raise Refusal(f"The packages that building Slurm needs are not known for {host['origin']['system']}. {fix}")
    wanted = {f"{recipe.NAME}-{releases.release(each)}": (each, recipe.download(each)) for each in between}
    wanted[recipe.NAME] = asked.release(releases.SOURCES, recipe.download)
    return BuildPlan(
        recipes=[recipe.slurm(name, *each, host["config_dir"], munge_prefix) for name, each in wanted.items()],
        packages=[name for name in missing if not (munge_prefix and "munge" in name)],
        overrides=OVERRIDES,
    )


def builds(kind: str, variables: Mapping[str, object], host: SlurmFacts, lead: SlurmFacts) -> bool:
    """A new node follows its controller, and a host with a queue from an earlier install gets a Slurm that reads it."""
    if kind != "auto":
        return kind == "upstream"
    if lead["installed"]:
        return lead["origin"]["is_built"]
    saved = lead["state_version"] and releases.release_of(lead["state_version"])
    if saved and releases.can_follow(releases.CURRENT, saved) != releases.can_follow(host["version"], saved):
        return releases.can_follow(releases.CURRENT, saved)
    return lead["origin"]["builds_by_default"] or not values.unset(variables.get("version"))


def plan_install(variables: Mapping[str, object], facts: HostFacts, lead: SlurmFacts) -> InstallPlan:
    """Plan for a host without Slurm, or for the controller of such a host. `lead` describes that controller."""
    host, is_led = facts["slurm"], lead["installed"] and lead["origin"]["is_built"]
    kind, asked = read(variables, lead["version"] if is_led else releases.CURRENT)
    if kind == "distribution" and not values.unset(variables.get("version")):
        fix = f"the distribution has only one version. Unset it, or set {ROLE}_source=upstream."
        raise values.refuse(f"{ROLE}_version", variables["version"], fix)
    if not (host["origin"]["is_built"] if host["installed"] else builds(kind, variables, host, lead)):
        return InstallPlan(recipes=[], packages=[], overrides={}, facts=facts)
    planned = plan_build(facts, asked, [])
    version = planned["recipes"][0]["version"]
    folder = f"{built.PREFIX}/pkg/{recipe.NAME}/{version}-HASH"
    coming: SlurmFacts = {
        **host,
        "version": version,
        "prefix": folder,
        "programs": {name: folder + path.removeprefix("/usr") for name, path in host["programs"].items()},
        "absent_programs": [],
        "missing_packages": [*planned["packages"], *set(host["missing_packages"]) & {"mariadb-server"}],
        "origin": {**host["origin"], "is_built": True, "is_to_build": True},
    }
    return {**planned, "facts": facts if host["installed"] else {**facts, "slurm": coming}}


def check_upgrade(variables: Mapping[str, object], kind: str, host: SlurmFacts) -> None:
    if not values.unset(variables.get("prefix")):
        fix = "the upgrade replaces that Slurm with a build. Unset it here and in your settings."
        raise values.refuse(f"{ROLE}_prefix", variables["prefix"], fix)
    if kind == "distribution":
        fix = "the upgrade replaces the packages with a build. Unset it, or upgrade them with apt or dnf."
        raise values.refuse(f"{ROLE}_source", variables["source"], fix)
    if not (host["installed"] and host["current"]["settings"]):
        raise Refusal("This host has no Slurm to upgrade. Run site.yml, or cluster.yml for a cluster.")
    stores = host["current"]["settings"].get("accountingstoragetype") == paths.ACCOUNTING_STORAGE
    if stores and "slurmctld" in host["current"]["daemons"] and host["slurmdbd_conf"] != "ours":
        raise Refusal(
            "Somebody else runs this cluster's slurmdbd, which must be upgraded first and cannot be backed up from "
            f"here. Upgrade Slurm by hand, and name its folder in {ROLE}_prefix."
        )


def plan_upgrade(variables: Mapping[str, object], facts: HostFacts, lead: SlurmFacts) -> UpgradePlan:
    """All hosts take the steps of their controller, which `lead` describes."""
    host, (kind, asked) = facts["slurm"], read(variables)
    check_upgrade(variables, kind, host)
    target = asked.release(releases.SOURCES, recipe.download)[0]
    steps = releases.steps(lead["version"], target)
    if not steps or versions.numbers(target) < versions.numbers(lead["version"]):
        fix = f"there is no way to it from Slurm {lead['version']}. Name a newer version, or update this collection."
        raise values.refuse(f"{ROLE}_version", target, fix)
    planned, replaced = plan_build(facts, asked, steps[:-1]), list(host["origin"]["packages"])
    is_done = host["origin"]["is_built"] and host["version"] == target
    changes = [
        *([f"Install {', '.join(planned['packages'])}"] if planned["packages"] else []),
        *([] if is_done else [f"Build Slurm {' and '.join(steps)}, while jobs continue"]),
        *(["Keep new jobs from starting, and wait for the running ones to end"] if steps[:-1] else []),
        *(f"Back up the queue and the history, and switch to Slurm {step}" for step in steps if not is_done),
        *([f"Remove the packages {', '.join(replaced)}"] if replaced else []),
    ]
    wait_minutes = values.count(f"{ROLE}_upgrade_wait", variables.get("upgrade_wait"), 1)
    return {**planned, "changes": changes, "wait_minutes": wait_minutes, "replaced_packages": replaced}


def describe(host: SlurmFacts) -> Iterator[str]:
    origin = host["origin"]
    if origin["is_to_build"]:
        yield f"Build Slurm {host['version']}"
    if origin["switches"]:
        yield f"Use Slurm {host['version']} from {host['prefix']}"
    elif origin["has_wrong_links"]:
        yield "Link Slurm's commands and man pages"


def notes(host: SlurmFacts) -> list[str]:
    package = None if host["prefix"] else min(host["origin"]["packages"].values(), default=None)
    concerns = releases.concerns(host["version"], host["origin"]["system"], package, time.strftime("%Y-%m"))
    return [f"{concerns} {releases.advice(host['version'])}"] if concerns and host["installed"] else []


def downloads(variables: Mapping[str, object], distribution: str, is_upgrade: bool) -> list[GivenSource]:
    """Return the sources that an offline host may need. Whether it has a Slurm already is not looked at."""
    kind, asked = read(variables)
    is_packaged = kind == "auto" and distribution in ("Debian", "Fedora") and values.unset(variables.get("version"))
    if kind == "distribution" or (is_packaged and not is_upgrade):
        return []
    target, last = asked.release(releases.SOURCES, recipe.download)
    earlier = [each for each in releases.SOURCES if is_upgrade and releases.release(each) < releases.release(target)]
    return [last, *map(recipe.download, earlier)]
