"""Read the variables with which a user chooses the version, source, patches and options of a source build."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from .. import values, versions
from . import recipe, source
from .model import GivenPatch, GivenSource


class SourceRequest(NamedTuple):
    """What the user asks of one source build. `asked` may be a series, such as 4.1."""

    variable: str
    asked: str
    source: GivenSource
    patches: list[GivenPatch]
    options: list[str]

    @property
    def customised(self) -> bool:
        return bool(self.source or self.patches or self.options)

    def release(self, known: Mapping[str, str], download: Callable[[str], GivenSource]) -> tuple[str, GivenSource]:
        """The exact version, and its source."""
        name = f"{self.variable}_version"
        if self.source:
            in_name = re.search(r"\d+\.\d+\.\d+", source.file_name(str(self.source.get("url", ""))))
            version = in_name[0] if in_name else self.asked
            if len(versions.numbers(version)) < 3 or not versions.is_in(version, self.asked):
                fix = f"give the full version of what {self.variable}_source holds, such as {next(iter(known))}."
                raise values.refuse(name, self.asked, fix)
            return version, self.source
        for version in known:
            if versions.is_in(version, self.asked):
                return version, {**download(version), "variable": f"{self.variable}_source"}
        fix = (
            f"its checksum is not known to this collection. Use {', '.join(known)} "
            f"(in quotes: YAML reads 1.20 as 1.2), or give url and sha256 in {self.variable}_source."
        )
        raise values.refuse(name, self.asked, fix)


def read(variable: str, given: values.Variables, key: str, usual: str) -> SourceRequest:
    asked = given.get(f"{key}version")
    version = usual if values.unset(asked) else values.trimmed(asked).lower().lstrip("v")
    if version and not re.fullmatch(r"\d+(\.\d+){0,2}((a|b|rc)\d+)?", version):
        raise values.refuse(f"{variable}_version", asked, "give a version, or the start of one, such as 4.1.")
    patches = source.given_patches(f"{variable}_patches", given.get(f"{key}patches"))
    return SourceRequest(
        variable,
        version,
        source.given(f"{variable}_source", given.get(f"{key}source")),
        patches,
        recipe.words(f"{variable}_options", given.get(f"{key}options")),
    )
