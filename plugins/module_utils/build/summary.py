"""The summary lines that say what a role built and checked."""

from __future__ import annotations

from collections.abc import Sequence

from .. import summary
from .model import Package, Packages, Proof

STATES = {
    "built": "built in",
    "unpacked": "installed from the artifact cache in",
    "switched": "now in use, in",
    "present": "already in",
    "missing": "would be built in",
}


def outcome(name: str, package: Package) -> str:
    """One package's line. A package without an artifact is a binary download, so it is "installed", not "built"."""
    state = STATES[package["state"]]
    state = state if package.get("artifact", True) else state.replace("built", "installed")
    return f"{name} {package['version']}: {state} {package['path']}"


def module_hint(prefix: str, name: str) -> str:
    return f"With modules: module use {prefix}/modulefiles; module load {name}"


def report(built: Packages, proof: Proof, notes: Sequence[str], after: Sequence[str]) -> list[str]:
    found = [outcome(name, each) for name, each in built.items()]
    return summary.lines({"found": found, "notes": list(notes), "next": list(after)}, proof.get("checks"))
