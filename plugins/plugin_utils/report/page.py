"""Render the report as one self-contained HTML page."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2

from ...module_utils.report import speeds
from . import document, drawing, terminal


def render(report: Mapping[str, Any]) -> str:
    """Use a separate Jinja environment, because Ansible's does not escape values for HTML."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    helpers = {"draw": drawing.Drawing, "traits": document.traits, "tally": terminal.tally, "is_slow": speeds.is_slow}
    return str(environment.get_template("page.html.j2").render(report=report, **helpers))
