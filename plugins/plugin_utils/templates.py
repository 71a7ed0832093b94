"""Render the templates of a role for a planner, which must know a file's text to tell whether it changes."""

from __future__ import annotations

import functools
import shlex

import jinja2

from ..module_utils.system import managed
from .shipped import ROLES


@functools.lru_cache(maxsize=None)
def environment(role: str) -> jinja2.Environment:
    loader = jinja2.FileSystemLoader(ROLES / role / "templates")
    found = jinja2.Environment(loader=loader, trim_blocks=True, undefined=jinja2.StrictUndefined)
    found.filters["quote"] = shlex.quote
    return found


def render(role: str, name: str, /, **variables: object) -> str:
    """The text of roles/ROLE/templates/NAME.j2, under a checksum header."""
    text = environment(role).get_template(f"{name}.j2").render(variables)
    return managed.with_header(text.removesuffix("\n").split("\n"), "--" if name.endswith(".lua") else "#")
