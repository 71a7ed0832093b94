"""Find the function that a task names. The planner slurm.host.plan is `plan` in plugin_utils/slurm/host.py."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import Any


def find(name: str) -> Callable[..., Any]:
    module, _dot, function = name.rpartition(".")
    found: Callable[..., Any] = getattr(import_module(f".{module}", __package__), function)
    return found
