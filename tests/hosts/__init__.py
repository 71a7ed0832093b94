"""Disposable hosts to run the playbooks on: a Docker container, a sandbox or a QEMU guest."""

import os

from .docker import Container
from .guest import Guest
from .sandbox import Sandbox

KINDS = {"docker": Container, "sandbox": Sandbox, "qemu": Guest}


def chosen_kind():
    """The kind of host that GPUNODE_TEST_HOST names. By default, Docker or else a sandbox; None if neither works."""
    asked = os.environ.get("GPUNODE_TEST_HOST", "").lower()
    if asked and asked not in KINDS:
        raise SystemExit(f"GPUNODE_TEST_HOST is {asked!r}; use one of {', '.join(KINDS)}.")
    return asked or next((kind for kind in ("docker", "sandbox") if KINDS[kind].available()), None)
