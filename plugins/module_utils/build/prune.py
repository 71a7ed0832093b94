"""Find the builds in a prefix that nothing uses any more, and remove them."""

from __future__ import annotations

import glob
import json
import os
import re
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from .. import values
from ..errors import Refusal
from ..system import files
from . import archives, job, machine, settings, store

USUAL_DAYS = 30


def manifest(build: Path) -> dict[str, dict[str, dict[str, str]]]:
    try:
        return dict(json.loads(files.read_stripped(build / store.MANIFEST)))
    except (ValueError, TypeError):
        return {}


def texts_that_name_builds(prefix: str) -> Iterator[str]:
    """Yield the texts that may contain the path of a build in use.

    These are the memory maps and environments of running processes, the activation scripts, and the configuration of
    virtual environments.
    """
    yield from map(files.read_stripped, (*glob.glob("/proc/[0-9]*/maps"), *glob.glob("/proc/[0-9]*/environ")))
    scripts = "\n".join(map(files.read_stripped, glob.glob(f"{glob.escape(prefix)}/env/*.sh")))
    yield scripts
    named = re.findall(r"^export VIRTUAL_ENV=(/\S+)", scripts, re.MULTILINE)
    for environment in map(Path, (*glob.glob(f"{glob.escape(prefix)}/envs/*"), *named)):
        for pattern in ("pyvenv.cfg", "lib/*/site-packages/*.pth", "lib/*/site-packages/mpi4py-*/direct_url.json"):
            yield from map(files.read_stripped, environment.glob(pattern))


def last_use(build: Path) -> float:
    """When a file of the build was last read or written. This also detects use by other hosts."""
    paths = (Path(folder, name) for folder, _folders, names in os.walk(build) for name in names)
    times = (path.lstat() for path in paths if not path.is_symlink() and path.name != store.MANIFEST)
    return max((max(each.st_atime, each.st_mtime) for each in times), default=0)


def with_dependencies(builds: Iterable[Path], everything: list[Path]) -> set[Path]:
    kept, waiting = set(), list(builds)
    while waiting:
        build = waiting.pop()
        kept.add(build)
        for name, identity in manifest(build).get("inputs", {}).get("depends", {}).items():
            fitting = (each for each in everything if each.parent.name == name and each.name.endswith(identity[:16]))
            waiting += [each for each in fitting if each not in kept]
    return kept


def unused(prefix: str, days: int) -> list[Path]:
    """The builds that can be removed. A folder without a manifest is not a finished build, and is left alone."""
    builds = [path for path in sorted(Path(prefix).glob("pkg/*/*")) if not path.is_symlink() and manifest(path)]
    pattern = re.compile(rf"(?:{re.escape(prefix)}|{re.escape(os.path.realpath(prefix))})/pkg/([\w.-]+/[\w.-]+)")
    named = {found for text in texts_that_name_builds(prefix) for found in pattern.findall(text)}

    def is_used(build: Path) -> bool:
        linked = (store.link_target(f"{build.parent}/{link}") for link in ("current", "previous"))
        is_named = f"{build.parent.name}/{build.name}" in named
        return build.name in linked or is_named or last_use(build) > time.time() - days * 86400

    kept = with_dependencies(filter(is_used, builds), builds)
    return [build for build in builds if build not in kept]


def remove(build: Path, prefix: str) -> None:
    """Remove the manifest first, so that a half-removed build is never mistaken for an installed one."""
    (build / store.MANIFEST).unlink()
    for modulefile in Path(prefix, "modulefiles", build.parent.name).glob("*"):
        if str(build) in files.read_stripped(modulefile):
            modulefile.unlink()
    archives.remove(build)


def prune(variables: values.Variables, days: object, check_mode: bool) -> dict[str, object]:
    chosen = settings.for_current_user(variables)
    age = USUAL_DAYS if values.unset(days) else values.count("gpunode_prune_days", days)
    sizes = {build: machine.used_disk_mib(str(build)) for build in unused(chosen.prefix, age)}
    if sizes and not check_mode:
        jobs = job.Jobs(chosen.state)
        jobs.folder.mkdir(parents=True, exist_ok=True)
        with jobs.gate() as lock:
            if not job.take(lock):
                raise Refusal(f"A build is running in {chosen.prefix}. Run this again when it has ended.")
            # A job that ended since the first look may have taken one of these builds into use.
            still_unused = unused(chosen.prefix, age)
            sizes = {build: size for build, size in sizes.items() if build in still_unused}
            for build in sizes:
                remove(build, chosen.prefix)
    lines = [f"{'Would remove' if check_mode else 'Removed'} {build} ({size} MiB)" for build, size in sizes.items()]
    return {"changed": bool(sizes), "lines": lines or [f"Every build in {chosen.prefix} is in use"]}
