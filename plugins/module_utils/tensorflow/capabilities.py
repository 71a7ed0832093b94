"""Compute capabilities, and the CUDA releases that can compile for each."""

from __future__ import annotations

import re
from collections.abc import Sequence

from .. import values, versions

# From the CUDA tables of Spack and Nixpkgs.
COMPILED_BY = {
    **dict.fromkeys(("3.5", "3.7"), "<=11"),
    **dict.fromkeys(("5.0", "5.2", "5.3", "6.0", "6.1", "6.2", "7.0", "7.2"), "<=12"),
    "7.5": "",
    "8.0": ">=11.0",
    "8.6": ">=11.1",
    "8.7": ">=11.4",
    "8.9": ">=11.8",
    "9.0": ">=11.8",
    "10.0": ">=12.8",
    "10.1": ">=12.8,<=12",
    "10.3": ">=12.9",
    "11.0": ">=13",
    "12.0": ">=12.8",
    "12.1": ">=12.9",
}
RELEASES = [*(f"11.{minor}" for minor in range(9)), *(f"12.{minor}" for minor in range(10)), "13.0"]


def read(name: str, given: object) -> list[str]:
    """Read a list of compute capabilities, written as 8.6 or in nvcc's form, sm_86."""
    found = set()
    for word in [given] if isinstance(given, (int, float)) else values.word_list(name, given):
        parts = re.fullmatch(r"(?:sm_?|compute_?)?(\d+)\.?(\d)", values.trimmed(word).lower())
        capability = f"{parts[1]}.{parts[2]}" if parts else ""
        if capability not in COMPILED_BY:
            raise values.refuse(name, word, f"use {', '.join(COMPILED_BY)}.")
        found.add(capability)
    return sorted(found, key=versions.numbers)


def cuda_span(capabilities: Sequence[str]) -> str:
    """The range of CUDA versions that supports all of these. A capability outside the table is too old or too new."""
    spans = (COMPILED_BY.get(each, "<11" if versions.within(each, "<3.5") else ">13.0") for each in capabilities)
    return ",".join(filter(None, dict.fromkeys(spans)))


def toolkits(span: str, capabilities: Sequence[str]) -> list[str]:
    return [release for release in RELEASES if versions.within(release, f"{span},{cuda_span(capabilities)}")]
