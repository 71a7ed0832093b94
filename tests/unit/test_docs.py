"""The manual's links lead somewhere, and it names no variable or check that is not there."""

import re
from pathlib import Path

import pytest

from plugins.plugin_utils import shipped
from plugins.plugin_utils.report.checks import CHECKS

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("roles/*/README.md")]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_a_page(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
    known = {name for names in shipped.variables().values() for name in names} | set(shipped.variables())
    assert set(re.findall(r"\b(?:gpunode|slurm_single_node|host_report)_[a-z_]+\b", page.read_text())) <= known


def test_every_check_is_described():
    assert set(re.findall(r"`(\w+\.\w+)`", (ROOT / "docs/report.md").read_text())) >= {*CHECKS, "site.rule"}


def test_every_role_has_a_scenario():
    assert set(shipped.variables()) - {path.parent.name for path in ROOT.glob("molecule/*/molecule.yml")} == {"common"}
