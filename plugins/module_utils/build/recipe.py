"""Validate a package's recipe, and fill in the default commands of its build system."""

from __future__ import annotations

import re
import shlex
from collections.abc import Mapping, Sequence

from .. import values
from . import source
from .model import CheckedRecipe

PHASES = ("prepare", "configure", "build", "install", "test")
KEYS = (
    *("name", "version", "sources", "patches", "system", "options", "env", "depends", "inputs", *PHASES),
    *("creates", "portable", "disk_mib", "job_memory_mib", "files", "exports", "search_path", "modulefile"),
    *("tuning", "launcher", "artifact", "trial"),
)
OWN_PLACEHOLDERS = ("prefix", "source", "jobs")
TUNED_TO_CPU = re.compile(r"=native\b|-xHost\b|--enable-optimizations\b")


def usual_commands(system: str, options: Sequence[str]) -> dict[str, list[list[str]]]:
    if system == "autotools":
        return {
            # A git tree has no configure script.
            "prepare": [["sh", "-ec", "test -f configure || autoreconf --force --install"]],
            "configure": [["./configure", "--prefix=@prefix@", *options]],
            "build": [["make", "-j@jobs@"]],
            "install": [["make", "install"]],
        }
    if system == "cmake":
        fixed = ["-DCMAKE_BUILD_TYPE=Release", "-DCMAKE_INSTALL_LIBDIR=lib", "-DCMAKE_INSTALL_RPATH=@prefix@/lib"]
        folder = "@source@/.gpunode-build"
        return {
            "configure": [["cmake", "-S", ".", "-B", folder, "-DCMAKE_INSTALL_PREFIX=@prefix@", *fixed, *options]],
            "build": [["cmake", "--build", folder, "--parallel", "@jobs@"]],
            "install": [["cmake", "--install", folder]],
        }
    return {}


def words(name: str, given: object) -> list[str]:
    """Read command-line arguments, given as a list or as one string that is split as a shell would."""
    if not isinstance(given, str):
        return [str(word) for word in values.sequence(name, given)]
    try:
        return shlex.split(values.trimmed(given))
    except ValueError as error:
        raise values.refuse(name, given, "close its quotes, or give a list.") from error


def commands(name: str, given: object) -> list[list[str]]:
    """Read a list of commands. A string is a shell script, and a list is a program and its arguments."""
    listed = [given] if isinstance(given, str) else values.sequence(name, given)
    return [
        ["sh", "-ec", item.replace("\r\n", "\n")] if isinstance(item, str) else words(name, item)
        for item in listed
        if item
    ]


def environment(name: str, given: object) -> dict[str, str]:
    entries = values.mapping(name, given)
    for key in entries:
        if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", key):
            raise values.refuse(name, key, "the name of an environment variable has letters, digits and '_'.")
    return {key: str(value) for key, value in entries.items() if value is not None}


def package_name(label: str, given: object, earlier: Sequence[str]) -> str:
    name = values.identifier(label, given)
    if name in (*earlier, *OWN_PLACEHOLDERS):
        raise values.refuse(label, name, "that name is taken. Choose another.")
    return name


def normalise(given: object, earlier: Sequence[str]) -> CheckedRecipe:
    entry = values.record(f"packages[{len(earlier)}]", given, KEYS)
    name = package_name(f"packages[{len(earlier)}].name", entry.get("name"), earlier)
    system = values.choice(f"{name}.system", entry.get("system", "autotools"), ("autotools", "cmake", "custom"))
    usual = usual_commands(system, words(f"{name}.options", entry.get("options")))
    steps = {phase: commands(f"{name}.{phase}", entry.get(phase, usual.get(phase))) for phase in PHASES}
    if not steps["install"]:
        raise values.refuse(
            f"{name}.install", entry.get("install"), "give the commands that install the package into @prefix@."
        )
    depends = [values.trimmed(other) for other in values.sequence(f"{name}.depends", entry.get("depends"))]
    if not set(depends) <= set(earlier):
        raise values.refuse(f"{name}.depends", depends, "list each of them before this package.")
    env = environment(f"{name}.env", entry.get("env"))
    sources = values.sequence(f"{name}.sources", entry.get("sources"))
    creates = values.sequence(f"{name}.creates", entry.get("creates"))
    files = values.mapping(f"{name}.files", entry.get("files"))
    folders = values.sequence(f"{name}.search_path", entry.get("search_path"))
    portable = values.flag(f"{name}.portable", entry.get("portable"))
    return {
        "name": name,
        "version": values.identifier(f"{name}.version", entry.get("version")),
        "sources": [source.normalise(f"{name}.sources[{at}]", item) for at, item in enumerate(sources)],
        # The controller has already replaced each path with the patch's name and text.
        "patches": values.sequence(f"{name}.patches", entry.get("patches")),
        "steps": steps,
        "trial": commands(f"{name}.trial", entry.get("trial")),
        "env": env,
        "depends": depends,
        "inputs": values.mapping(f"{name}.inputs", entry.get("inputs")),
        "creates": [source.subfolder(f"{name}.creates", path) for path in creates],
        "portable": portable and not TUNED_TO_CPU.search(repr((steps, env))),
        "disk_mib": values.mebibytes(f"{name}.disk_mib", entry.get("disk_mib", 256)),
        "job_memory_mib": values.mebibytes(f"{name}.job_memory_mib", entry.get("job_memory_mib", 1024), 1),
        "files": {source.subfolder(f"{name}.files", path): str(text) for path, text in files.items()},
        "exports": environment(f"{name}.exports", entry.get("exports")),
        "search_path": [values.path(f"{name}.search_path", folder) for folder in folders],
        "modulefile": values.flag(f"{name}.modulefile", entry.get("modulefile", True)),
        "tuning": environment(f"{name}.tuning", entry.get("tuning")),
        "launcher": words(f"{name}.launcher", entry.get("launcher")),
        "artifact": values.flag(f"{name}.artifact", entry.get("artifact", True)),
    }


def normalise_all(packages: object) -> list[CheckedRecipe]:
    recipes: list[CheckedRecipe] = []
    for given in values.sequence("packages", packages):
        recipes.append(normalise(given, [recipe["name"] for recipe in recipes]))
    return recipes


def expand(text: str, placeholders: Mapping[str, str]) -> str:
    """Fill in @name@. Any other text between two @ stays as it is."""
    known = "|".join(map(re.escape, placeholders))
    return re.sub(f"@({known})@", lambda match: placeholders[match[1]], text)
