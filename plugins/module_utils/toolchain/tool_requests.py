"""Validate a variable such as toolchain_tools. A `ToolRequest` holds what the user asks of one tool."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import NamedTuple

from .. import values, versions
from ..build import recipe, source
from ..build.model import GivenPatch, GivenSource

# In dependency order.
TOOLS = ("make", "patch", "patchelf", "binutils", "gcc", "python", "cmake", "clang", "jdk", "bazel", "cuda", "cudnn")
ORIGINS = ("host", "binary", "source")
LIBRARIES = {"gcc": ("gmp", "mpfr", "mpc"), "python": ("zlib", "bzip2", "xz", "libffi", "sqlite", "openssl")}
KEYS = ("version", "from", "path", "binary", "source", "libraries", "options", "env", "patches")


class ToolRequest(NamedTuple):
    name: str
    variable: str
    span: str
    origins: tuple[str, ...]
    path: str | None
    binary: GivenSource
    source: GivenSource
    libraries: dict[str, GivenSource]
    options: list[str]
    env: dict[str, str]
    patches: list[GivenPatch]


def span_of(name: str, variable: str, given: object) -> str:
    text = "" if values.unset(given) or given is True else values.trimmed(given)
    if text.lower() in ("auto", "any", "true", "yes"):
        return ""
    # YAML reads an unquoted 3.10 or 2.40 as a number and drops the last zero. Nobody means 3.1 or 2.4,
    # but CMake 4.1 is a current release.
    if isinstance(given, float) and name in ("python", "binutils", "cmake") and re.fullmatch(r"[23]\.\d", text):
        text += "" if name != "binutils" and text[-1] > "4" else "0"
    if versions.terms(text) is None:
        raise values.refuse(variable, given, "give a version, the start of one, or a range such as '>=8.4, <11'.")
    return text


def origins_of(variable: str, entry: values.Variables) -> tuple[str, ...]:
    """Where the tool may come from. A key such as `path` or `patches` implies the one origin that supports it."""
    keys = {"host": ("path",), "binary": ("binary",), "source": ("source", "options", "env", "patches")}
    implied = [origin for origin in ORIGINS if any(entry.get(key) for key in keys[origin])]
    named = values.choice(f"{variable}.from", entry.get("from") or "auto", ("auto", *ORIGINS))
    chosen = tuple(dict.fromkeys([*implied, *([] if named == "auto" else [named])]))
    if len(chosen) > 1:
        raise values.refuse(
            variable, sorted(entry), f"these keys ask for {' and '.join(chosen)} at once. Use only one."
        )
    return chosen or ORIGINS


def read_one(name: str, variable: str, given: object = None) -> ToolRequest:
    entry = values.record(variable, given, KEYS) if isinstance(given, Mapping) else {"version": given}
    libraries = values.record(f"{variable}.libraries", entry.get("libraries"), LIBRARIES.get(name, ()))
    patches = source.given_patches(f"{variable}.patches", entry.get("patches"))
    request = ToolRequest(
        name=name,
        variable=variable,
        span=span_of(name, variable, entry.get("version")),
        origins=origins_of(variable, entry),
        path=None if values.unset(entry.get("path")) else values.trimmed(entry["path"]),
        binary=source.given(f"{variable}.binary", entry.get("binary")),
        source=source.given(f"{variable}.source", entry.get("source")),
        libraries={key: source.given(f"{variable}.libraries.{key}", value) for key, value in libraries.items()},
        options=recipe.words(f"{variable}.options", entry.get("options")),
        env=recipe.environment(f"{variable}.env", entry.get("env")),
        patches=patches,
    )
    if (request.binary or request.source) and request.span != versions.series(request.span or "0", 9):
        raise values.refuse(f"{variable}.version", request.span, "when you give your own file, also give its version.")
    return request


def read(variable: str, given: object) -> dict[str, ToolRequest]:
    """Read a list of tool names, or a dictionary by name. A value of false leaves that tool out."""
    named = given if isinstance(given, Mapping) else dict.fromkeys(values.word_list(variable, given))
    entries = values.record(variable, named, TOOLS)
    wanted = [name for name in TOOLS if name in entries and values.trimmed(entries[name]).lower() not in values.NO]
    return {name: read_one(name, f"{variable}.{name}", entries[name]) for name in wanted}


def read_several(variable: str, given: object) -> list[dict[str, ToolRequest]]:
    """Like `read`, but a tool may have a list of versions. Return the first of each, then the second, and so on."""
    if not isinstance(given, Mapping):
        return [read(variable, given)]
    listed = {name: each if isinstance(each, list) and each else [each] for name, each in given.items()}
    places = range(max(map(len, listed.values()), default=1))
    return [read(variable, {name: each[at] for name, each in listed.items() if at < len(each)}) for at in places]
