"""The manual's links lead somewhere, and its limits are those of the code."""

import pkgutil
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_stated_limits_are_the_constants():
    stated = re.findall(r"\| ([\d,]+) \| `([\w.]+)` \|", (ROOT / "docs/limits.md").read_text())
    assert len(stated) > 50
    for value, name in stated:
        assert pkgutil.resolve_name(name) == int(value.replace(",", "")), name


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([\w./-]*)#?([\w-]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), anchor
