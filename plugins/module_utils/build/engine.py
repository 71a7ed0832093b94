"""The host's side of the action `build`: report what is missing, start a background job, and watch it."""

from __future__ import annotations

import glob
import os
import shutil
import tempfile
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from .. import values
from ..system import files, managed
from ..values import Variables
from . import activation, fetch, machine, plan, recipe, settings, source, store
from .builder import Builder
from .job import Jobs
from .model import Outcome, Survey
from .plan import Build
from .settings import Settings

# The estimated size of an install, as a multiple of the size of its artifact.
EXPANSION = 4


def identified(packages: object, chosen: Settings, commits: Mapping[str, str]) -> list[Build]:
    recipes = recipe.normalise_all(packages)
    for entry in (entry for each in recipes for entry in each["sources"]):
        entry["digest"] = entry["digest"] or commits.get(entry["variable"]) or fetch.resolve_ref(entry)
    return plan.identify(recipes, machine.observe(each["env"].get("CC", "gcc") for each in recipes), chosen.prefix)


def check_folders(missing: Sequence[Build], chosen: Settings) -> None:
    folders = {"gpunode_prefix": chosen.prefix, "gpunode_build_dir": chosen.scratch}
    for variable, folder in {**folders, "gpunode_build_cache": chosen.cache}.items():
        existing = files.nearest_existing(folder)
        if not (os.path.isdir(existing) and os.access(existing, os.W_OK)):
            fix = f"user id {os.geteuid()} cannot write in {existing}. Name a folder of your own, or use --become."
            raise values.refuse(variable, folder, fix)
    packed = {build.name: chosen.artifact(build.label) for build in missing}
    sizes = {name: os.path.getsize(path) for name, path in packed.items() if os.path.exists(path)}
    compiled = [build for build in missing if build.name not in sizes]
    to_build, to_install = plan.space_needed(compiled, EXPANSION * sum(sizes.values()) >> 20)
    # The work folder of an earlier or running attempt is reused or replaced, so its space counts as free.
    to_build -= sum(machine.used_disk_mib(chosen.work_folder(build.name)) for build in compiled)
    if len({os.stat(files.nearest_existing(folder)).st_dev for folder in folders.values()}) == 1:
        to_build, to_install = 0, max(0, to_build) + to_install
    for (variable, folder), needed in zip(folders.items(), (to_install, to_build)):
        plan.check_space(variable, folder, machine.free_disk_mib(folder), needed)


def survey(builds: Sequence[Build], chosen: Settings) -> Survey:
    missing = [build for build in builds if not store.is_installed(build)]
    unpublished = [build for build in builds if build in missing or not store.is_published(build, chosen.prefix)]
    if unpublished:
        check_folders(missing, chosen)
    sources = [entry for build in missing for entry in build.recipe["sources"] if entry["kind"] != "git"]
    return {
        "pending": bool(unpublished),
        "request": managed.digest([[build.path, activation.published_files(build, chosen.prefix)] for build in builds]),
        "commits": {e["variable"]: e["digest"] for b in builds for e in b.recipe["sources"] if e["kind"] == "git"},
        "wanted_sources": {
            entry["digest"]: entry["file"]
            for entry in sources
            if not fetch.holds(chosen.download(entry["digest"]), entry)
        },
        "packages": {
            build.name: {
                "version": build.recipe["version"],
                "path": build.path,
                "identity": build.identity,
                "script": activation.script_path(build, chosen.prefix) if build.recipe["modulefile"] else None,
                "artifact": chosen.artifact(build.label) if build.recipe["artifact"] else None,
                "cached": os.path.exists(chosen.artifact(build.label)),
                "state": "missing" if build in missing else "switched" if build in unpublished else "present",
            }
            for build in builds
        },
    }


def receive(uploads: Mapping[str, str], builds: Sequence[Build], chosen: Settings) -> None:
    """Copy the controller's uploads into the cache, because Ansible deletes them when the task ends."""
    for build in builds:
        for entry in build.recipe["sources"]:
            if entry["digest"] in uploads:
                with open(uploads[entry["digest"]], "rb") as stream:
                    fetch.save_verified(
                        entry, stream, f"the controller's {entry['file']}", chosen.download(entry["digest"])
                    )
        if build.name in uploads:
            os.makedirs(f"{chosen.cache}/artifacts", exist_ok=True)
            with open(uploads[build.name], "rb") as stream, files.replacing(
                chosen.artifact(build.label), 0o644
            ) as copy:
                shutil.copyfileobj(stream, copy)


def make(builds: Sequence[Build], chosen: Settings, report: Callable[..., None]) -> Outcome:
    builders = [Builder(build, chosen, report) for build in builds if not store.is_installed(build)]
    # Download all sources first, so that a wrong checksum is reported before an hour of compiling.
    for builder in builders:
        if not os.path.exists(builder.artifact):
            builder.attempt(builder.download)
    states = {builder.build.name: builder.attempt(builder.install) for builder in builders}
    # Switch all packages together at the end, so that users never get a new library with an old binding.
    for build in builds:
        store.publish(build, chosen.prefix)
    return {"states": states, "notes": [warning for builder in builders for warning in builder.warnings]}


def gather(variables: Variables, packages: Sequence[Mapping[str, Any]]) -> Survey:
    chosen = settings.for_current_user(variables)
    return survey(identified(packages, chosen, {}), chosen)


def start(
    variables: Variables,
    packages: Sequence[Mapping[str, Any]],
    commits: dict[str, str],
    request: str,
    uploads: Mapping[str, str],
    seconds: int,
) -> Mapping[str, object]:
    """Start a job or join a running one, and watch it. `commits` and `request` come from the survey."""
    chosen = settings.for_current_user(variables)
    builds, jobs = identified(packages, chosen, commits), Jobs(chosen.state)
    receive(uploads, builds, chosen)
    name = jobs.start(request, partial(make, builds, chosen))
    return {"job": name, **jobs.watch(name, seconds)}


def watch(variables: Variables, job: str, seconds: int) -> Mapping[str, object]:
    return Jobs(settings.for_current_user(variables).state).watch(job, seconds)


def try_source(variables: Variables, given: Mapping[str, Any], label: str) -> Mapping[str, object]:
    """Fail unless a package's source or one of its artifacts can be had. `label` is its name and version."""
    chosen, entry = settings.for_current_user(variables), source.normalise("source", given)
    if not (glob.glob(chosen.artifact(f"{label}-*")) or fetch.holds(chosen.download(entry["digest"]), entry)):
        with tempfile.TemporaryDirectory() as folder:
            fetch.obtain(entry, f"{folder}/source", chosen.mirror)
    return {}
