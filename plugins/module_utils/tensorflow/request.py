"""Turn the variables of `tf_source_build` into a checked request."""

from __future__ import annotations

import re
from typing import NamedTuple

from .. import values, versions
from ..build import recipe, source
from ..build.model import GivenPatch, GivenSource
from ..toolchain import tool_requests
from . import capabilities, releases

ROLE = "tf_source_build"
FOLDERS = ("path", "wheelhouse", "output_dir", "distdir", "disk_cache", "repository_cache")


class Request(NamedTuple):
    name: str
    version: str
    source: GivenSource
    patches: list[GivenPatch]
    cuda: bool | None
    capabilities: list[str]
    compiler: str | None
    cpu_flags: list[str] | None
    options: list[str]
    tools: dict[str, tool_requests.ToolRequest]
    check_versions: bool
    install: str
    remote_cache: str | None
    slurm: list[str] | None
    min_disk_mib: int | None
    job_memory_mib: int
    force_proof: bool


def version_of(given: object, own_source: bool) -> str:
    text = "" if values.unset(given) else values.trimmed(given).lower().lstrip("v")
    # YAML reads an unquoted 2.10 or 2.20 as a number and drops the last zero.
    text += "0" if isinstance(given, float) and text in ("2.1", "2.2") else ""
    text = "" if text in ("latest", "newest") else text
    if re.fullmatch(r"(\d+(\.\d+){0,2})?", text):
        known = [version for version in releases.CHECKSUMS if versions.within(version, text)]
        if known or (own_source and versions.numbers(text) >= (2, 4)):
            return known[-1] if known else text
    fix = f"use one of {', '.join(releases.CHECKSUMS)}, or give {ROLE}_source for another from 2.4 on."
    raise values.refuse(f"{ROLE}_version", given, fix)


def slurm_options(given: object) -> list[str] | None:
    word = values.trimmed(given).lower()
    if values.unset(given) or word in values.NO:
        return None
    options = [] if word in values.YES else recipe.words(f"{ROLE}_slurm", given)
    if options and not options[0].startswith("-"):
        raise values.refuse(f"{ROLE}_slurm", given, "give true, or srun's options, such as --partition=build.")
    return options


def remote_cache(given: object) -> str | None:
    if values.unset(given):
        return None
    if not re.fullmatch(r"(?i:https?|grpcs?)://\S+", values.trimmed(given)):
        raise values.refuse(f"{ROLE}_remote_cache", source.without_password(str(given)), "give an http or grpc URL.")
    return values.trimmed(given)


def read(given: values.Variables) -> Request:
    own = source.given(f"{ROLE}_source", given.get("source"))
    compiler = values.choice(f"{ROLE}_compiler", given.get("compiler") or "auto", ("auto", "gcc", "clang"))
    flags, disk = given.get("cpu_flags"), given.get("min_disk")
    patches = source.given_patches(f"{ROLE}_patches", given.get("patches"))
    tools = tool_requests.read(f"{ROLE}_tools", given.get("tools"))
    named = [name for name in ("gcc", "clang") if name in tools]
    return Request(
        name=values.identifier(f"{ROLE}_name", given.get("name") or "tensorflow"),
        version=version_of(given.get("version"), bool(own)),
        source=own,
        patches=patches,
        cuda=values.optional_flag(f"{ROLE}_cuda", given.get("cuda")),
        capabilities=capabilities.read(f"{ROLE}_compute_capabilities", given.get("compute_capabilities")),
        compiler=compiler if compiler != "auto" else named[-1] if named else None,
        cpu_flags=None
        if flags is None or values.trimmed(flags).lower() == "auto"
        else recipe.words(f"{ROLE}_cpu_flags", flags),
        options=recipe.words(f"{ROLE}_bazel_options", given.get("bazel_options")),
        tools=tools,
        check_versions=values.flag(f"{ROLE}_check_versions", given.get("check_versions", True)),
        install=values.choice(f"{ROLE}_install", given.get("install") or "venv", ("venv", "user", "target")),
        remote_cache=remote_cache(given.get("remote_cache")),
        slurm=slurm_options(given.get("slurm")),
        min_disk_mib=None if values.unset(disk) else values.mebibytes(f"{ROLE}_min_disk", disk),
        job_memory_mib=values.mebibytes(f"{ROLE}_job_memory", given.get("job_memory") or 4096, 1),
        force_proof=values.flag("gpunode_force_proof", given.get("force_proof")),
    )
