"""Read the result of an Ansible task."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any


def error_text(result: Mapping[str, Any]) -> str:
    items: list[object] = [
        error_text(item) for item in result.get("results", []) if isinstance(item, Mapping) and item.get("failed")
    ]
    parts = items or [result.get(key) for key in ("msg", "stderr", "module_stderr", "censored")]
    return "\n".join(dict.fromkeys(str(part).strip() for part in parts if part)) or "The task gave no reason."
